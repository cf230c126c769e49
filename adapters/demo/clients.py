"""The official A2A and MCP clients, as the demos use them."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

import httpx
import httpx2
import mcp
from a2a import client as a2a
from a2a.helpers import new_message
from a2a.types import Part, Role, SendMessageRequest, StreamResponse
from mcp.client.streamable_http import streamable_http_client

from handoff.adapters.server.serving import Server
from handoff.gateway.auth.api import TOKEN_CREATE
from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import HandoffError

TIMEOUT_SECONDS = 30
PROJECT = "demo"


async def make_token(server: Server, subject: str, agent: str | None, role: str = "writer") -> str:
    arguments = {"subject": subject, "agent": agent, "project_id": PROJECT, "role": role}
    return (await server.gateway.call(TOKEN_CREATE, owner("cli"), arguments)).token


async def connect_over_a2a(
    server: Server, clients: AsyncExitStack, subject: str, agent: str, *, streaming: bool = True
) -> a2a.Client:
    http = await clients.enter_async_context(httpx.AsyncClient(**_options(await make_token(server, subject, agent))))
    return await a2a.create_client(server.url, a2a.ClientConfig(streaming=streaming, httpx_client=http))


async def connect_over_mcp(server: Server, clients: AsyncExitStack, subject: str, agent: str) -> mcp.Client:
    http = await clients.enter_async_context(httpx2.AsyncClient(**_options(await make_token(server, subject, agent))))
    return await clients.enter_async_context(mcp.Client(streamable_http_client(f"{server.url}/mcp", http_client=http)))


def send(
    client: a2a.Client, part: Part, task_id: str | None = None, *, at_once: bool = False
) -> AsyncIterator[StreamResponse]:
    request = SendMessageRequest(message=new_message([part], task_id=task_id, role=Role.ROLE_USER))
    request.configuration.return_immediately = at_once
    return client.send_message(request)


async def call_tool(client: mcp.Client, tool: str, **arguments: Any) -> dict[str, Any]:
    result = await client.call_tool(tool, arguments)
    reply: dict[str, Any] = result.structured_content
    if result.is_error:
        raise HandoffError.from_code(reply["code"], reply["message"])
    return reply


def _options(token: str) -> dict[str, Any]:
    # A proxy that the environment names could not reach this loopback address.
    return {"headers": {"Authorization": f"Bearer {token}"}, "timeout": TIMEOUT_SECONDS, "trust_env": False}
