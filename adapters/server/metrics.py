"""`GET /metrics`, and the count of every HTTP response."""

import asyncio
from functools import partial

from prometheus_client.exposition import choose_encoder
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, request_response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from handoff.adapters.common import web
from handoff.adapters.server import prometheus
from handoff.gateway.admin.api import METRICS
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.telemetry import metrics


def routes(gateway: Gateway) -> list[BaseRoute]:
    prometheus.counting()
    app = web.protected(request_response(partial(_scrape, gateway)), gateway, metrics.DOOR)
    return [Route("/metrics", app, methods=["GET"])]


def counting_responses(app: ASGIApp) -> ASGIApp:
    """Count every HTTP response. Sees what never becomes an operation too, such as a bad token or an oversized body."""

    async def counted(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                metrics.response_started(int(message["status"]))
            await send(message)

        await app(scope, receive, send_counting)

    return counted


async def _scrape(gateway: Gateway, request: Request) -> Response:
    try:
        gauges = await gateway.call(METRICS, web.caller_of(request.scope), {})
    except HandoffError as error:
        return web.problem_for(error)
    encode, media_type = choose_encoder(request.headers.get("accept", ""))
    body = await asyncio.to_thread(encode, prometheus.Scrape(gauges))
    return Response(body, headers={"Content-Type": media_type, "Cache-Control": "no-store"})
