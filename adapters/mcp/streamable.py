"""MCP over Streamable HTTP. It keeps no session, so any replica can answer any request."""

import codecs
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import Message, Receive, Scope, Send

from handoff.adapters.mcp.framing import parse_error
from handoff.adapters.mcp.server import Context, build_server, client_agent
from handoff.adapters.mcp.tools import Dispatch
from handoff.adapters.web import caller_of, problem_for, protected
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import RateLimited


@asynccontextmanager
async def routes(gateway: Gateway) -> AsyncIterator[list[BaseRoute]]:
    def dispatch_for(ctx: Context) -> Dispatch:
        assert ctx.request is not None
        caller = caller_of(ctx.request.scope)
        if not caller.agent:
            caller = caller.claiming(client_agent(ctx, gateway.settings))
        return lambda operation, arguments: gateway.call(operation, caller, arguments)

    manager = StreamableHTTPSessionManager(
        build_server(dispatch_for),
        stateless=True,
        json_response=True,
        json_cancel_on_disconnect=True,
        max_request_body_size=gateway.settings.max_request_bytes,
        # The server checks Host and Origin for every route.
        security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            gateway.count_request(caller_of(scope))
        except RateLimited as limited:  # As a status, which clients and proxies act on, rather than a tool's error.
            return await problem_for(limited)(scope, receive, send)
        with suppress(ClientDisconnect):
            body = (await Request(scope, receive).body()).removeprefix(codecs.BOM_UTF8)
            if scope["method"] == "POST" and (refusal := parse_error(body, gateway.settings)):
                await Response(refusal.model_dump_json(), 400, media_type="application/json")(scope, receive, send)
            else:
                await manager.handle_request(scope, _replaying(body, receive), send)

    endpoint = protected(answer, gateway, "mcp")
    async with manager.run():
        # Some clients drop their token or their body on a redirect, so both spellings answer.
        yield [Route(path, endpoint) for path in ("/mcp", "/mcp/")]


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
