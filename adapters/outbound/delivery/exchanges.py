"""The requests that a delivery makes of its agent, each of which fills the mirror as its replies come."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, nullcontext, suppress

import httpx
from a2a.utils.errors import JSON_RPC_ERROR_CODE_MAP, InvalidParamsError

from handoff.adapters.a2a.conversation import ACTIVE, INTERRUPTED
from handoff.adapters.a2a.params import Json
from handoff.adapters.outbound.delivery.client import AgentClient, Nonsense, Replies
from handoff.adapters.outbound.delivery.errors import DeliveryError, Refusal
from handoff.adapters.outbound.delivery.mirror import Mirror
from handoff.adapters.outbound.delivery.requests import OutgoingRequest
from handoff.adapters.outbound.http import OutboundRefused, TooLong
from handoff.gateway.base.backoff import backoff
from handoff.gateway.base.settings import Settings

_LARGEST_GROUP = 256 * 1024
_FIRST_POLL, _LAST_POLL, _LAST_IDLE_POLL = 0.05, 10, 300
"""The shortest and the longest pause between two looks at a remote task, in units of `retry_delay`."""
_OWN_STREAM_SECONDS = 0.25
_STATUS_FOLLOWS_SECONDS = 0.25
_FAULTS = (Refusal, DeliveryError, httpx.HTTPError, TimeoutError)


class Exchanges:
    def __init__(
        self, agent: AgentClient, mirror: Mirror, name: str, settings: Settings, changed: asyncio.Event, relayed: bool
    ) -> None:
        self.agent, self.mirror = agent, mirror
        self.drained = asyncio.Event()
        """Set when the mirror has been emptied."""
        self._name, self._settings, self._changed, self._relayed = name, settings, changed, relayed
        self._look_now = asyncio.Event()
        self._now = asyncio.get_running_loop().time
        self._ask_again_at = self._now() + settings.outbound_timeout
        self._open_streams = 0
        self._sender_polls = relayed
        self._cancelling = asyncio.Lock()
        self._first_message: Json = {"messageId": mirror.state.message_id}

    @property
    def is_asking(self) -> bool:
        return self.mirror.conversation.state in INTERRUPTED

    async def send(self, request: OutgoingRequest) -> None:
        """Send a message, take in the replies, and then follow the task for as long as it lives."""
        mirror, message = self.mirror, request.params["message"]
        self._first_message = message if not mirror.state.task_id else self._first_message
        self.agent.passed_headers = request.headers
        self._sender_polls = self._relayed and not request.stream
        missed_nothing, mirror.replied_in_words = False, False
        if not await self._was_received(request):
            try:
                missed_nothing = await self._exchange(request)
            except Refusal as refusal:
                await self._take_refusal(request, refusal)
        self._ask_again_at = self._now() + (0 if mirror.replied_in_words else self._settings.outbound_timeout)
        mirror.close(request.seq)
        self._changed.set()
        await self.follow(trust_stream=missed_nothing and not request.stream)

    async def send_beside(self, request: OutgoingRequest) -> None:
        """Send a follow-up to a task that is at work."""
        mirror, message = self.mirror, request.params["message"]
        self.agent.passed_headers = request.headers
        try:
            if mirror.state.unsure and await self.agent.find(message):
                mirror.arrived(request.seq, message, [])
            else:
                await self._exchange_beside(request)
        except Refusal as refusal:
            mirror.arrived(request.seq, None, [])
            mirror.refused(refusal, request.seq, self._name, fails=False)
        except _FAULTS as fault:
            if mirror.state.forwarded < request.seq and not isinstance(fault, Nonsense):
                raise
            mirror.arrived(request.seq, None, [])
        mirror.close(request.seq)
        self._look_now.set()

    async def cancel(self, request: OutgoingRequest) -> None:
        mirror = self.mirror
        assert mirror.state.task_id
        self.agent.passed_headers = request.headers
        try:
            async with self._cancelling:
                task = await self.agent.cancel(mirror.state.task_id, request.params)
                mirror.add_reply(task, request.seq)
            if task["status"]["state"] not in (*ACTIVE, *INTERRUPTED):
                await asyncio.sleep(0 if mirror.ended or self.is_asking else _OWN_STREAM_SECONDS)
                mirror.add_snapshot(task)
        except Refusal as refusal:
            mirror.refused(refusal, request.seq, self._name, fails=False)
        mirror.arrived(request.seq, None, [])
        mirror.close(request.seq)

    async def follow(self, *, trust_stream: bool = False) -> None:
        """Keep the mirror up to date until the task ends.

        Nothing says where a new stream picks up. So unless no event can have been missed, it only prompts a look at the
        whole task, from which each piece is taken once.
        """
        mirror, delay = self.mirror, self._settings.retry_delay
        if trust_stream and self.agent.subscribes and not (mirror.ended or mirror.waiting):
            await self._listen()
        idle_looks, prompts = 0, None
        try:
            while not mirror.ended:
                began = self._now()
                self._look_now.clear()
                idle_looks = 0 if await self._look() else idle_looks + 1
                longest = delay * (_LAST_IDLE_POLL if mirror.waiting else _LAST_POLL)
                pause = backoff(max(idle_looks - 1, 0), _FIRST_POLL * delay, longest, factor=1.5)
                if self.agent.subscribes and not (self.is_asking or mirror.ended) and (not prompts or prompts.done()):
                    prompts = asyncio.create_task(self._prompt_looks())
                await asyncio.sleep(0 if mirror.ended else 2 * (self._now() - began))  # A long task is slow to read.
                with suppress(TimeoutError):
                    async with asyncio.timeout(0 if mirror.ended else max(pause, delay * mirror.waiting)):
                        await self._look_now.wait()
        finally:
            if prompts:
                prompts.cancel()

    async def wait_for_status(self) -> None:
        """Give the status that follows an artifact a moment to come, so that a sender who polls sees them together.

        AG2's client drops a tool call that it sees while the task is still at work.
        """
        mirror = self.mirror
        with suppress(TimeoutError):
            async with asyncio.timeout(_STATUS_FOLLOWS_SECONDS):
                while self._sender_polls and mirror.ends_with_artifact and mirror.size <= _LARGEST_GROUP:
                    self._changed.clear()
                    await self._changed.wait()

    async def find_task(self) -> str | None:
        """Return the id of the task that the agent made of the first message, if it can tell."""
        task = await self.agent.find(self._first_message)
        return str(task["id"]) if task else None

    async def _was_received(self, request: OutgoingRequest) -> bool:
        """Where an earlier attempt may have arrived, look for its task rather than send the work twice."""
        message = request.params["message"]
        if not (task := await self.agent.find(message) if self.mirror.state.unsure else None):
            return False
        self.mirror.arrived(request.seq, message, [])
        self.mirror.note_context({"task": task})
        self.mirror.add_event({"task": task}, request.seq)
        return True

    async def _exchange(self, request: OutgoingRequest) -> bool:
        """Take in the replies to one send. Returns whether they came to their end."""
        mirror, answered = self.mirror, False
        try:
            async with (
                asyncio.timeout(self._settings.reply_timeout) as limit,
                self._as_the_source(),
                aclosing(self.agent.send(request.params, stream=request.stream)) as replies,
            ):
                async for each in replies:
                    if not answered:
                        answered = True
                        limit.reschedule(None)
                        mirror.arrived(request.seq, request.params["message"], each.extensions)
                        mirror.note_context(each.events[0])
                    await self._take_in(each, request)
        except Refusal:
            raise
        except _FAULTS as fault:
            if answered and mirror.state.task_id:  # A broken stream says nothing of the task.
                return False
            if answered or isinstance(fault, Nonsense | TooLong):
                return await self._give_up(request, fault.reason if isinstance(fault, Nonsense) else str(fault))
            if request.blocks and isinstance(fault, httpx.ReadTimeout | TimeoutError):
                seconds = f"{self._settings.reply_timeout:g} seconds (reply_timeout)"
                return await self._give_up(request, f"It did not answer in time: a blocking call may take {seconds}.")
            raise
        if not answered:
            return await self._give_up(request, f"{self.agent.endpoint} closed its stream without a word.")
        if request.blocks and "task" in each.events[-1]:
            mirror.ask_again()
        return True

    async def _exchange_beside(self, request: OutgoingRequest) -> None:
        """Its events are taken only if no other stream brings them."""
        mirror = self.mirror
        if is_source := request.stream and not self._open_streams:
            await self._look()
        async with (
            self._as_the_source() if is_source else nullcontext(),
            aclosing(self.agent.send(request.params, stream=request.stream)) as replies,
        ):
            async for each in replies:
                if mirror.state.forwarded < request.seq:
                    mirror.arrived(request.seq, request.params["message"], each.extensions)
                    if not is_source and "message" in each.events[0]:
                        mirror.add_event(each.events[0], request.seq)
                    elif not is_source and request.stream and "task" in each.events[0]:
                        mirror.add_reply(each.events[0]["task"], request.seq)
                    self._changed.set()
                if is_source:
                    await self._take_in(each, request)

    @asynccontextmanager
    async def _as_the_source(self) -> AsyncIterator[None]:
        """Meanwhile a stream brings every event, so that nothing else may."""
        self._open_streams += 1
        try:
            yield
        finally:
            self._open_streams -= 1

    async def _give_up(self, request: OutgoingRequest, reason: str) -> bool:
        """The agent has the message, so it is not sent again. Its task may still be found."""
        self.mirror.state.unsure = True
        with suppress(*_FAULTS):
            if await self._was_received(request):
                return False
        raise DeliveryError("final", reason, unsure=True)

    async def _take_refusal(self, request: OutgoingRequest, refusal: Refusal) -> None:
        mirror, message = self.mirror, request.params["message"]
        is_first = mirror.state.task_id is None
        about_context = "context" in refusal.message.lower() or not self._relayed
        invalid = refusal.code == JSON_RPC_ERROR_CODE_MAP[InvalidParamsError]
        if is_first and request.offers_context and invalid and about_context and message.pop("contextId", None):
            try:  # An agent may refuse a context id that it did not make (A2A 3.4.1).
                await self._exchange(request)
            except Refusal as again:
                await self._take_refusal(request, again)
            return
        began, repeats = mirror.state.forwarded >= request.seq and not is_first, mirror.state.unsure
        mirror.arrived(request.seq, None if is_first else message, [])
        task = None
        if mirror.state.task_id:
            with suppress(*_FAULTS):
                task = await self.agent.get(mirror.state.task_id)
        moved_on = bool(task and task["status"]["state"] not in INTERRUPTED)
        if not (repeats and moved_on):  # Else the answer was refused because an earlier attempt had arrived.
            mirror.refused(refusal, request.seq, self._name, fails=task is None or (began and _is_active(task)))
        if task:
            mirror.add_snapshot(task)
            mirror.ask_again()

    async def _take_in(self, replies: Replies, request: OutgoingRequest | None) -> None:
        mirror, about = self.mirror, request.seq if request else 0
        whole = request and not request.stream and "historyLength" not in request.params.get("configuration", {})
        last = replies.events[-1].get("statusUpdate") or replies.events[-1].get("task") or {}
        task_id = mirror.state.task_id or last.get("taskId") or last.get("id")
        stored = None
        if self._relayed and task_id and last and not whole and not _is_active(last):
            with suppress(*_FAULTS):  # So that GetTask gives what the agent's own would.
                stored = await self.agent.get(task_id)
        async with self._cancelling:  # The reply to a cancel must be stored no later than the end.
            for event in replies.events:
                mirror.add_event(event, about)
        if stored:
            mirror.add_stored_form(stored)
        mirror.size += replies.size
        self._changed.set()
        if mirror.size > _LARGEST_GROUP:
            self.drained.clear()
            await self.drained.wait()

    async def _listen(self) -> None:
        """Take in the task's events, if the stream begins with the task and so says where it picks up."""
        assert self.mirror.state.task_id
        with suppress(*_FAULTS):
            async with self._as_the_source(), aclosing(self.agent.subscribe(self.mirror.state.task_id)) as replies:
                first = await asyncio.wait_for(anext(replies, None), self._settings.outbound_timeout)
                if not first or "task" not in first.events[0]:
                    return
                self.mirror.add_snapshot(first.events.pop(0)["task"])
                self._changed.set()
                if first.events:
                    await self._take_in(first, None)
                while not self.mirror.waiting and (each := await anext(replies, None)):
                    await self._take_in(each, None)

    async def _prompt_looks(self) -> None:
        assert self.mirror.state.task_id
        with suppress(*_FAULTS):
            async with aclosing(self.agent.subscribe(self.mirror.state.task_id)) as replies:
                async for _ in replies:
                    self._look_now.set()

    async def _look(self) -> bool:
        """Read the whole task, and return whether it had news."""
        mirror = self.mirror
        assert mirror.state.task_id
        try:
            task = await self.agent.get(mirror.state.task_id)
        except (httpx.HTTPError, DeliveryError, Refusal) as fault:
            is_gone = isinstance(fault, OutboundRefused) or (isinstance(fault, Refusal) and fault.forgets_task)
            if mirror.waiting and not is_gone:  # Nothing is due from it just now.
                return False
            raise
        async with self._cancelling:
            news = not self._open_streams and mirror.add_snapshot(task)
        if news and mirror.waiting:
            mirror.close(mirror.state.forwarded)
        if self._now() > self._ask_again_at:
            mirror.ask_again()
        if mirror.has_news:
            self._changed.set()
        return news


def _is_active(holder: Json) -> bool:
    return holder["status"]["state"] in ACTIVE
