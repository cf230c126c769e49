"""A sender's side of a conversation at a remote agent's endpoint: what they send is kept whole, and they get the
agent's own events."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress

from a2a.utils import errors as a2a

from handoff.adapters.a2a import masking, normalize, rendering
from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.conversation import ACTIVE, EVENTS, INTERRUPTED, Conversation, encode, items_of
from handoff.adapters.a2a.following import LONGEST_WAIT, UNCLAIMED, UNDER_WAY, Follower
from handoff.adapters.a2a.params import Json, Send
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.delivery.api import SIGN_IN
from handoff.gateway.handoffs.api import Progress, Step
from handoff.gateway.handoffs.lifecycle import LIVE, State

_FIRST_REPLY_SECONDS = 1
"""How long a caller who will not wait is given the chance of the agent's own first reply."""
_ERRORS = {code: kind for kind, code in a2a.JSON_RPC_ERROR_CODE_MAP.items() if kind in a2a.A2A_ERROR_MAPPING}
_STATES_THAT_AGREE = {State.OPEN: (), State.ACCEPTED: ACTIVE, State.WAITING: INTERRUPTED}


def sent_message(params: Json, send: Send, context: Context, *, stream: bool, passes_secrets: bool) -> str:
    """Return a send as the conversation's entry. Only its push config is the gateway's to act on."""
    try:
        kept = {"message": normalize.message(params["message"])}
    except normalize.Malformed as fault:
        raise InvalidInput(f"message.{fault.field}: it {fault.problem}.", field=f"message.{fault.field}") from None
    configuration = send.configuration.model_dump(
        by_alias=True, exclude_none=True, exclude={"task_push_notification_config"}
    )
    kept |= {"configuration": configuration} if params.get("configuration") is not None else {}
    kept |= {"metadata": params["metadata"]} if send.metadata else {}
    return _entry("send", {"params": kept, "stream": stream}, context, passes_secrets)


def sent_cancel(params: Json, context: Context, *, passes_secrets: bool) -> str:
    kept = {"metadata": params["metadata"]} if params.get("metadata") else {}
    return _entry("cancel", {"params": kept}, context, passes_secrets)


def _entry(kind: str, request: Json, context: Context, passes_secrets: bool) -> str:
    masker = masking.Masker()
    if not passes_secrets:
        request["params"] = masker.mask(request["params"])
    notices = [{"notice": masking.notice("what you sent")}] if masker.found else []
    return encode([{kind: request | {"headers": context.passed_headers}}, *notices])


class Relayed:
    """A relayed task as its sender follows it, from where `progress` has it."""

    def __init__(self, gateway: Gateway, context: Context, progress: Progress) -> None:
        self._follower, self._settings, self._context = Follower(gateway, context), gateway.settings, context
        self._request = self._cursor = progress.standing.cursor
        self._reply: Json | None = None
        self._start_from(progress)

    def _start_from(self, progress: Progress) -> None:
        self.progress, handoff = progress, progress.handoff
        entries = progress.conversation.entries if progress.conversation else ()
        self.conversation = Conversation(handoff.handoff_id, handoff.thread_id, entries)
        self._others_moved = False

    def task(self, history_length: int | None = None, remark: str | None = None) -> Json:
        """Return the agent's own task. Where the gateway or a person has moved it since, it has that status."""
        conversation, state = self.conversation, self.progress.standing.state
        described = rendering.task(self.progress, history_length, remark=remark, as_agent=True)
        if conversation.status is None:
            return self._with_own_metadata(described | {"metadata": {}})
        agrees = conversation.state in _STATES_THAT_AGREE.get(state, (rendering.TASK_STATES[state],))
        agrees &= not ((asked := self.progress.standing.message) and asked.metadata == SIGN_IN)
        task = conversation.task(None if agrees else described["status"])
        task["status"] = {"timestamp": described["status"]["timestamp"]} | task["status"]
        if history_length is not None and (history := task.pop("history", None)) and history_length:
            task["history"] = history[-history_length:]
        return self._with_own_metadata(task)

    async def reply(self, send: Send) -> Json:
        """Wait as SendMessage does, and return its response."""
        configuration = send.configuration
        if configuration.return_immediately:
            with suppress(TimeoutError):
                async with asyncio.timeout(_FIRST_REPLY_SECONDS if self.progress.attended else 0):
                    if message := await self._wait(for_first_reply=True):
                        return message
            remark = None
        elif message := await self._wait(for_first_reply=False):
            return message
        else:
            remark = rendering.queued(self.progress) if self.progress.standing.state in UNCLAIMED else None
        if self.conversation.reply and not send.message.task_id:  # A repeat of the send.
            return {"message": self._noted(self.conversation.reply)}
        await self._catch_up()
        return {"task": self.task(configuration.history_length, remark)}

    async def cancelled(self) -> Json | None:
        """Return the agent's answer to a cancel, or None if it cannot be had in time."""
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.outbound_timeout):
                await self._wait(for_first_reply=True)
                await self._catch_up()
                if self.progress.standing.state not in UNCLAIMED:
                    return self._with_own_metadata(self._reply) if self._reply else self.task()
        return None

    def stream(self, send: Send) -> AsyncGenerator[Json]:
        """Return the events of SendStreamingMessage. Only a repeat of the send is shown the task at once."""
        began = self.conversation.status is not None
        goes_on = send.message.task_id and self.progress.standing.state in UNDER_WAY
        return self._events(send.configuration.history_length, UNDER_WAY, show_task=began and not goes_on)

    def subscribe(self) -> AsyncGenerator[Json]:
        return self._events(None, LIVE, show_task=True)

    async def _events(
        self, history_length: int | None, during: tuple[State, ...], *, show_task: bool
    ) -> AsyncGenerator[Json]:
        """Yield the agent's events as it sent them. Once the gateway has shown a task, they only update that one."""
        if self.conversation.reply and during is UNDER_WAY:  # A repeat of the send.
            yield {"message": self._noted(self.conversation.reply)}
            return
        shown = began = False
        may_end = show_task  # An agent may keep its stream open while it waits for authorization.

        def is_over() -> bool:
            state = self.progress.standing.state
            return state not in LIVE or (state not in during and may_end)

        while show_task or not is_over():
            hurry = not (self.progress.attended or began or shown)
            steps = [] if show_task else await self._next(_FIRST_REPLY_SECONDS if hurry else LONGEST_WAIT)
            if not steps and (show_task or hurry):
                shown, show_task = True, False
                yield {"task": self.task(history_length)}
            for step in steps:
                if not step.entry:
                    if not (shown or began):
                        shown = True
                        yield {"task": self.task(history_length)}
                    may_end = True
                    for event in rendering.events(self.progress.handoff, step, as_agent=True):
                        yield event
                for item, changes in self._take(step):
                    kind, is_mine = next(iter(item)), item.get("about") == self._request
                    if kind == "error" and is_mine:
                        raise _refusal(item["error"])
                    if kind == "message" and not (shown and changes) and (is_mine or changes):
                        yield {"message": self._noted(item["message"])}
                        return
                    if kind == "reply" and is_mine and not (shown or began):
                        shown = True
                        yield {"task": self.task(history_length)}
                    as_sent = kind == "task" and not shown
                    for event in [{"task": self._with_own_metadata(item["task"])}] if as_sent else changes:
                        yield self._with_notices(event)
                    began, may_end = began or kind in EVENTS, may_end or kind == "closed"
                if is_over():
                    return

    async def _wait(self, *, for_first_reply: bool) -> Json | None:
        """Follow to the end or a question, or as far as the first reply. Returns a plain message if one came."""
        async with aclosing(self._steps_of_a_wait(LIVE if for_first_reply else UNDER_WAY)) as steps:
            async for step in steps:
                done = False
                for item, _ in self._take(step):
                    if item.get("about") == self._request and "error" in item:
                        raise _refusal(item["error"])
                    if item.get("about") == self._request and "message" in item:
                        return {"message": self._noted(item["message"])}
                    done |= item.get("closed") == self._request
                if for_first_reply and (done or self.progress.standing.state in UNCLAIMED):
                    break
        return None

    async def _steps_of_a_wait(self, during: tuple[State, ...]) -> AsyncGenerator[Step]:
        """They end with the states, or after `unclaimed_wait` in which the agent was down."""
        now = asyncio.get_running_loop().time
        since = now()
        while (state := self.progress.standing.state) in during:
            left = since + self._settings.unclaimed_wait - now() if state in UNCLAIMED else LONGEST_WAIT
            steps = await self._next(min(max(left, _FIRST_REPLY_SECONDS), LONGEST_WAIT))
            for step in steps:
                yield step
                if self.progress.standing.state not in during:
                    return
            if steps and state not in UNCLAIMED:
                since = now()
            elif not steps and state in UNCLAIMED and now() >= since + self._settings.unclaimed_wait:
                if not await self._follower.is_attended(self.progress.handoff):
                    return
                since = now()

    async def _next(self, wait: float) -> list[Step]:
        steps = await self._follower.steps(self.progress.handoff, self._cursor, wait, conversation=True)
        self._cursor = steps.cursor
        return steps.items

    def _take(self, step: Step) -> list[tuple[Json, list[Json]]]:
        """Move on by one step, and return its items with what each changed."""
        self._others_moved |= step.entry is None
        if step.standing:
            self.progress.standing = step.standing
        items = [item for _, item in items_of([step.entry] if step.entry else [])]
        for item in items:
            if "reply" in item and item["about"] == self._request:
                self._reply = item["reply"]
            if "extensions" in item and item["about"] == self._request:
                self._context.activated.extend(uri for uri in item["extensions"] if uri.isascii() and uri.isprintable())
        return [(item, self.conversation.add(item)) for item in items]

    async def _catch_up(self) -> None:
        """The entries say nothing of what others did to the task."""
        if self._others_moved or (self.conversation.status is None and self.progress.standing.state not in LIVE):
            notices = self.progress.notices
            self._start_from(await self._follower.reread(self.progress))
            self.progress.notices = notices

    def _with_own_metadata(self, task: Json) -> Json:
        """The agent's keys outrank the gateway's."""
        notices = [*self.progress.notices, *self.conversation.notices]
        own = rendering.own_metadata(self.progress) | ({"notices": notices} if notices else {})
        return task | {"metadata": own | task.get("metadata", {})}

    def _noted(self, message: Json) -> Json:
        notices = self.conversation.notices
        return message | {"metadata": {"notices": notices} | message.get("metadata", {})} if notices else message

    def _with_notices(self, event: Json) -> Json:
        """A stream's notices go with its last status, as no event may be added for them."""
        update = event.get("statusUpdate")
        if not (update and self.conversation.notices and update["status"]["state"] not in ACTIVE):
            return event
        return {"statusUpdate": self._noted(update)}


def _refusal(error: Json) -> a2a.A2AError:
    return _ERRORS.get(error["code"], a2a.InternalError)(error["message"], error.get("data"))
