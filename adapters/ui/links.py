"""Serves links to visitors, who have no token: a page to a browser, Markdown or JSON to an agent."""

from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from handoff.adapters.auth.throttle import client_address, rate_limit_key
from handoff.adapters.common import web
from handoff.adapters.common.pages import page
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError, InvalidInput, RateLimited
from handoff.gateway.base.rate_limits import Limiter
from handoff.gateway.sharing.api import LINK_OPEN, LINK_POST, LINK_WITHDRAW, VISITOR, SharedPacket
from handoff.gateway.sharing.brief import write_brief

_MARKDOWN, _JSON, _HTML = "text/markdown", "application/json", "text/html"
_SUFFIXES = {"md": _MARKDOWN, "json": _JSON, "html": _HTML}
_ACCEPTED = {_MARKDOWN: _MARKDOWN, "text/plain": _MARKDOWN, _JSON: _JSON, _HTML: _HTML}
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Vary": "Accept",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


def routes(gateway: Gateway) -> list[BaseRoute]:
    visits = _Visits(gateway)
    return [
        Route("/s", visits.post, methods=["POST"]),
        Route("/s/{token:path}", visits.open, methods=["GET"]),
        Route("/s/{link_id}", visits.withdraw, methods=["DELETE"]),
    ]


class _Visits:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._settings = gateway, gateway.settings
        # Every visit adds to the audit log, and every post to the store.
        self._visits, self._posts = Limiter(5, 120), Limiter(1 / 60, 10)

    async def open(self, request: Request) -> Response:
        token, _, suffix = request.path_params["token"].rstrip("/").partition(".")
        form = _SUFFIXES.get(suffix.lower()) or _preferred(request.headers.get("accept", ""))
        try:
            self._admit(self._visits, request)
            shared = await self._gateway.call(LINK_OPEN, VISITOR, {"token": token})
        except HandoffError as error:
            response = self._refuse(request, error, form)
        else:
            response = self._show(request, shared, form, token)
        response.headers.update(_HEADERS)
        return response

    async def post(self, request: Request) -> Response:
        try:
            self._admit(self._posts, request)
            packet = await web.read_json(await request.body())
            if not isinstance(packet, dict):
                raise InvalidInput('The body must be one JSON object, such as {"goal": "..."}.')
            shared = await self._gateway.call(LINK_POST, VISITOR, packet)
        except HandoffError as error:
            return web.problem_for(error)
        shared.reached_by(web.base_url(request.scope, self._settings))
        return Response(shared.model_dump_json(exclude_none=True), 201, _HEADERS, _JSON)

    async def withdraw(self, request: Request) -> Response:
        key = request.headers.get("authorization", "").rpartition(" ")[2]
        try:
            self._admit(self._visits, request)
            ended = await self._gateway.call(LINK_WITHDRAW, VISITOR, request.path_params | {"revoke_key": key})
        except HandoffError as error:
            return web.problem_for(error)
        return Response(ended.model_dump_json(exclude_none=True), media_type=_JSON)

    def _show(self, request: Request, shared: SharedPacket, form: str, token: str) -> Response:
        if form == _HTML:
            url = f"{web.base_url(request.scope, self._settings)}/s/{token}"
            return page(request, self._settings, "sharing/link.html", packet=shared, url=url)
        if form == _JSON:
            return Response(shared.model_dump_json(exclude_none=True), media_type=_JSON)
        # Some fetchers refuse text/markdown, and browsers download it.
        asked = _MARKDOWN in request.headers.get("accept", "")
        return Response(write_brief(shared), media_type=_MARKDOWN if asked else "text/plain")

    def _refuse(self, request: Request, error: HandoffError, form: str) -> Response:
        if form != _HTML:
            return web.problem_for(error)
        values: dict[str, Any] = {"title": "This link does not open", "text": error.message}
        response = page(request, self._settings, "signin/message.html", status=web.status_of(error), **values)
        return web.with_retry_after(response, error)

    def _admit(self, limiter: Limiter, request: Request) -> None:
        if wait := limiter.take(rate_limit_key(client_address(request.scope, self._settings))):
            raise RateLimited(f"Too many requests for links from this address. Wait {wait} s.", retry_after=wait)


def _preferred(accept: str) -> str:
    """Markdown, unless the Accept header names something better."""
    best, best_weight = _MARKDOWN, 0.0
    for choice in accept.lower().replace(" ", "").split(","):
        weight = 1.0
        with suppress(ValueError):
            weight = float(choice.partition(";q=")[2])
        if (form := _ACCEPTED.get(choice.partition(";")[0])) and weight > best_weight:
            best, best_weight = form, weight
    return best
