import json
import uuid
from contextlib import AsyncExitStack

import httpx
import pytest
from a2a import types
from a2a.client import ClientConfig, create_client
from google.protobuf.json_format import MessageToDict, ParseDict


def send_params(*parts, configuration=None, **message):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    message = {"messageId": str(uuid.uuid4()), "role": "ROLE_USER", "parts": parts} | message
    return {"message": message, "configuration": configuration}


class Agent:
    """The official client, with its requests and replies as JSON; and `rpc`, for what it cannot send."""

    def __init__(self, http, plain, streaming):
        self.http, self.sdk, self._streaming = http, plain, streaming

    async def send(self, *parts, **fields):
        request = ParseDict(send_params(*parts, **fields), types.SendMessageRequest())
        [reply] = [MessageToDict(reply) async for reply in self.sdk.send_message(request)]
        return reply.get("task") or reply["message"]

    async def submit(self, *parts, **fields):
        return await self.send(*parts, configuration={"returnImmediately": True}, **fields)

    async def stream(self, *parts, **fields):
        request = ParseDict(send_params(*parts, **fields), types.SendMessageRequest())
        async for event in self._streaming.send_message(request):
            yield MessageToDict(event)

    async def subscribe(self, task_id):
        async for event in self._streaming.subscribe(types.SubscribeToTaskRequest(id=task_id)):
            yield MessageToDict(event)

    async def get(self, task_id, **fields):
        return MessageToDict(await self.sdk.get_task(types.GetTaskRequest(id=task_id, **fields)))

    async def cancel(self, task_id, **fields):
        return MessageToDict(await self.sdk.cancel_task(types.CancelTaskRequest(id=task_id, **fields)))

    async def list(self, **fields):
        return await self.sdk.list_tasks(ParseDict(fields, types.ListTasksRequest()))

    async def skill(self, operation, **arguments):
        return (await self.send({"data": {"operation": operation, **arguments}}))["parts"][1]["data"]

    async def post(self, body, path="/a2a", **headers):
        content = body if isinstance(body, bytes) else json.dumps(body)
        response = await self.http.post(path, content=content, headers={"Content-Type": "application/json"} | headers)
        assert response.status_code == 200
        return response.json()

    async def rpc(self, method, params=None, **headers):
        return await self.post({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, **headers)

    async def rpc_send(self, *parts, **fields):
        return await self.rpc("SendMessage", send_params(*parts, configuration={"returnImmediately": True}, **fields))


@pytest.fixture
async def connect():
    async with AsyncExitStack() as stack:

        async def connect(server, subject=None, card=None, **token):
            headers = {"Authorization": f"Bearer {server.token(subject, **token)}"} if subject else {}
            http = await stack.enter_async_context(httpx.AsyncClient(base_url=server.url, headers=headers, timeout=60))
            bindings = ["JSONRPC", "HTTP+JSON"]
            configs = [
                ClientConfig(streaming=streaming, httpx_client=http, supported_protocol_bindings=bindings)
                for streaming in (False, True)
            ]
            return Agent(http, *[await create_client(card or server.url, config) for config in configs])

        yield connect


@pytest.fixture
async def ana(served, connect):
    """Delegates over A2A."""
    return await connect(served, "ana", agent="planner")


@pytest.fixture
def ben(served):
    """Works over HTTP."""
    return served.client("ben", agent="coder")
