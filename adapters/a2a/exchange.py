"""What the two bindings on HTTP share: reading JSON, calling the service, and streaming its events."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial
from typing import Any

from a2a.utils import errors as a2a
from pydantic_core import to_json
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from handoff.adapters.a2a.context import EXTENSION_HEADERS, Context, check_version, with_headers
from handoff.adapters.a2a.errors import a2a_errors, malformed, names_a_task, to_a2a
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import CALLS, STREAMS, Service
from handoff.adapters.a2a.telemetry import traced
from handoff.adapters.web import base_url, caller_of, unless_dropped
from handoff.gateway.errors import RateLimited
from handoff.gateway.json_input import parse_json
from handoff.gateway.settings import Settings

_PING_SECONDS = 2  # The SDK's client gives up on a stream that is silent for 5.

logging.getLogger("sse_starlette.sse").setLevel(logging.INFO)  # At DEBUG it logs every event's content.


class Exchange(ABC):
    """One request and its reply, in one binding's words."""

    legacy = False
    about_task = False
    media_type = "application/json"
    error_event = b""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.headers: dict[str, str] = {}
        self.activated: list[str] = []
        self.agent: tuple[str, str] | None = None
        if "project" in request.path_params:
            self.agent = request.path_params["project"], request.path_params["name"]

    @abstractmethod
    async def read(self) -> tuple[str, Json]:
        """The method and its params, as A2A 1.0 names them."""

    @abstractmethod
    def success(self, result: Json) -> Any: ...

    @abstractmethod
    def failure(self, error: a2a.A2AError) -> tuple[int, Json]:
        """The HTTP status and the body."""

    def refusal(self, error: Exception) -> tuple[int, Json]:
        """Return the HTTP status and the body for any exception."""
        return self.failure(to_a2a(error, about_task=self.about_task))

    def is_rate_limited(self, error: a2a.A2AError) -> bool:
        """If so, the reply is given its Retry-After."""
        details = error.data or {}
        if limited := bool(details.get("code") == RateLimited.code):
            self.headers["Retry-After"] = details.get("retry_after", "1")
        return limited

    def check_version(self, served: tuple[str, ...]) -> None:
        version = self.request.headers.get("a2a-version")
        if not version and self.request.scope["query_string"]:
            version = self.request.query_params.get("A2A-Version")
        check_version(version, served)

    async def json(self, if_broken: type[a2a.A2AError]) -> Any:
        media_type = self.request.headers.get("content-type", "application/json").partition(";")[0].strip().lower()
        if not media_type.endswith(("/json", "+json")):
            raise malformed(a2a.ContentTypeNotSupportedError, "Send the header Content-Type: application/json.")
        with a2a_errors(if_broken):
            return parse_json(await self.request.body())

    def reply(self, status: int, body: Any) -> Response:
        return Response(to_json(body), status, self.reply_headers(), self.media_type)

    def reply_headers(self) -> dict[str, str]:
        """The active extensions are named in whichever header asked for them."""
        if not self.activated:
            return self.headers
        names = [name for name in EXTENSION_HEADERS if name in self.request.headers] or [EXTENSION_HEADERS[self.legacy]]
        return self.headers | dict.fromkeys(names, ", ".join(dict.fromkeys(self.activated)))


class Binding:
    """An ASGI app, to be wrapped in `protected`."""

    def __init__(self, kind: type[Exchange], service: Service, settings: Settings) -> None:
        self._kind, self._service, self._settings = kind, service, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = self._kind(Request(scope, receive))
        try:
            method, params = await exchange.read()
            exchange.about_task = names_a_task(params)
            context = self._context(exchange).addressed_by(params)
            if method in CALLS:
                with traced(method, params, context):
                    result = await CALLS[method](self._service, params, context)
                response = exchange.reply(200, exchange.success(result))
        except Exception as error:
            response = exchange.reply(*exchange.refusal(error))
        else:
            if method in STREAMS:
                with traced(method, params, context):
                    return await _stream(exchange, STREAMS[method](self._service, params, context), send)
        await response(scope, receive, send)

    def _context(self, exchange: Exchange) -> Context:
        request = exchange.request
        context = Context(
            caller_of(request.scope),
            partial(base_url, request.scope, self._settings),
            exchange.agent,
            legacy=exchange.legacy,
            while_connected=partial(unless_dropped, request.receive),
        )
        context = with_headers(context, request.headers.getlist)
        exchange.activated = context.activated
        return context


async def _stream(exchange: Exchange, events: AsyncGenerator[Json], send: Send) -> None:
    """A refusal is a plain reply, so the stream opens with its first event, or when a skill's wait needs a ping."""
    scope, receive = exchange.request.scope, exchange.request.receive

    async def frames() -> AsyncGenerator[bytes]:
        try:
            yield _frame(exchange.success(await first))
            async for event in events:
                yield _frame(exchange.success(event))
        except Exception as error:
            yield exchange.error_event + _frame(exchange.refusal(error)[1])

    async with aclosing(events):
        first = asyncio.ensure_future(anext(events))
        try:
            await asyncio.wait([first], timeout=_PING_SECONDS)
            if first.done() and isinstance(refusal := first.exception(), Exception):
                response = exchange.reply(*exchange.refusal(refusal))
            else:
                response = EventSourceResponse(frames(), headers=exchange.reply_headers(), ping=_PING_SECONDS)
            await response(scope, receive, send)
        finally:
            if first.cancel():
                await asyncio.wait([first])


def _frame(body: Any) -> bytes:
    # In ASCII, as some clients also split lines at U+2028 and U+0085.
    return b"data: %b\r\n\r\n" % to_json(body, ensure_ascii=True)
