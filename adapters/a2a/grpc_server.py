"""The gRPC binding: the SDK's servicer over the service. Importing it needs the `grpc` extra."""

import asyncio
import logging
import sys
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, TypeVar
from urllib.parse import unquote

import grpc
from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from a2a.server.request_handlers.grpc_handler import GrpcHandler
from a2a.types.a2a_pb2 import DESCRIPTOR
from a2a.types.a2a_pb2_grpc import add_A2AServiceServicer_to_server
from a2a.utils.error_handlers import A2A_DOMAIN
from a2a.utils.errors import A2A_ERROR_REASONS, A2AError
from a2a.utils.grpc_status import status_to_grpc
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import Error as ProtoJsonError
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import DecodeError
from google.protobuf.message import Message as Proto
from google.rpc import error_details_pb2, status_pb2

from handoff.adapters.a2a.context import CURRENT_VERSION, DOOR, Context, check_version, with_headers
from handoff.adapters.a2a.errors import a2a_errors, names_a_task, status_of, to_a2a
from handoff.adapters.a2a.grpc_counts import check_counts, not_protobuf
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import CALLS, STREAMS, Service, off_loop_if_bulky
from handoff.adapters.a2a.telemetry import traced
from handoff.adapters.auth.throttle import client_address
from handoff.adapters.common.tracing import TRACE_FIELDS
from handoff.adapters.common.web import identify
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import InvalidInput, Misconfigured
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.rate_limits import REQUEST_QUOTA, RequestQuota
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.validation import BULKY_CHARACTERS

_LONGEST_DETAIL = 1000  # An error travels in the trailers, and clients refuse more than 8 KiB of those.
_CONTEXT: ContextVar[Context] = ContextVar("context")
Result = TypeVar("Result", bound=Proto)

_FREE_FORM = ("data", "metadata", "params")
_DEEPEST_VALUE = 90
"""In nested protobuf messages. Clients read 100, and the reply around a value takes some."""
_OBJECT_DEPTH, _LIST_DEPTH = 3, 2


@asynccontextmanager
async def serving_grpc(gateway: Gateway, base_url: str, grace_seconds: float) -> AsyncIterator[None]:
    settings = gateway.settings

    async def context_of(rpc: Any) -> Context:
        given = rpc.invocation_metadata() or ()
        metadata = dict(iter(given))
        authorization = metadata.get("authorization", "")
        peer = unquote(rpc.peer()).partition(":")[2].rpartition(":")[0].strip("[]")  # From ipv4:HOST:PORT.
        forwarded = [(b"x-forwarded-for", value.encode()) for name, value in given if name == "x-forwarded-for"]
        address = client_address({"client": (peer, 0), "headers": forwarded}, settings)
        REQUEST_QUOTA.set(RequestQuota(address))  # Each call runs in a task of its own.
        caller = await identify(gateway, DOOR, authorization, metadata.get("handoff-agent", ""), address)
        check_version(metadata.get("a2a-version"), (CURRENT_VERSION,))
        trace_context = {field: ",".join(value for name, value in given if name == field) for field in TRACE_FIELDS}
        context = Context(caller, lambda: base_url, trace_context=trace_context)
        return with_headers(context, lambda wanted: [value for name, value in given if name == wanted])

    # A server that never started logs itself at DEBUG as it is freed, and a handler that keeps the record then crashes.
    internals = logging.getLogger("grpc._cython.cygrpc")
    internals.setLevel(max(logging.INFO, internals.getEffectiveLevel()))
    servicer = _Servicer(Handler(Service(gateway)))
    server = grpc.aio.server(
        interceptors=[_CheckingFirst(servicer, settings, context_of)],
        options=[
            ("grpc.max_receive_message_length", settings.max_request_bytes),
            ("grpc.max_allowed_incoming_connections", settings.max_connections),
            ("grpc.server_handshake_timeout_ms", min(int(1000 * settings.request_timeout), 2**31 - 1)),
            ("grpc.max_connection_idle_ms", 300_000),  # With no call under way. A client connects again by itself.
            ("grpc.so_reuseport", 0),  # Or a second server would share the port in silence.
            ("grpc.keepalive_time_ms", 30_000),  # Keeps an idle stream open through proxies, and finds a dead one.
            ("grpc.http2.max_pings_without_data", 0),
            ("grpc.http2.min_ping_interval_without_data_ms", 1000),  # Clients may send their own keepalives.
            ("grpc.keepalive_permit_without_calls", 1),
        ],
    )
    add_A2AServiceServicer_to_server(servicer, server)  # type: ignore[no-untyped-call]
    host = settings.host.strip("[]")
    address = f"[{host}]:{settings.grpc_port}" if ":" in host else f"{host}:{settings.grpc_port}"
    try:
        server.add_insecure_port(address)
    except RuntimeError:
        raise Misconfigured(
            f"Cannot listen for gRPC on {address}: something else may listen there. Change HANDOFF_GRPC_PORT."
        ) from None
    await server.start()
    try:
        yield
    finally:
        await server.stop(grace_seconds)


class _Servicer(GrpcHandler):
    async def abort_context(self, error: A2AError, context: Any) -> None:
        """The SDK's leaves out the ErrorInfo's metadata, and has no status for a bad token."""
        metadata = {name: value for name, value in (error.data or {}).items() if len(value.encode()) <= _LONGEST_DETAIL}
        message = error.message.encode()[:_LONGEST_DETAIL].decode(errors="ignore")
        status = status_pb2.Status(code=grpc.StatusCode[status_of(error)[1]].value[0], message=message)
        status.details.add().Pack(
            error_details_pb2.ErrorInfo(reason=A2A_ERROR_REASONS[type(error)], domain=A2A_DOMAIN, metadata=metadata)
        )
        await context.abort(*status_to_grpc(status))


class _CheckingFirst(grpc.aio.ServerInterceptor):  # type: ignore[misc]
    """Reads a request only once its caller is known, and parses it only if it is within the limits on counts.

    gRPC would read it before any handler runs, so every method is served as if its request were a stream.
    """

    def __init__(
        self, servicer: _Servicer, settings: Settings, context_of: Callable[[Any], Awaitable[Context]]
    ) -> None:
        self._servicer, self._settings, self._context_of = servicer, settings, context_of

    async def intercept_service(self, continuation: Any, handler_call_details: Any) -> Any:
        if (handler := await continuation(handler_call_details)) is None:
            return None
        method = DESCRIPTOR.services_by_name["A2AService"].methods_by_name[
            handler_call_details.method.rpartition("/")[2]
        ]

        async def parsed(rpc: Any) -> Any:
            try:
                _CONTEXT.set(await self._context_of(rpc))
                content = await self._read(rpc)
                check = partial(check_counts, content, method.input_type, self._settings)
                await asyncio.to_thread(check) if len(content) > BULKY_CHARACTERS else check()
                return handler.request_deserializer(content)
            except Exception as fault:
                refusal = to_a2a(not_protobuf() if isinstance(fault, DecodeError) else fault)
            await self._servicer.abort_context(refusal, rpc)

        async def call(requests: Any, rpc: Any) -> Any:
            return await handler.unary_unary(await parsed(rpc), rpc)

        async def stream(requests: Any, rpc: Any) -> AsyncGenerator[Any]:
            async with aclosing(handler.unary_stream(await parsed(rpc), rpc)) as replies:
                async for reply in replies:
                    yield reply

        if handler.response_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, None, handler.response_serializer)
        return grpc.stream_unary_rpc_method_handler(call, None, handler.response_serializer)

    async def _read(self, rpc: Any) -> bytes:
        seconds = self._settings.request_timeout
        try:
            content = await asyncio.wait_for(rpc.read(), seconds)
        except TimeoutError:
            raise InvalidInput(
                f"The request did not arrive whole within {seconds:g} seconds (request_timeout). Send it again."
            ) from None
        if not isinstance(content, bytes):
            raise not_protobuf()
        return content


class Handler(RequestHandler):
    def __init__(self, service: Service) -> None:
        self._service = service

    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task | types.Message:
        sent = await self._call("SendMessage", params, context, types.SendMessageResponse())
        return sent.task if sent.HasField("task") else sent.message

    def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        return self._stream("SendStreamingMessage", params, context)

    def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        return self._stream("SubscribeToTask", params, context)

    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> types.Task:
        return await self._call("GetTask", params, context, types.Task())

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        return await self._call("ListTasks", params, context, types.ListTasksResponse())

    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> types.Task:
        return await self._call("CancelTask", params, context, types.Task())

    async def on_get_extended_agent_card(
        self, params: types.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> types.AgentCard:
        return await self._call("GetExtendedAgentCard", params, context, types.AgentCard())

    async def on_create_task_push_notification_config(
        self, params: types.TaskPushNotificationConfig, context: ServerCallContext
    ) -> types.TaskPushNotificationConfig:
        return await self._call("CreateTaskPushNotificationConfig", params, context, types.TaskPushNotificationConfig())

    async def on_get_task_push_notification_config(
        self, params: types.GetTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> types.TaskPushNotificationConfig:
        return await self._call("GetTaskPushNotificationConfig", params, context, types.TaskPushNotificationConfig())

    async def on_list_task_push_notification_configs(
        self, params: types.ListTaskPushNotificationConfigsRequest, context: ServerCallContext
    ) -> types.ListTaskPushNotificationConfigsResponse:
        listed = types.ListTaskPushNotificationConfigsResponse()
        return await self._call("ListTaskPushNotificationConfigs", params, context, listed)

    async def on_delete_task_push_notification_config(
        self, params: types.DeleteTaskPushNotificationConfigRequest, context: ServerCallContext
    ) -> None:
        await self._call("DeleteTaskPushNotificationConfig", params, context, Empty())

    async def _call(self, method: str, params: Proto, call: ServerCallContext, result: Result) -> Result:
        with a2a_errors():
            given, context = await self._read(params)
        with a2a_errors(about_task=names_a_task(given)), traced(method, given, context):
            reply = await CALLS[method](self._service, given, context)
            await off_loop_if_bulky(reply, partial(_to_proto, reply, result))
            await _name_extensions(call, context)
            return result

    async def _stream(self, method: str, params: Proto, call: ServerCallContext) -> AsyncGenerator[Event]:
        with a2a_errors():
            given, context = await self._read(params)
        with a2a_errors(about_task=names_a_task(given)):
            async with aclosing(STREAMS[method](self._service, given, context)) as events:
                while True:
                    with traced(method, given, context):  # Not across a yield: another task may close the stream.
                        event = await anext(events, None)
                    if event is None:
                        return
                    await _name_extensions(call, context)
                    response = await off_loop_if_bulky(event, partial(_to_proto, event, types.StreamResponse()))
                    yield getattr(response, str(response.WhichOneof("payload")))

    async def _read(self, params: Proto) -> tuple[Json, Context]:
        given = await asyncio.to_thread(_to_json, params) if params.ByteSize() > BULKY_CHARACTERS else _to_json(params)
        return given, _CONTEXT.get().addressed_by(given)


def _to_json(params: Proto) -> Json:
    try:
        given: Json = MessageToDict(params)
    except (ValueError, ProtoJsonError):
        raise InvalidInput("The request holds a number that is not finite, or a time out of range.") from None
    return given


async def _name_extensions(call: ServerCallContext, context: Context) -> None:
    """Name the active extensions before the first reply, which is when a remote agent's are known."""
    if not call.state.get("named_extensions") and context.activated:
        await call.state["grpc_context"].send_initial_metadata([("a2a-extensions", ", ".join(context.activated))])
    call.state["named_extensions"] = True


def _to_proto(reply: Json, result: Result) -> Result:
    ParseDict(_carriable(reply), result, ignore_unknown_fields=True)
    return result


def _carriable(value: Any, room: int | None = None) -> Any:
    """Turn what protobuf cannot carry into its JSON text, or one task would break every list that it is in.

    That is a number beyond a double's range, and whatever is nested too deeply. `room` is the depth that is left
    within a free-form value, and None outside one.
    """
    if isinstance(value, dict):
        if room is None:
            return {
                name: _carriable(item, _DEEPEST_VALUE if name in _FREE_FORM else None) for name, item in value.items()
            }
        if room >= _OBJECT_DEPTH:
            return {name: _carriable(item, room - _OBJECT_DEPTH) for name, item in value.items()}
    elif isinstance(value, list):
        if room is None or room >= _LIST_DEPTH:
            return [_carriable(item, None if room is None else room - _LIST_DEPTH) for item in value]
    elif not isinstance(value, int | float) or abs(value) <= sys.float_info.max:
        return value
    return dump_json(value)
