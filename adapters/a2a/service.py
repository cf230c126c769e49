"""What each A2A method does, whatever the binding. Params and results are A2A 1.0's ProtoJSON."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from typing import NamedTuple

from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.errors import TaskNotCancelableError

from handoff.adapters.a2a import delegation, rendering, skills
from handoff.adapters.a2a.errors import no_push, to_a2a
from handoff.adapters.a2a.params import AboutTask, Json, Kind, ListTasks, Message, Send, read
from handoff.agent_card.building import extended_card
from handoff.gateway.access.caller import Caller
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import IllegalTransition, InvalidInput, KeyReused, NotFound
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.operations import ANSWER, CANCEL, COMMENT, DELEGATE, PROGRESS, PROGRESS_LIST, STEPS
from handoff.gateway.handoffs.replies import Progress, Standing, Steps

_UNCLAIMED = (State.DRAFT, State.OPEN)
_UNDER_WAY = (*_UNCLAIMED, State.ACCEPTED)
"""A send, blocking or streamed, lasts while its task is in one of these states."""
_LONGEST_WAIT = 30  # The caller's access is checked again at least this often.


class Context(NamedTuple):
    """What a binding knows of a request besides its params."""

    caller: Caller
    base_url: Callable[[], str]
    while_connected: Callable[[Awaitable[Progress]], Awaitable[Progress]] = lambda waiting: waiting
    """Gives up a wait when the client hangs up. A binding that cancels dropped calls itself needs none."""


class Service:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._settings = gateway.settings

    async def send(self, params: Json, context: Context) -> Json:
        send = self._read_send(params)
        if answer := await self._call_skill(send, context.caller):
            return answer
        progress, remark = await self._deliver(send, context.caller), None
        if not send.configuration.return_immediately and progress.standing.state in _UNDER_WAY:
            notices = progress.notices
            progress = await context.while_connected(self._wait(progress, context.caller))
            progress.notices = notices
            if progress.standing.state in _UNCLAIMED:
                remark = (
                    f"Queued as handoff {progress.latest.code}; no agent has taken it yet. Do not send it again. "
                    f"To collect the result, get or subscribe to task {progress.handoff.handoff_id}, "
                    f"or send the text: /get {progress.handoff.code}"
                )
        return {"task": rendering.task(progress, send.configuration.history_length, remark=remark)}

    async def stream(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        send = self._read_send(params)
        if answer := await self._call_skill(send, context.caller):
            yield answer
            return
        progress = await self._deliver(send, context.caller)
        yield {"task": rendering.task(progress, send.configuration.history_length)}
        async for event in self._follow(progress, context.caller, _UNDER_WAY):
            yield event

    async def subscribe(self, params: Json, context: Context) -> AsyncGenerator[Json]:
        progress = await self._progress(self._read(AboutTask, params).id, context.caller)
        _require_live(progress, "Get the task for its outcome.")
        yield {"task": rendering.task(progress)}
        async for event in self._follow(progress, context.caller, LIVE):
            yield event

    async def get(self, params: Json, context: Context) -> Json:
        asked = self._read(AboutTask, params)
        return rendering.task(await self._progress(asked.id, context.caller), asked.history_length)

    async def list(self, params: Json, context: Context) -> Json:
        asked = self._read(ListTasks, params)
        size = min(asked.page_size or DEFAULT_LIST_TASKS_PAGE_SIZE, self._settings.max_page)
        states = [state for state, name in rendering.TASK_STATES.items() if name == asked.status]
        if asked.status and not states:
            return {"tasks": [], "nextPageToken": "", "pageSize": size, "totalSize": 0}
        arguments = {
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
        tasks = [always | rendering.task(item, asked.history_length) for item in page.items]
        return {"tasks": tasks, "nextPageToken": page.next_cursor or "", "pageSize": size, "totalSize": page.total}

    async def cancel(self, params: Json, context: Context) -> Json:
        asked = self._read(AboutTask, params)
        task_id = (await self._progress(asked.id, context.caller)).handoff.handoff_id  # A draft is not a task.
        arguments = {"handoff_id": task_id, "text": (asked.metadata or {}).get("reason")}
        try:
            receipt = await self._gateway.call(CANCEL, context.caller, arguments)
        except IllegalTransition as error:
            raise to_a2a(error, TaskNotCancelableError) from None
        progress = await self._progress(task_id, context.caller)
        progress.notices = receipt.notices
        return rendering.task(progress)

    async def extended_card(self, params: Json, context: Context) -> Json:
        return agent_card_to_dict(extended_card(context.base_url(), needs_token=not self._settings.no_auth))

    async def configure_push(self, params: Json, context: Context) -> Json:
        raise no_push()

    def _read(self, kind: type[Kind], params: Json) -> Kind:
        return read(kind, params, self._settings.max_nesting)

    def _read_send(self, params: Json) -> Send:
        send = self._read(Send, params)
        if send.configuration.task_push_notification_config:
            raise no_push()
        return send

    async def _call_skill(self, send: Send, caller: Caller) -> Json | None:
        if not (call := skills.called(send)):
            return None
        reply = await self._gateway.call(call.operation, caller, call.arguments)
        return {"message": skills.answer(send.message, reply)}

    async def _deliver(self, send: Send, caller: Caller) -> Progress:
        if send.message.task_id:
            return await self._continue(send.message.task_id, send.message, caller)
        try:
            return await self._gateway.call(
                DELEGATE, caller, delegation.arguments(send, self._settings.max_packet_bytes)
            )
        except KeyReused as repeat:
            # The key is a digest of the content, so this is the same message with its maps in another order.
            return await self._progress(repeat.details["handoff_id"], caller)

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

    async def _follow(self, start: Progress, caller: Caller, during: tuple[State, ...]) -> AsyncGenerator[Json]:
        """The next steps are read only once the last have been sent, so a slow reader holds no queue."""
        handoff, state, cursor = start.handoff, start.standing.state, start.standing.cursor
        while state in during:
            steps = await self._steps(handoff.handoff_id, caller, cursor, _LONGEST_WAIT)
            cursor = steps.cursor
            for step in steps.items:
                for event in rendering.events(handoff, step):
                    yield event
                if step.standing and (state := step.standing.state) not in during:
                    return

    async def _wait(self, progress: Progress, caller: Caller) -> Progress:
        """Until the end, a question, or `unclaimed_wait` with nobody on the work."""
        while progress.standing.state in _UNDER_WAY:
            standing = await self._next_stop(progress, caller)
            try:
                progress = await self._progress(progress.handoff.handoff_id, caller)
            except NotFound:
                if standing.state is not State.CANCELLED:
                    raise
                return progress.model_copy(update={"standing": standing, "messages": [], "artifacts": []})  # Deleted.
            if standing.state in _UNCLAIMED and progress.standing.state in _UNCLAIMED:
                break
        return progress

    async def _next_stop(self, start: Progress, caller: Caller) -> Standing:
        now = asyncio.get_running_loop().time
        standing, cursor, since = start.standing, start.standing.cursor, now()
        while standing.state in _UNDER_WAY:
            left = since + self._settings.unclaimed_wait - now() if standing.state in _UNCLAIMED else _LONGEST_WAIT
            if left <= 0:
                break
            steps = await self._steps(start.handoff.handoff_id, caller, cursor, min(left, _LONGEST_WAIT))
            cursor = steps.cursor
            if news := [step.standing for step in steps.items if step.standing]:
                standing, since = news[-1], now()
        return standing

    async def _progress(self, task_id: str, caller: Caller) -> Progress:
        return await self._gateway.call(PROGRESS, caller, {"handoff_id": task_id})

    async def _steps(self, task_id: str, caller: Caller, after: int, wait: float) -> Steps:
        return await self._gateway.call(STEPS, caller, {"handoff_id": task_id, "after": after, "wait": wait})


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
