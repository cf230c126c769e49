"""The service as the SDK's `RequestHandler`, for the bindings that the SDK serves."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from typing import NoReturn, TypeVar

from a2a import types
from a2a.server.context import ServerCallContext
from a2a.server.events import Event
from a2a.server.request_handlers import RequestHandler
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message as Proto

from handoff.adapters.a2a.errors import a2a_errors, no_push
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.service import Context, Service

CONTEXT = "handoff"
"""The key in `ServerCallContext.state` under which a binding's context builder puts the `Context`."""

Result = TypeVar("Result", bound=Proto)


class Handler(RequestHandler):
    def __init__(self, service: Service) -> None:
        self._service = service

    async def on_message_send(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> types.Task | types.Message:
        sent = await _call(self._service.send, params, context, types.SendMessageResponse())
        return sent.task if sent.HasField("task") else sent.message

    def on_message_send_stream(
        self, params: types.SendMessageRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        return _stream(self._service.stream, params, context)

    def on_subscribe_to_task(
        self, params: types.SubscribeToTaskRequest, context: ServerCallContext
    ) -> AsyncGenerator[Event]:
        return _stream(self._service.subscribe, params, context)

    async def on_get_task(self, params: types.GetTaskRequest, context: ServerCallContext) -> types.Task:
        return await _call(self._service.get, params, context, types.Task())

    async def on_list_tasks(
        self, params: types.ListTasksRequest, context: ServerCallContext
    ) -> types.ListTasksResponse:
        return await _call(self._service.list, params, context, types.ListTasksResponse())

    async def on_cancel_task(self, params: types.CancelTaskRequest, context: ServerCallContext) -> types.Task:
        return await _call(self._service.cancel, params, context, types.Task())

    async def on_get_extended_agent_card(
        self, params: types.GetExtendedAgentCardRequest, context: ServerCallContext
    ) -> types.AgentCard:
        return await _call(self._service.extended_card, params, context, types.AgentCard())

    async def _refuse_push(self, params: Proto, context: ServerCallContext) -> NoReturn:
        raise no_push()

    on_create_task_push_notification_config = _refuse_push
    on_get_task_push_notification_config = _refuse_push
    on_list_task_push_notification_configs = _refuse_push
    on_delete_task_push_notification_config = _refuse_push


async def _call(
    method: Callable[[Json, Context], Awaitable[Json]], params: Proto, context: ServerCallContext, result: Result
) -> Result:
    with a2a_errors():
        ParseDict(await method(MessageToDict(params), context.state[CONTEXT]), result, ignore_unknown_fields=True)
        return result


async def _stream(
    method: Callable[[Json, Context], AsyncGenerator[Json]], params: Proto, context: ServerCallContext
) -> AsyncGenerator[Event]:
    with a2a_errors():
        async with aclosing(method(MessageToDict(params), context.state[CONTEXT])) as events:
            async for event in events:
                response = ParseDict(event, types.StreamResponse())
                yield getattr(response, str(response.WhichOneof("payload")))
