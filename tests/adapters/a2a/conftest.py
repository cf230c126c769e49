import json
import ssl
import uuid
from contextlib import AsyncExitStack
from dataclasses import replace

import grpc
import httpx
import pytest
from a2a import types
from a2a.client import A2ACardResolver, ClientCallContext, ClientCallInterceptor, ClientConfig, create_client
from google.protobuf.json_format import MessageToDict, ParseDict

from conformance.benchmark.processes import free_port

NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # Loading the trusted roots would be most of a test's time.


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


class Metadata(ClientCallInterceptor):
    """Headers for every binding."""

    def __init__(self, headers):
        self._headers = headers

    async def before(self, args):
        args.context = ClientCallContext(service_parameters=dict(self._headers))

    async def after(self, args):
        pass


@pytest.fixture(params=["JSONRPC", "HTTP+JSON", "GRPC"])
def binding(request):
    """Runs a test on each binding."""
    return request.param


@pytest.fixture
def chosen_binding(request):
    return request.getfixturevalue("binding") if "binding" in request.fixturenames else "JSONRPC"


@pytest.fixture
def settings(settings, chosen_binding):
    return replace(settings, grpc_port=free_port()) if chosen_binding == "GRPC" else settings


@pytest.fixture
async def connect(serve, chosen_binding):
    async with AsyncExitStack() as stack:

        def channel(address):
            opened = grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
            stack.push_async_callback(opened.close)
            return opened

        async def connect(server, subject=None, at="", version="1.0", headers=None, **token):
            """`at` is the path of an agent."""
            headers = dict(headers or {})
            headers |= {"Authorization": f"Bearer {server.token(subject, **token)}"} if subject else {}
            http = httpx.AsyncClient(base_url=server.url + at, headers=headers, timeout=60, verify=NO_TLS)
            await stack.enter_async_context(http)
            card = await A2ACardResolver(http, server.url + at).get_agent_card()
            offered = [entry for entry in card.supported_interfaces if entry.protocol_version == version]
            card = types.AgentCard(capabilities=card.capabilities, supported_interfaces=offered)
            config = ClientConfig(
                httpx_client=http, grpc_channel_factory=channel, supported_protocol_bindings=[chosen_binding]
            )
            configs = [replace(config, streaming=streaming) for streaming in (False, True)]
            return Agent(http, *[await create_client(card, each, [Metadata(headers)]) for each in configs])

        yield connect


@pytest.fixture
async def ana(served, connect):
    """Delegates over A2A."""
    return await connect(served, "ana", agent="planner")


@pytest.fixture
def ben(served):
    """Works over HTTP."""
    return served.client("ben", agent="coder")
