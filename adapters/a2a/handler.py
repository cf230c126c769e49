"""The service as the SDK's `RequestHandler`, which its gRPC servicer calls."""

import sys
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import Any, TypeVar

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from google.protobuf.empty_pb2 import Empty
from google.protobuf.json_format import Error as ProtoJsonError
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message as Proto

from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.errors import a2a_errors, names_a_task
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import CALLS, STREAMS, Service
from handoff.adapters.a2a.telemetry import traced
from handoff.gateway.errors import InvalidInput
from handoff.gateway.json_input import dump_json

Result = TypeVar("Result", bound=Proto)

_FREE_FORM = ("data", "metadata", "params")
_DEEPEST_VALUE = 90
"""In nested protobuf messages. Clients read 100, and the reply around a value takes some."""
_OBJECT_DEPTH, _LIST_DEPTH = 3, 2


class Handler(RequestHandler):
    def __init__(self, service: Service, context_of: Callable[[ServerCallContext], Awaitable[Context]]) -> None:
        self._service, self._context_of = service, context_of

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
            given, context = await self._read(params, call)
        with a2a_errors(about_task=names_a_task(given)), traced(method, given, context):
            _to_proto(await CALLS[method](self._service, given, context), result)
            await _name_extensions(call, context)
            return result

    async def _stream(self, method: str, params: Proto, call: ServerCallContext) -> AsyncGenerator[Event]:
        with a2a_errors():
            given, context = await self._read(params, call)
        with a2a_errors(about_task=names_a_task(given)):
            async with aclosing(STREAMS[method](self._service, given, context)) as events:
                while True:
                    with traced(method, given, context):  # Not across a yield: another task may close the stream.
                        event = await anext(events, None)
                    if event is None:
                        return
                    await _name_extensions(call, context)
                    response = _to_proto(event, types.StreamResponse())
                    yield getattr(response, str(response.WhichOneof("payload")))

    async def _read(self, params: Proto, call: ServerCallContext) -> tuple[Json, Context]:
        context = await self._context_of(call)
        try:
            given = MessageToDict(params)
        except (ValueError, ProtoJsonError):
            raise InvalidInput("The request holds a number that is not finite, or a time out of range.") from None
        return given, context.addressed_by(given)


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
