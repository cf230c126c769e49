"""The A2A door on HTTP: its JSON-RPC and HTTP+JSON bindings, at the gateway's own paths and at each agent's."""

import asyncio
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import unquote

from a2a.utils import errors as a2a
from a2a.utils.error_handlers import build_error_details
from pydantic_core import to_json
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import Receive, Scope, Send

from handoff.adapters.a2a import cards, legacy
from handoff.adapters.a2a.context import CURRENT_VERSION, DOOR, EXTENSION_HEADERS, Context, check_version, with_headers
from handoff.adapters.a2a.errors import a2a_errors, malformed, names_a_task, status_of, to_a2a
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import CALLS, STREAMS, Service
from handoff.adapters.a2a.telemetry import traced
from handoff.adapters.common.web import base_url, caller_of, challenge, protected, read_json, unless_dropped
from handoff.agent_card.building import JSONRPC_PATH, PROTOCOL_VERSIONS
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import InvalidInput, RateLimited
from handoff.gateway.base.json_input import screen
from handoff.gateway.base.settings import Settings

_ENDPOINTS = (JSONRPC_PATH, cards.AGENT_PATH + JSONRPC_PATH)
# A client that reads no card posts to the agent's URL itself, as it did to the agent's own.
_JSONRPC_ENDPOINTS = (*_ENDPOINTS, cards.AGENT_PATH)
_A2A_JSON = "application/a2a+json"
_PATHS: Mapping[str, Mapping[str, str]] = {
    "message:send": {"POST": "SendMessage"},
    "message:stream": {"POST": "SendStreamingMessage"},
    "tasks": {"GET": "ListTasks"},
    "tasks/{id}:cancel": {"POST": "CancelTask"},
    "tasks/{id}:subscribe": {"GET": "SubscribeToTask", "POST": "SubscribeToTask"},  # The proto and the prose differ.
    "tasks/{id}": {"GET": "GetTask"},
    "tasks/{taskId}/pushNotificationConfigs": {
        "POST": "CreateTaskPushNotificationConfig",
        "GET": "ListTaskPushNotificationConfigs",
    },
    "tasks/{taskId}/pushNotificationConfigs/{id}": {
        "GET": "GetTaskPushNotificationConfig",
        "DELETE": "DeleteTaskPushNotificationConfig",
    },
    "extendedAgentCard": {"GET": "GetExtendedAgentCard"},
}
# The JavaScript SDK encodes the slash in a tenant, and the Python SDK does not.
_TENANT = "(?:(?P<tenant>(?:(?!%2[Ff])[^/])+(?:%2[Ff]|/)[^/]+)/)?"
# Matched before decoding, as an id may be a handoff's name with a slash in it. Some clients also encode the colon.
_PATTERNS = [
    (
        re.compile(
            f"(?:/agents/[^/]+/[^/]+)?/a2a/{_TENANT}"
            + re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", path.replace(":", "(?::|%3[Aa])"))
            + "/?"
        ),
        methods,
    )
    for path, methods in _PATHS.items()
]
_PING_SECONDS = 3  # The SDK's client gives up on a stream that is silent for 5.


def routes(gateway: Gateway) -> list[BaseRoute]:
    service = Service(gateway)
    jsonrpc, rest = (protected(Binding(kind, service, gateway.settings), gateway, DOOR) for kind in (JsonRpc, Rest))
    return [
        # With the slash too, as clients do not follow a redirect with a POST.
        *(Route(endpoint + slash, jsonrpc, methods=["POST"]) for endpoint in _JSONRPC_ENDPOINTS for slash in ("", "/")),
        *cards.routes(gateway),
        *(Route(endpoint + "/{path:path}", rest) for endpoint in _ENDPOINTS),
    ]


class HttpCall(ABC):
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
        """Return whether the error is a rate limit. If so, the reply is given its Retry-After."""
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
            return await read_json(await self.request.body())

    def reply(self, status: int, body: Any) -> Response:
        return Response(to_json(body), status, self.reply_headers(), self.media_type)

    def reply_headers(self) -> dict[str, str]:
        """Return the reply's headers. The active extensions are named in whichever header asked for them."""
        if not self.activated:
            return self.headers
        names = [name for name in EXTENSION_HEADERS if name in self.request.headers] or [EXTENSION_HEADERS[self.legacy]]
        return self.headers | dict.fromkeys(names, ", ".join(dict.fromkeys(self.activated)))


# The JSON-RPC binding, for A2A 1.0 and 0.3. The SDK's own route logs and repeats parts of bad requests, rounds large
# integers, and converts everything to protobuf and back. This one hands the JSON to the service as it is.


class JsonRpc(HttpCall):
    _id: str | int | None = None

    async def read(self) -> tuple[str, Json]:
        call = await self.json(if_broken=a2a.JSONParseError)
        if not isinstance(call, dict):
            raise malformed(a2a.InvalidRequestError, "Send one JSON-RPC request, as an object. A2A has no batches.")
        self._id = _id_of(call)
        name, params = call.get("method"), call.get("params")
        if call.get("jsonrpc") != "2.0" or not isinstance(name, str) or not name:
            raise malformed(a2a.InvalidRequestError, 'A request needs "jsonrpc": "2.0" and a "method".')
        self.check_version(PROTOCOL_VERSIONS)
        self._method = method = legacy.METHODS.get(name, name)
        if method not in CALLS and method not in STREAMS:
            raise malformed(a2a.MethodNotFoundError, f"No such method. Use one of {', '.join([*CALLS, *STREAMS])}.")
        if not isinstance(params := {} if params is None else params, dict):
            raise InvalidInput("params: give an object.", field="params")
        self.legacy = method != name
        return method, legacy.upgrade(method, params) if self.legacy else params

    def success(self, result: Json) -> Json:
        shaped = legacy.downgrade(self._method, result) if self.legacy else result
        return {"jsonrpc": "2.0", "id": self._id, "result": shaped}

    def failure(self, error: a2a.A2AError) -> tuple[int, Json]:
        code = a2a.JSON_RPC_ERROR_CODE_MAP[type(error)]
        fault = {"code": code, "message": error.message, "data": build_error_details(error)}
        return 429 if self.is_rate_limited(error) else 200, {"jsonrpc": "2.0", "id": self._id, "error": fault}


def _id_of(call: Json) -> str | int | None:
    request_id = call.get("id")
    if isinstance(request_id, bool) or not isinstance(request_id, str | int | None):
        raise malformed(a2a.InvalidRequestError, "id: give a string or a whole number.")
    if isinstance(request_id, str):
        with a2a_errors(a2a.InvalidRequestError):
            screen(request_id, 1, ("id",))
    return request_id


# The HTTP+JSON binding. It is not the SDK's, for the reasons given above.


class Rest(HttpCall):
    error_event = b"event: error\r\n"

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if _A2A_JSON in request.headers.get("accept", ""):  # Clients of 1.0.0 know only application/json.
            self.media_type = _A2A_JSON

    async def read(self) -> tuple[str, Json]:
        self.check_version((CURRENT_VERSION,))
        method, in_path = self._route()
        body = await self.json(if_broken=a2a.InvalidRequestError) if await self.request.body() else {}
        if not isinstance(body, dict):
            raise malformed(a2a.InvalidRequestError, "Send a JSON object as the body.")
        in_query = {name: value for name, value in self.request.query_params.items() if value}
        return method, in_query | body | in_path

    def success(self, result: Json) -> Json:
        return result

    def failure(self, error: a2a.A2AError) -> tuple[int, Json]:
        code, status = status_of(error)
        if "Allow" in self.headers:
            code = 405
        elif not self.is_rate_limited(error) and code == 503:
            self.headers["Retry-After"] = "1"
        elif asked := challenge(self.request.scope, code, (error.data or {}).get("scope")):
            self.headers["WWW-Authenticate"] = asked
        fault = {"code": code, "status": status, "message": error.message, "details": build_error_details(error)}
        return code, {"error": fault}

    def _route(self) -> tuple[str, Json]:
        path = self.request.scope["raw_path"].decode("latin-1")
        for pattern, methods in _PATTERNS:
            if match := pattern.fullmatch(path):
                if self.request.method not in methods:
                    self.headers["Allow"] = ", ".join(methods)
                    raise malformed(a2a.MethodNotFoundError, f"That path takes {' or '.join(methods)}.")
                found = {name: unquote(value) for name, value in match.groupdict().items() if value}
                return methods[self.request.method], found
        raise malformed(a2a.MethodNotFoundError, f"No such path. After /a2a/, use one of {', '.join(_PATHS)}.")


logging.getLogger("sse_starlette.sse").setLevel(logging.INFO)  # At DEBUG it logs every event's content.


class Binding:
    """An ASGI app, to be wrapped in `protected`."""

    def __init__(self, kind: type[HttpCall], service: Service, settings: Settings) -> None:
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

    def _context(self, exchange: HttpCall) -> Context:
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


async def _stream(exchange: HttpCall, events: AsyncGenerator[Json], send: Send) -> None:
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
