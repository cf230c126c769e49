"""The official Python client for A2A 0.3."""

import asyncio
import json
import os
import sys
import uuid

import httpx
from a2a.client import ClientConfig, ClientFactory
from a2a.types import Message, Part, Role, TextPart


async def send(text, *, streaming, task_id=None):
    message = Message(message_id=str(uuid.uuid4()), role=Role.user, parts=[Part(TextPart(text=text))], task_id=task_id)
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {os.environ['TOKEN']}"}, timeout=60) as http:
        client = await ClientFactory.connect(sys.argv[1], ClientConfig(streaming=streaming, httpx_client=http))
        tasks = [task async for task, _ in client.send_message(message)]
    task = tasks[-1]
    return {
        "id": task.id,
        "events": len(tasks),
        "state": f"TASK_STATE_{task.status.state.name.upper()}",
        "says": [part.root.text for part in task.status.message.parts] if task.status.message else [],
        "result": [part.root.text for artifact in task.artifacts or () for part in artifact.parts],
    }


async def main():
    delegated = await send("Count the cafés", streaming=False)
    asked = await send("Fix the login test", streaming=True)
    answered = await send("main", streaming=True, task_id=asked["id"])
    print(json.dumps([delegated, asked, answered]))


asyncio.run(main())
