"""Serves the route table, with the health checks and the OpenAPI document."""

from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Match, request_response
from starlette.routing import Route as StarletteRoute
from starlette.types import Receive, Scope, Send

from handoff.adapters.common import web
from handoff.adapters.common.routes import ROUTES, Route
from handoff.adapters.http.openapi import document
from handoff.adapters.http.readiness import Readiness
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError, InvalidInput, Unavailable
from handoff.gateway.telemetry.context import note_door


class _NamedRoute(StarletteRoute):
    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        """Starlette matches the decoded path, where the handoff `ui%2Fdiff` looks like the diff of `ui`."""
        last_step = (scope.get("raw_path") or b"").rpartition(b"/")[2]
        if b"%2f" in last_step.lower() and not self.path.endswith("}"):
            return Match.NONE, {}
        return super().matches(scope)


def routes(gateway: Gateway) -> list[BaseRoute]:
    def protected(method: str, path: str, handle: Any) -> BaseRoute:
        app = web.protected(request_response(partial(handle, gateway)), gateway, "http")
        return _NamedRoute(path, app, methods=[method])

    # A name may hold a slash, so a field takes as much of the path as it can.
    return [
        *(protected(route.method, route.path.replace("}", ":path}"), partial(_call, route)) for route in ROUTES),
        StarletteRoute("/ready", _Ready(gateway), methods=["GET"]),
        StarletteRoute("/health", _health),
        StarletteRoute("/openapi.json", partial(_openapi, gateway)),
    ]


async def _call(route: Route, gateway: Gateway, request: Request) -> Response:
    note_door(None, **{"http.request.method": route.method, "http.route": route.path})
    try:
        arguments = await _arguments(route, request)
        call = gateway.call(route.operation, web.caller_of(request.scope), arguments)
        reply = await (web.unless_dropped(request.receive, call) if arguments.get("wait") else call)
    except HandoffError as error:
        return web.problem_for(error)
    return Response(reply.model_dump_json(exclude_none=True), route.status, media_type="application/json")


async def _arguments(route: Route, request: Request) -> dict[str, Any]:
    """The query, the body and the path are one set of arguments."""
    body = await request.body()
    given = await web.read_json(body) if body.strip() else {}
    if not isinstance(given, dict):
        raise InvalidInput('The body must be one JSON object, such as {"goal": "..."}.')
    query = {name: request.query_params.getlist(name) for name in request.query_params}
    arguments = {name: values[0] if len(values) == 1 else values for name, values in query.items() if any(values)}
    key = request.headers.get("idempotency-key")
    if key and "idempotency_key" in route.operation.request.model_fields:
        arguments["idempotency_key"] = key.strip('"')
    return arguments | given | request.path_params


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


class _Ready:
    """A caller with a token gets a fresh check and its details. A probe gets yes or no."""

    def __init__(self, gateway: Gateway) -> None:
        self._for_callers = web.protected(request_response(partial(_ready, gateway)), gateway, "http")
        self._readiness, self._no_auth = Readiness(gateway), gateway.settings.no_auth

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self._no_auth or web.header(scope, b"authorization"):
            await self._for_callers(scope, receive, send)
        elif await self._readiness.holds():
            await JSONResponse({"status": "ready"})(scope, receive, send)
        else:
            await web.problem_for(Unavailable("Not ready. Ask with a token for the cause."))(scope, receive, send)


async def _ready(gateway: Gateway, request: Request) -> Response:
    try:
        return JSONResponse({"status": "ready", "database": await gateway.check_store()})
    except HandoffError as error:
        return web.problem_for(error)


async def _openapi(gateway: Gateway, request: Request) -> Response:
    return JSONResponse(document() | {"servers": [{"url": web.base_url(request.scope, gateway.settings)}]})
