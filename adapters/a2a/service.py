"""What each A2A method does, whatever the binding. Params and results are A2A 1.0's ProtoJSON."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar

from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.errors import TaskNotCancelableError

from handoff.adapters.a2a import cards, delegation, relay, rendering, skills
from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.conversation import AUTH_REQUIRED, INPUT_REQUIRED
from handoff.adapters.a2a.errors import to_a2a
from handoff.adapters.a2a.following import UNCLAIMED, UNDER_WAY, Follower
from handoff.adapters.a2a.params import AboutTask, Json, Kind, ListTasks, MessageParams, Send, read
from handoff.adapters.a2a.push import Push
from handoff.adapters.a2a.relay import Relayed
from handoff.agent_card.extension import task_metadata
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Forbidden, IllegalTransition, InvalidInput, KeyReused, NotFound, StateChanged
from handoff.gateway.base.models import WaitRequest
from handoff.gateway.delivery.api import ASK_TO_CANCEL, FOLLOW_UP, RELAY, ROUTE
from handoff.gateway.engine.validation import is_bulky
from handoff.gateway.handoffs.api import (
    ANSWER,
    CANCEL,
    COMMENT,
    DELEGATE,
    GET,
    KEPT_WHOLE,
    PROGRESS,
    PROGRESS_LIST,
    Progress,
)
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State

Result = TypeVar("Result")


class Service:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._settings = gateway.settings
        self._push = Push(gateway)

    async def send(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        send = await off_loop_if_bulky(params, partial(self._read, Send, params))
        if answer := await self._call_skill(send, context):
            return answer
        if send.configuration.return_immediately:
            progress = await self._deliver(params, send, context, stream=False)
            if _is_relayed(progress, context):
                return await Relayed(self._gateway, context, progress).reply(send)
            return {"task": await self._task(progress, context, send.configuration.history_length)}
        with self._gateway.streaming(context.caller):  # First, so that a refusal leaves no task behind.
            progress = await self._deliver(params, send, context, stream=False)
            if progress.standing.awaits_approval:  # A person takes longer than any client waits.
                return {"task": await self._task(progress, context, send.configuration.history_length)}
            if _is_relayed(progress, context):
                reply: Json = await context.while_connected(Relayed(self._gateway, context, progress).reply(send))
                return reply
            return await self._wait(progress, send, context)

    async def _wait(self, progress: Progress, send: Send, context: Context) -> Json:
        remark = None
        if progress.standing.state in UNDER_WAY:
            notices = progress.notices
            progress = await context.while_connected(Follower(self._gateway, context).wait(progress))
            progress.notices = notices
            if progress.standing.reply and not send.message.task_id:
                return {"message": rendering.reply(progress.handoff, progress.standing.reply)}
            if progress.standing.state in UNCLAIMED:
                remark = rendering.queued(progress)
        return {"task": await self._task(progress, context, send.configuration.history_length, remark)}

    async def stream(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        self._gateway.count_request(context.caller)
        send = await off_loop_if_bulky(params, partial(self._read, Send, params))
        if answer := await self._call_skill(send, context):
            yield answer
            return
        with self._gateway.streaming(context.caller):
            progress = await self._deliver(params, send, context, stream=True)
            if _is_relayed(progress, context):
                events = Relayed(self._gateway, context, progress).stream(send)
            else:
                yield {"task": await self._task(progress, context, send.configuration.history_length)}
                events = Follower(self._gateway, context).events(progress, UNDER_WAY)
            async for event in events:
                yield event

    async def subscribe(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        self._gateway.count_request(context.caller)
        with self._gateway.streaming(context.caller):
            progress = await self._progress(self._read(AboutTask, params).id, context)
            _require_live(progress, "Get the task for its outcome.")
            if _is_relayed(progress, context):
                events = Relayed(self._gateway, context, progress).subscribe()
            else:
                yield {"task": await self._task(progress, context)}
                events = Follower(self._gateway, context).events(progress, LIVE)
            async for event in events:
                yield event

    async def get(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(AboutTask, params)
        return await self._task(await self._progress(asked.id, context), context, asked.history_length)

    async def list(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(ListTasks, params)
        size = min(asked.page_size or DEFAULT_LIST_TASKS_PAGE_SIZE, self._settings.max_page)
        status = INPUT_REQUIRED if asked.status == AUTH_REQUIRED else asked.status
        states = [state for state, name in rendering.TASK_STATES.items() if name == status]
        if asked.status and not states:
            return {"tasks": [], "nextPageToken": "", "pageSize": size, "totalSize": 0}
        arguments = context.routing | {
            "thread_id": asked.context_id,
            "state": states,
            "needs_authorization": asked.status == AUTH_REQUIRED if status == INPUT_REQUIRED else None,
            "conversation": context.agent is not None,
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
            tasks.append(
                always | rendering.task(item, asked.history_length, extended=extended, as_agent=bool(context.agent))
            )
        return {"tasks": tasks, "nextPageToken": page.next_cursor or "", "pageSize": size, "totalSize": page.total}

    async def cancel(self, params: Json, context: Context) -> Json:
        self._gateway.count_request(context.caller)
        asked = self._read(AboutTask, params)
        progress = await self._progress(asked.id, context)  # A draft is not a task.
        task_id = progress.handoff.handoff_id
        if _is_relayed(progress, context) and (answer := await self._ask_to_cancel(progress, params, context)):
            return answer
        arguments = {"handoff_id": task_id, "text": (asked.metadata or {}).get("reason")}
        try:
            receipt = await self._gateway.call(CANCEL, context.caller, arguments)
        except IllegalTransition as error:
            raise to_a2a(error, TaskNotCancelableError) from None
        progress = await self._progress(task_id, context)
        progress.notices = receipt.notices
        return await self._task(progress, context)

    async def _ask_to_cancel(self, progress: Progress, params: Json, context: Context) -> Json | None:
        """Return a remote agent's answer to a cancel. Without one, the gateway cancels, and tells the agent later."""
        assert progress.conversation
        if progress.standing.state not in HELD or not Relayed(self._gateway, context, progress).conversation.status:
            return None
        sent = relay.sent_cancel(params, context, passes_secrets=progress.conversation.passes_secrets)
        try:
            asked = {"handoff_id": progress.handoff.handoff_id, "sent": sent}
            progress = await self._gateway.call(ASK_TO_CANCEL, context.caller, asked)
        except IllegalTransition as error:
            raise to_a2a(error, TaskNotCancelableError) from None
        return await Relayed(self._gateway, context, progress).cancelled()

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
        return read(kind, params, self._settings)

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
        if _is_relayed(progress, context):
            task = Relayed(self._gateway, context, progress).task(history_length, remark)
            return task | {"metadata": task["metadata"] | (extended or {})}
        return rendering.task(progress, history_length, remark=remark, extended=extended, as_agent=bool(context.agent))

    async def _call_skill(self, send: Send, context: Context) -> Json | None:
        if not (call := skills.collects(send) if context.agent else skills.called(send, self._settings.max_values)):
            return None
        calling = self._gateway.call(call.operation, context.caller, call.arguments)
        # A claim that outlived its client would take work that nobody then does.
        reply = await (context.while_connected(calling) if issubclass(call.operation.request, WaitRequest) else calling)
        return {"message": skills.answer(send.message, reply)}

    async def _deliver(self, params: Json, send: Send, context: Context, *, stream: bool) -> Progress:
        config = send.configuration.task_push_notification_config
        follows = stream or context.extensions or not send.configuration.return_immediately
        if follows and Scope.HANDOFF_READ not in context.caller.scopes:  # Now, so that no task is left behind.
            raise Forbidden(
                f"Following a task needs the {Scope.HANDOFF_READ} scope, which this token lacks. Use one that has it, "
                "or send with returnImmediately, and with no extension.",
                scope=Scope.HANDOFF_READ,
            )
        if config:
            self._push.check(config)
        sent = partial(relay.sent_message, params, send, context, stream=stream)
        if send.message.task_id:
            progress = await self._continue(send.message.task_id, send.message, context, sent)
        else:
            progress = await self._delegate(params, send, context, sent)
            progress.notices += delegation.urgency(send)[1]
        if progress.conversation and _is_relayed(progress, context):  # What was masked for others does not concern it.
            progress.notices = [each for each in progress.notices if not each.startswith(("Redacted ", KEPT_WHOLE))]
        if config:
            task_id, cursor = progress.handoff.handoff_id, progress.standing.cursor
            await self._push.attach(config, task_id, cursor, context.caller, legacy=context.legacy)
        return progress

    async def _delegate(self, params: Json, send: Send, context: Context, sent: Callable[..., str]) -> Progress:
        may_relay = context.agent and not context.extensions and Scope.HANDOFF_READ in context.caller.scopes
        route = await self._gateway.call(ROUTE, context.caller, context.routing) if may_relay else None
        relayed = bool(route and route.remote)
        arguments = await off_loop_if_bulky(
            params, partial(delegation.arguments, send, context, self._settings, relayed=relayed)
        )
        try:
            if route and relayed:
                arguments["sent"] = await off_loop_if_bulky(params, partial(sent, passes_secrets=route.passes_secrets))
                return await self._gateway.call(RELAY, context.caller, arguments)
            return await self._gateway.call(DELEGATE, context.caller, arguments)
        except KeyReused as repeat:
            # The key is a digest of the content, so this is the same message with its maps in another order.
            return await self._progress(repeat.details["handoff_id"], context)

    async def _continue(
        self, task_id: str, message: MessageParams, context: Context, sent: Callable[..., str]
    ) -> Progress:
        caller = context.caller
        progress = await self._gateway.call(PROGRESS, caller, {"handoff_id": task_id, "conversation": True})
        handoff, conversation = progress.handoff, progress.conversation
        if message.context_id and message.context_id != handoff.thread_id:
            raise InvalidInput("message.contextId: that task is in another context. Leave it out.", field="contextId")
        arguments: Json = {"handoff_id": handoff.handoff_id, "message": message.envelope()}
        if self._settings.dedupe_window and _already_said(progress, message.envelope(), caller):
            return await self._progress(task_id, context)  # A retried answer must not answer the next question.
        _require_live(progress, "Send a new message without its taskId, and name it in referenceTaskIds.")
        if named := (message.metadata or {}).get("handoff_question_id"):
            asked = progress.standing.message if progress.standing.state is State.WAITING else None
            if not asked or asked.message_id != named:
                raise StateChanged("That question is no longer the open one, so nothing was sent. Get the task again.")
            arguments["if_state_tag"] = progress.state_tag
        if conversation and conversation.reaches_agent:
            arguments["sent"] = sent(passes_secrets=conversation.passes_secrets)
            return await self._gateway.call(FOLLOW_UP, caller, arguments)
        operation = ANSWER if progress.standing.state is State.WAITING else COMMENT
        receipt = await self._gateway.call(operation, caller, arguments)
        progress = await self._progress(handoff.handoff_id, context)
        progress.notices = receipt.notices
        return progress

    async def _progress(self, task_id: str, context: Context) -> Progress:
        asked = {"handoff_id": task_id, "conversation": context.agent is not None}
        return await self._gateway.call(PROGRESS, context.caller, asked)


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


async def off_loop_if_bulky(value: Json, work: Callable[[], Result]) -> Result:
    """Do work that grows with the value, off the event loop if that is large."""
    return await asyncio.to_thread(work) if is_bulky(value) else work()


def _is_relayed(progress: Progress, context: Context) -> bool:
    """Whether the caller is shown a remote agent's own task. At `/a2a` every task is shown as a handoff."""
    return bool(context.agent and progress.conversation and progress.conversation.relayed)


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
