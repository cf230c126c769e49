"""Every door's routes as one ASGI app."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

from handoff.adapters.a2a import routes as a2a
from handoff.adapters.auth.oauth_server import routes as signin
from handoff.adapters.common import pages
from handoff.adapters.common.web import problem
from handoff.adapters.http import server
from handoff.adapters.mcp import streamable
from handoff.adapters.server import metrics
from handoff.adapters.server.guard import Guard
from handoff.adapters.ui import links
from handoff.adapters.ui import routes as ui
from handoff.gateway.app import Gateway


@asynccontextmanager
async def open_app(gateway: Gateway) -> AsyncIterator[ASGIApp]:
    settings = gateway.settings
    async with streamable.routes(gateway) as mcp_routes:
        router = Router(
            [
                *a2a.routes(gateway),
                *mcp_routes,
                *server.routes(gateway),
                *metrics.routes(gateway),
                *signin.routes(gateway),
                *links.routes(gateway),
                *ui.routes(gateway),
                *pages.routes(),
            ],
            redirect_slashes=False,
        )

        async def routed(scope: Scope, receive: Receive, send: Send) -> None:
            scope["app"] = router  # Makes the router raise for an unknown path instead of answering in plain text.
            await router(scope, receive, send)

        app: ASGIApp = ExceptionMiddleware(routed, {HTTPException: _no_route})
        if settings.allowed_origins:
            origins = [origin.rstrip("/") for origin in settings.allowed_origins]
            exposed = ["WWW-Authenticate", "Retry-After", "A2A-Extensions", "X-A2A-Extensions"]
            app = CORSMiddleware(app, origins, ["*"], ["*"], expose_headers=exposed)
        yield metrics.counting_responses(Guard(app, settings))


async def _no_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    detail = "Nothing answers to that method and path. /openapi.json lists the routes; A2A is at /a2a and MCP at /mcp."
    response = problem(error.status_code, "no_route", detail)
    response.headers.update(error.headers or {})
    return response
