"""MCP over Streamable HTTP. It keeps no session, so any replica can answer any request."""

import codecs
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from itertools import combinations
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import Message, Receive, Scope, Send

from handoff.adapters.common.web import caller_of, challenge, problem_for, protected
from handoff.adapters.mcp import DOOR, calls
from handoff.adapters.mcp.framing import parse_error
from handoff.adapters.mcp.server import Context, agent_named, build_server, client_name
from handoff.adapters.mcp.tools import Dispatch, error_data
from handoff.adapters.mcp.toolsets import configured
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import ROLE_SCOPES, Role
from handoff.gateway.base.caller import Scope as TokenScope
from handoff.gateway.base.errors import Forbidden, InvalidInput, RateLimited
from handoff.gateway.base.operation import Operation

_STEP_UP = "handoff.step_up"


@asynccontextmanager
async def routes(gateway: Gateway) -> AsyncIterator[list[BaseRoute]]:
    def dispatch_for(toolsets: tuple[str, ...], ctx: Context) -> Dispatch:
        assert ctx.request is not None
        scope = ctx.request.scope
        caller = caller_of(scope)
        if not caller.agent:
            caller = caller.claiming(agent_named(gateway.settings, client_name(ctx)))

        async def dispatch(operation: Operation[Any, Any], arguments: Mapping[str, Any]) -> Any:
            try:
                return await gateway.call(operation, caller, arguments)
            except Forbidden as refusal:
                if ctx.method != "resources/list" or len(toolsets) == 1:  # Or else it lists the other toolsets'.
                    scope[_STEP_UP] = _step_up(scope, ctx.request_id, refusal)
                raise

        return dispatch

    def manager_of(server: Server[Any], *, streams: bool) -> StreamableHTTPSessionManager:
        return StreamableHTTPSessionManager(
            server,
            stateless=True,
            json_response=not streams,
            json_cancel_on_disconnect=True,
            max_request_body_size=gateway.settings.max_request_bytes,
            # The server checks Host and Origin for every route.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    # The SDK fixes a server's instructions when it is built, so each choice of toolsets has its own.
    usual = configured(gateway.settings.toolsets)
    offered = usual | {"agents"} if "handoff" in usual else usual  # Those tools do only what `agent_call` does.
    choices = [choice for size in range(len(offered)) for choice in combinations(offered, size + 1)]
    servers = {frozenset(choice): build_server(partial(dispatch_for, choice), choice) for choice in choices}
    managers = {
        (choice, streams): manager_of(server, streams=streams)
        for choice, server in servers.items()
        for streams in (False, True)
    }

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            gateway.count_request(caller_of(scope))
            chosen = _chosen(Request(scope), offered) or usual
        except (RateLimited, InvalidInput) as refusal:  # As a status, which clients and proxies act on.
            return await problem_for(refusal)(scope, receive, send)
        with suppress(ClientDisconnect):
            body = (await Request(scope, receive).body()).removeprefix(codecs.BOM_UTF8)
            headers = MutableHeaders(scope=scope)
            headers["accept"] = ", ".join(filter(None, headers.getlist("accept"))) or "*/*"  # As HTTP has it.
            manager = managers[chosen, _streams(scope, headers["accept"], body)]
            explained = False

            async def send_explaining(message: Message) -> None:
                nonlocal explained
                is_refusal = message.get("status") == 400 and scope["method"] == "POST"
                if step_up := scope.pop(_STEP_UP, None):
                    explained = True
                    await step_up(scope, receive, send)
                elif is_refusal and (fault := parse_error(body, gateway.settings)):
                    explained = True
                    await Response(fault.model_dump_json(), 400, media_type="application/json")(scope, receive, send)
                elif not explained:
                    await send(message)

            await manager.handle_request(scope, _replaying(body, receive), send_explaining)

    endpoint = protected(answer, gateway, DOOR)
    async with AsyncExitStack() as running:
        for each in managers.values():
            await running.enter_async_context(each.run())
        # Some clients drop their token or their body on a redirect, so both spellings answer.
        yield [Route(path, endpoint) for path in ("/mcp", "/mcp/")]


def _streams(scope: Scope, accept: str, body: bytes) -> bool:
    """Whether to answer with an event stream, which can carry progress. Once begun, it could not become the 403 that
    asks for a scope."""
    may_call = {TokenScope.HANDOFF_READ, TokenScope.HANDOFF_WRITE} <= caller_of(scope).scopes
    if may_call and "text/event-stream" in accept.lower() and b"progressToken" in body:
        with suppress(ValueError):
            match from_json(body):
                case {"method": "tools/call", "params": {"name": str(name)}}:
                    return name == calls.CALL.name or name.startswith(calls.PREFIX)
    return False


def _step_up(scope: Scope, request_id: types.RequestId | None, refusal: Forbidden) -> Response | None:
    """Return the answer that makes a client sign in again for a scope, if its token lacks one that a sign-in gives."""
    needed = refusal.details.get("scope")
    if needed not in ROLE_SCOPES[Role.ADMIN] or not (wanted := challenge(scope, 403, needed)):
        return None
    message = f"{refusal.code}: {refusal.message}"  # A client that cannot sign in shows this.
    error = types.ErrorData(code=types.INTERNAL_ERROR, message=message, data=error_data(refusal))
    body = types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error).model_dump_json()
    return Response(body, 403, {"WWW-Authenticate": wanted}, "application/json")


def _chosen(request: Request, offered: frozenset[str]) -> frozenset[str]:
    names = ",".join(request.query_params.getlist("toolsets")).lower().replace(",", " ").split()
    if not offered.issuperset(names):
        listed = " and ".join(", ".join(sorted(offered)).rsplit(", ", 1))
        raise InvalidInput(f"toolsets: this gateway offers {listed}.", field="toolsets")
    return frozenset(names)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
