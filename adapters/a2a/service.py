"""What each A2A method does, whatever the binding. Params and results are A2A 1.0's ProtoJSON."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping

from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.errors import TaskNotCancelableError

from handoff.adapters.a2a import cards, delegation, rendering, skills
from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.errors import to_a2a
from handoff.adapters.a2a.following import UNCLAIMED, UNDER_WAY, Follower
from handoff.adapters.a2a.params import AboutTask, Json, Kind, ListTasks, Message, Send, read
from handoff.adapters.a2a.push import Push
from handoff.agent_card.extension import task_metadata
from handoff.gateway.access.caller import Caller
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import IllegalTransition, InvalidInput, KeyReused, NotFound
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.operations import ANSWER, CANCEL, COMMENT, DELEGATE, GET, PROGRESS, PROGRESS_LIST
from handoff.gateway.handoffs.replies import Progress
from handoff.gateway.request import Patient


class Service:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._settings = gateway.settings
        self._push = Push(gateway)

    async def send(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        send = self._read(Send, params)
        if answer := await self._call_skill(send, context):
            return answer
        if send.configuration.return_immediately:
            progress = await self._deliver(send, context)
            return {"task": await self._task(progress, context, send.configuration.history_length)}
        with self._gateway.streaming(context.caller):  # First, so that a refusal leaves no task behind.
            return await self._send_and_wait(send, context)

    async def _send_and_wait(self, send: Send, context: Context) -> Json:
        progress, remark = await self._deliver(send, context), None
        if progress.standing.state in UNDER_WAY:
            notices = progress.notices
            progress = await context.while_connected(Follower(self._gateway, context).wait(progress))
            progress.notices = notices
            if progress.standing.reply and not send.message.task_id:
                return {"message": rendering.reply(progress.handoff, progress.standing.reply)}
            if progress.standing.state in UNCLAIMED:
                remark = (
                    f"Queued as handoff {progress.latest.code}; no agent has taken it yet. Do not send it again. "
                    f"To collect the result, get or subscribe to task {progress.handoff.handoff_id}, "
                    f"or send the text: /get {progress.handoff.code}"
                )
        return {"task": await self._task(progress, context, send.configuration.history_length, remark)}

    async def stream(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        self._gateway.count_request(context.caller)
        send = self._read(Send, params)
        if answer := await self._call_skill(send, context):
            yield answer
            return
        with self._gateway.streaming(context.caller):
            progress = await self._deliver(send, context)
            yield {"task": await self._task(progress, context, send.configuration.history_length)}
            async for event in Follower(self._gateway, context).events(progress, UNDER_WAY):
                yield event

    async def subscribe(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        self._gateway.count_request(context.caller)
        with self._gateway.streaming(context.caller):
            progress = await self._progress(self._read(AboutTask, params).id, context.caller)
            _require_live(progress, "Get the task for its outcome.")
            yield {"task": await self._task(progress, context)}
            async for event in Follower(self._gateway, context).events(progress, LIVE):
                yield event

    async def get(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(AboutTask, params)
        return await self._task(await self._progress(asked.id, context.caller), context, asked.history_length)

    async def list(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(ListTasks, params)
        size = min(asked.page_size or DEFAULT_LIST_TASKS_PAGE_SIZE, self._settings.max_page)
        states = [state for state, name in rendering.TASK_STATES.items() if name == asked.status]
        if asked.status and not states:
            return {"tasks": [], "nextPageToken": "", "pageSize": size, "totalSize": 0}
        arguments = context.routing | {
            "thread_id": asked.context_id,
            "state": states,
            "since": asked.status_timestamp_after,
            "with_messages": asked.history_length != 0,
            "with_artifacts": asked.include_artifacts,
            "limit": size,
            "cursor": asked.page_token,
        }
        try:
            page = await self._gateway.call(PROGRESS_LIST, context.caller, arguments)
        except InvalidInput as error:
            if error.details.get("field") != "cursor":
                raise
            raise InvalidInput("pageToken: give the last page's nextPageToken, or none.", field="pageToken") from None
        always: Json = {"artifacts": []} if asked.include_artifacts else {}
        tasks = []
        for item in page.items:
            extended = task_metadata(item.latest) if context.extensions else None
            tasks.append(always | rendering.task(item, asked.history_length, extended=extended))
        return {"tasks": tasks, "nextPageToken": page.next_cursor or "", "pageSize": size, "totalSize": page.total}

    async def cancel(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(AboutTask, params)
        task_id = (await self._progress(asked.id, context.caller)).handoff.handoff_id  # A draft is not a task.
        arguments = {"handoff_id": task_id, "text": (asked.metadata or {}).get("reason")}
        try:
            receipt = await self._gateway.call(CANCEL, context.caller, arguments)
        except IllegalTransition as error:
            raise to_a2a(error, TaskNotCancelableError) from None
        progress = await self._progress(task_id, context.caller)
        progress.notices = receipt.notices
        return await self._task(progress, context)

    async def extended_card(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        return await cards.extended_card(self._gateway, context.caller, context.base_url(), context.agent)

    async def create_push(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        return await self._push.create(params, context.caller, legacy=context.legacy)

    async def get_push(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        return await self._push.get(params, context.caller)

    async def list_push(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        return await self._push.list(params, context.caller)

    async def delete_push(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        return await self._push.delete(params, context.caller)

    def _read(self, kind: type[Kind], params: Json) -> Kind:
        return read(kind, params, self._settings.max_nesting)

    async def _task(
        self, progress: Progress, context: Context, history_length: int | None = None, remark: str | None = None
    ) -> Json:
        extended = None
        if context.extensions:
            latest = progress.latest
            try:
                asked = {"handoff_id": latest.handoff_id, "version": latest.version}
                extended = task_metadata(latest, await self._gateway.call(GET, context.caller, asked))
            except NotFound:  # Deleted while its sender waited.
                extended = task_metadata(latest.model_copy(update={"state": progress.standing.state}))
        return rendering.task(progress, history_length, remark=remark, extended=extended)

    async def _call_skill(self, send: Send, context: Context) -> Json | None:
        if not (call := skills.collects(send) if context.agent else skills.called(send)):
            return None
        calling = self._gateway.call(call.operation, context.caller, call.arguments)
        # A claim that outlived its client would take work that nobody then does.
        reply = await (context.while_connected(calling) if issubclass(call.operation.request, Patient) else calling)
        return {"message": skills.answer(send.message, reply)}

    async def _deliver(self, send: Send, context: Context) -> Progress:
        caller = context.caller
        if config := send.configuration.task_push_notification_config:
            self._push.check(config)
        if send.message.task_id:
            progress = await self._continue(send.message.task_id, send.message, caller)
        else:
            progress = await self._delegate(send, context)
        if config:
            task_id, cursor = progress.handoff.handoff_id, progress.standing.cursor
            await self._push.attach(config, task_id, cursor, caller, legacy=context.legacy)
        return progress

    async def _delegate(self, send: Send, context: Context) -> Progress:
        arguments = delegation.arguments(send, context.routing, self._settings.max_packet_bytes)
        try:
            return await self._gateway.call(DELEGATE, context.caller, arguments)
        except KeyReused as repeat:
            # The key is a digest of the content, so this is the same message with its maps in another order.
            return await self._progress(repeat.details["handoff_id"], context.caller)

    async def _continue(self, task_id: str, message: Message, caller: Caller) -> Progress:
        progress = await self._progress(task_id, caller)
        handoff = progress.handoff
        if message.context_id and message.context_id != handoff.thread_id:
            raise InvalidInput("message.contextId: that task is in another context. Leave it out.", field="contextId")
        envelope = message.envelope()
        if self._settings.dedupe_window and _already_said(progress, envelope, caller):
            return progress  # A retried answer must not answer the next question.
        _require_live(progress, "Send a new message without its taskId, and name it in referenceTaskIds.")
        operation = ANSWER if progress.standing.state is State.WAITING else COMMENT
        receipt = await self._gateway.call(operation, caller, {"handoff_id": handoff.handoff_id, "message": envelope})
        progress = await self._progress(handoff.handoff_id, caller)
        progress.notices = receipt.notices
        return progress

    async def _progress(self, task_id: str, caller: Caller) -> Progress:
        return await self._gateway.call(PROGRESS, caller, {"handoff_id": task_id})


CALLS: Mapping[str, Callable[[Service, Json, Context], Awaitable[Json]]] = {
    "SendMessage": Service.send,
    "GetTask": Service.get,
    "ListTasks": Service.list,
    "CancelTask": Service.cancel,
    "GetExtendedAgentCard": Service.extended_card,
    "CreateTaskPushNotificationConfig": Service.create_push,
    "GetTaskPushNotificationConfig": Service.get_push,
    "ListTaskPushNotificationConfigs": Service.list_push,
    "DeleteTaskPushNotificationConfig": Service.delete_push,
}
STREAMS: Mapping[str, Callable[[Service, Json, Context], AsyncGenerator[Json]]] = {
    "SendStreamingMessage": Service.stream,
    "SubscribeToTask": Service.subscribe,
}


def _require_live(progress: Progress, way_forward: str) -> None:
    if (state := progress.standing.state) not in LIVE:
        raise IllegalTransition(f"Task {progress.handoff.code} has ended: it is {state}. {way_forward}", state=state)


def _already_said(progress: Progress, envelope: Json, caller: Caller) -> bool:
    return any(
        (said.message_id, said.subject) == (envelope["message_id"], caller.subject)
        and said.kind != "request"
        and [part.model_dump() for part in said.parts] == envelope["parts"]
        for said in progress.messages
    )
