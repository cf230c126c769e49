"""The official Python client, on the binding that the second argument names."""

import asyncio
import json
import os
import sys
import uuid

import grpc
import httpx
from a2a.client import AuthInterceptor, ClientConfig, CredentialService, create_client
from a2a.client.client import ClientCallContext
from a2a.types import Message, Part, Role, SendMessageRequest, TaskState

URL, BINDING = sys.argv[1:]


class Token(CredentialService):
    async def get_credentials(self, security_scheme_name, context):
        return os.environ["TOKEN"]


async def send(text, *, streaming, task_id=None):
    config = ClientConfig(
        streaming=streaming,
        httpx_client=httpx.AsyncClient(timeout=60),
        supported_protocol_bindings=[BINDING],
        grpc_channel_factory=grpc.aio.insecure_channel,
    )
    message = Message(message_id=str(uuid.uuid4()), role=Role.ROLE_USER, parts=[Part(text=text)], task_id=task_id)
    seen = {"events": 0, "result": []}
    # The interceptor sends the token only if the card's security scheme asks for it.
    async with await create_client(URL, config, interceptors=[AuthInterceptor(Token())]) as client:
        async for event in client.send_message(SendMessageRequest(message=message), context=ClientCallContext()):
            kind = event.WhichOneof("payload")
            seen["events"] += 1
            artifacts = [event.artifact_update.artifact] if kind == "artifact_update" else event.task.artifacts
            seen["result"] += [part.text for artifact in artifacts for part in artifact.parts]
            if kind == "task":
                seen["id"] = event.task.id
            if kind != "artifact_update":
                status = getattr(event, kind).status
                seen |= {"state": TaskState.Name(status.state), "says": [part.text for part in status.message.parts]}
    return seen


async def main():
    delegated = await send("Count the cafés", streaming=False)
    asked = await send("Fix the login test", streaming=True)
    answered = await send("main", streaming=True, task_id=asked["id"])
    print(json.dumps([delegated, asked, answered]))


asyncio.run(main())
