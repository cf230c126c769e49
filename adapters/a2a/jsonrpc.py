"""The JSON-RPC binding, for A2A 1.0 and 0.3.

The SDK's own route logs and repeats parts of bad requests, rounds large integers, and converts everything to protobuf
and back. This one hands the JSON to the service as it is.
"""

import logging
import re
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from functools import partial

from a2a.utils import errors as a2a
from a2a.utils.error_handlers import build_error_details
from pydantic_core import to_json
from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from handoff.adapters.a2a import legacy
from handoff.adapters.a2a.errors import a2a_errors, malformed, to_a2a
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import Context, Service
from handoff.adapters.web import base_url, caller_of, unless_dropped
from handoff.agent_card.building import PROTOCOL_VERSIONS
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import InvalidInput
from handoff.gateway.json_input import parse_json, screen

_PING_SECONDS = 2  # The SDK's client gives up on a stream that is silent for 5.
_VERSION = re.compile(rf"({'|'.join(map(re.escape, PROTOCOL_VERSIONS))})(\.\d+)?")

_CALLS: Mapping[str, Callable[[Service, Json, Context], Awaitable[Json]]] = {
    "SendMessage": Service.send,
    "GetTask": Service.get,
    "ListTasks": Service.list,
    "CancelTask": Service.cancel,
    "GetExtendedAgentCard": Service.extended_card,
    "CreateTaskPushNotificationConfig": Service.configure_push,
    "GetTaskPushNotificationConfig": Service.configure_push,
    "ListTaskPushNotificationConfigs": Service.configure_push,
    "DeleteTaskPushNotificationConfig": Service.configure_push,
}
_STREAMS: Mapping[str, Callable[[Service, Json, Context], AsyncGenerator[Json]]] = {
    "SendStreamingMessage": Service.stream,
    "SubscribeToTask": Service.subscribe,
}

logging.getLogger("sse_starlette.sse").setLevel(logging.INFO)  # At DEBUG it logs every event's content.

RequestId = str | int | None


class JsonRpc:
    """An ASGI app, to be wrapped in `protected`."""

    def __init__(self, gateway: Gateway) -> None:
        self._service = Service(gateway)
        self._settings = gateway.settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        request_id: RequestId = None
        try:
            call = _parse(request, await request.body())
            request_id = _id_of(call)
            response = await self._respond(request, request_id, call)
        except Exception as error:
            response = _json(_failure(request_id, error))
        await response(scope, receive, send)

    async def _respond(self, request: Request, request_id: RequestId, call: Json) -> Response:
        name, params = call.get("method"), call.get("params")
        if call.get("jsonrpc") != "2.0" or not isinstance(name, str) or not name:
            raise malformed(a2a.InvalidRequestError, 'A request needs "jsonrpc": "2.0" and a "method".')
        _check_version(request)
        method = legacy.METHODS.get(name, name)
        if method not in _CALLS and method not in _STREAMS:
            raise malformed(a2a.MethodNotFoundError, f"No such method. Use one of {', '.join([*_CALLS, *_STREAMS])}.")
        if not isinstance(params := {} if params is None else params, dict):
            raise InvalidInput("params: give an object.", field="params")
        if is_legacy := method != name:
            params = legacy.upgrade(params)

        def success(result: Json) -> Json:
            return {
                "jsonrpc": "2.0",
                "id": request_id,
                "result": legacy.downgrade(method, result) if is_legacy else result,
            }

        scope = request.scope
        context = Context(
            caller_of(scope), partial(base_url, scope, self._settings), partial(unless_dropped, request.receive)
        )
        if method in _CALLS:
            return _json(success(await _CALLS[method](self._service, params, context)))
        events = _STREAMS[method](self._service, params, context)
        first = await anext(events)  # A refusal is then a plain reply, not a stream.

        async def frames() -> AsyncGenerator[bytes]:
            async with aclosing(events):
                try:
                    yield _frame(success(first))
                    async for event in events:
                        yield _frame(success(event))
                except Exception as error:
                    yield _frame(_failure(request_id, error))

        return EventSourceResponse(frames(), ping=_PING_SECONDS)


def _parse(request: Request, body: bytes) -> Json:
    media_type = request.headers.get("content-type", "application/json").partition(";")[0].strip().lower()
    if not media_type.endswith(("/json", "+json")):
        raise malformed(a2a.ContentTypeNotSupportedError, "Send the header Content-Type: application/json.")
    with a2a_errors(a2a.JSONParseError):
        call = parse_json(body)
    if not isinstance(call, dict):
        raise malformed(a2a.InvalidRequestError, "Send one JSON-RPC request, as an object. A2A has no batches.")
    return call


def _id_of(call: Json) -> RequestId:
    request_id = call.get("id")
    if isinstance(request_id, bool) or not isinstance(request_id, str | int | None):
        raise malformed(a2a.InvalidRequestError, "id: give a string or a whole number.")
    if isinstance(request_id, str):
        with a2a_errors(a2a.InvalidRequestError):
            screen(request_id, 1, ("id",))
    return request_id


def _check_version(request: Request) -> None:
    """The two versions share no method name, so a request that names no version is still clear."""
    version = request.headers.get("a2a-version")
    if not version and request.scope["query_string"]:
        version = request.query_params.get("A2A-Version")
    if version and not _VERSION.fullmatch(version.strip()):
        raise malformed(a2a.VersionNotSupportedError, f"Set A2A-Version to {' or '.join(PROTOCOL_VERSIONS)}.")


def _failure(request_id: RequestId, cause: Exception) -> Json:
    error = to_a2a(cause)
    code = a2a.JSON_RPC_ERROR_CODE_MAP[type(error)]
    details = build_error_details(error)
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": error.message, "data": details}}


def _json(reply: Json) -> Response:
    return Response(to_json(reply), media_type="application/json")


def _frame(reply: Json) -> bytes:
    # In ASCII, as some clients also split lines at U+2028 and U+0085.
    return b"data: %b\r\n\r\n" % to_json(reply, ensure_ascii=True)
