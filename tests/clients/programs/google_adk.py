"""Google ADK's remote agent, which needs no model."""

import asyncio
import os
import sys

import httpx
from google.adk.agents.remote_a2a_agent import RemoteA2aAgent
from google.adk.runners import InMemoryRunner
from google.genai.types import Content, Part


async def main():
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {os.environ['TOKEN']}"}, timeout=60) as http:
        agent = RemoteA2aAgent("coder", f"{sys.argv[1]}/.well-known/agent-card.json", httpx_client=http)
        runner = InMemoryRunner(agent, app_name="planner")
        session = await runner.session_service.create_session(app_name="planner", user_id="ana")
        message = Content(role="user", parts=[Part(text="Count the cafés")])
        async for event in runner.run_async(user_id="ana", session_id=session.id, new_message=message):
            if event.error_message:
                sys.exit(event.error_message)
            if event.content:
                print("".join(part.text for part in event.content.parts))


asyncio.run(main())
