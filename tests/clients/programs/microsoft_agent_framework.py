"""Microsoft Agent Framework's A2A agent, which needs no model."""

import asyncio
import os
import sys

import httpx
from a2a.client import A2ACardResolver
from agent_framework_a2a import A2AAgent


async def main():
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {os.environ['TOKEN']}"}, timeout=60) as http:
        card = await A2ACardResolver(http, sys.argv[1]).get_agent_card()
        print((await A2AAgent(agent_card=card, http_client=http).run("Count the cafés")).text)


asyncio.run(main())
