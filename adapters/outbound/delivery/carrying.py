"""One turn at one delivery: send, mirror what comes back, and pass on answers and cancels."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

import httpx
from a2a.client import Client
from a2a.client.errors import A2AClientError
from a2a.types import CancelTaskRequest, GetTaskRequest, StreamResponse, SubscribeToTaskRequest, Task
from a2a.utils.errors import A2AError, InvalidParamsError, TaskNotCancelableError, TaskNotFoundError

from handoff.adapters.outbound.delivery import cards, mirroring
from handoff.adapters.outbound.delivery.setbacks import Trouble, explain, without_credential
from handoff.adapters.outbound.http import http_client
from handoff.gateway.access.caller import Caller
from handoff.gateway.agents import operations as ops
from handoff.gateway.agents.courier_models import Errand, Turn
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import HandoffError, InvalidInput
from handoff.gateway.operation import Operation, Replied
from handoff.gateway.telemetry import note_door
from handoff.gateway.tracing.ids import plain_id

_LONGEST_WAIT = 3600
_LONGEST_IDLE_DELAY = 300
_POLL_DELAYS = (0.25, 10)
"""The first and the longest pause between two looks at a remote task, in units of `retry_delay`."""


class Delivery:
    def __init__(self, gateway: Gateway, caller: Caller, turn: Turn) -> None:
        self._gateway, self._caller, self._turn = gateway, caller, turn
        self._settings = gateway.settings
        self._streams = False
        self._moved_on_at = asyncio.get_running_loop().time()

    async def carry(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                renewing = tasks.create_task(self._keep_renewing())
                await self._attempt()
                renewing.cancel()
        except asyncio.CancelledError:
            with suppress(HandoffError):
                await self._call(ops.END_TURN)
            raise

    async def _call(self, operation: Operation[Any, Replied], **arguments: Any) -> Replied:
        turn = {"handoff_id": self._turn.handoff_id, "turn": self._turn.turn}
        return await self._gateway.call(operation, self._caller, turn | arguments)

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._settings.worker_lease / 3)
            await self._call(ops.RENEW)

    async def _attempt(self) -> None:
        try:
            await self._run_errands()
        except HandoffError:
            raise
        except Exception as error:
            trouble = explain(error, self._turn.remote)
            await self._call(ops.SET_BACK, kind=trouble.kind, reason=trouble.reason, detail=trouble.detail)

    async def _run_errands(self) -> None:
        errand, client = await self._call(ops.LOOK), None
        settings, remote = self._settings, self._turn.remote
        patience = httpx.Timeout(settings.outbound_timeout, read=settings.reply_timeout)
        async with http_client(settings, headers=remote.headers, timeout=patience) as http:
            while errand.step != "done":
                http.headers.update(errand.trace_context)
                if errand.step == "cancel" and not errand.place.task_id:
                    await self._call(ops.SETTLE)
                    return
                if client is None:
                    async with http_client(settings, headers=remote.headers) as brisk:
                        card = await cards.fetch(brisk, remote.card_url, settings)
                    client, self._streams = cards.connect(http, card), card.capabilities.streaming
                    errand = await self._call(ops.LOOK)  # It may have been cancelled meanwhile.
                elif errand.step == "wait":
                    errand = await self._await_answer(client)
                elif errand.step == "cancel":
                    with suppress(TaskNotFoundError, TaskNotCancelableError):
                        async with asyncio.timeout(settings.outbound_timeout):
                            await client.cancel_task(CancelTaskRequest(id=errand.place.task_id))
                    await self._call(ops.SETTLE)
                    return
                else:
                    errand = await self._exchange(client, errand)

    async def _await_answer(self, client: Client) -> Errand:
        """The task may also end by itself, as when it is authorized some other way."""
        pause = self._settings.retry_delay
        while (errand := await self._call(ops.LOOK, wait=min(pause, _LONGEST_WAIT))).step == "wait":
            pause = min(2 * pause, _LONGEST_IDLE_DELAY * self._settings.retry_delay)
            with suppress(A2AClientError, TimeoutError):
                task = await self._get(client, errand.place.task_id)
                if (
                    not mirroring.is_asking(task)
                    and (errand := await self._mirror(StreamResponse(task=task), errand)).step != "wait"
                ):
                    break
        return errand

    async def _get(self, client: Client, task_id: str | None) -> Task:
        async with asyncio.timeout(self._settings.outbound_timeout):
            return await client.get_task(GetTaskRequest(id=task_id, history_length=1))

    async def _exchange(self, client: Client, errand: Errand) -> Errand:
        """Mirrors the remote task until there is something else to do."""
        async with aclosing(self._events(client, errand)) as events:
            # Nothing interrupts the first event: without the task's id, a cancel could not follow.
            async with asyncio.timeout(self._settings.reply_timeout):
                first = await anext(events)
            errand.place.forwarded = max(errand.place.forwarded, errand.forwards)
            errand = await self._mirror(first, errand)
            if errand.step != "follow":
                return errand
            change = asyncio.create_task(self._next_change())
            event = asyncio.ensure_future(anext(events))
            try:
                while True:
                    await asyncio.wait((change, event), return_when=asyncio.FIRST_COMPLETED)
                    if change.done():
                        change.result()
                        return await self._call(ops.LOOK)
                    errand = await self._mirror(event.result(), errand)
                    if errand.step != "follow":
                        return errand
                    event = asyncio.ensure_future(anext(events))
            finally:
                change.cancel()
                event.cancel()
                await asyncio.gather(change, event, return_exceptions=True)

    async def _next_change(self) -> None:
        while (await self._call(ops.LOOK, wait=_LONGEST_WAIT)).step == "follow":
            pass

    async def _mirror(self, event: StreamResponse, errand: Errand) -> Errand:
        place = errand.place.model_copy(deep=True)
        now = asyncio.get_running_loop().time()
        if errand.step != "follow" or not mirroring.is_asking(event.task):
            self._moved_on_at = now
        elif now - self._moved_on_at > self._settings.outbound_timeout:
            place.status = place.said = None  # It still asks, long after the answer: that is a new question.
        news = without_credential(mirroring.news(event, place), self._turn.remote)
        note_door(None, **{"a2a.task.id": plain_id(place.task_id), "a2a.message.id": place.message_id})
        try:
            return await self._call(ops.RECORD, place=place.model_dump(), **news)
        except InvalidInput as refusal:
            if place.task_id != errand.place.task_id:  # So that the task can be called off.
                await self._call(ops.RECORD, place=errand.place.model_dump() | {"task_id": place.task_id})
            raise Trouble("final", f"What it sent cannot be stored: {refusal.message}") from None

    async def _events(self, client: Client, errand: Errand) -> AsyncGenerator[StreamResponse]:
        """Never ends. A broken stream proves nothing, so only a failed send or get is an error."""
        task_id = errand.place.task_id
        if errand.step == "send":
            sent = False
            try:
                async with aclosing(_send(client, errand)) as replies:
                    async for event in replies:
                        sent, task_id = True, task_id or _task_of(event)
                        yield event
            except Exception as error:
                # A refused answer may be a repeat of one whose reply was lost.
                if not sent and task_id and isinstance(error, A2AError) and not isinstance(error, A2AClientError):
                    sent = not mirroring.is_asking(await self._get(client, task_id))
                if not sent:
                    raise
            if not sent:
                raise Trouble("faulty", "It closed its stream without a word.")
        pause, longest = (self._settings.retry_delay * factor for factor in _POLL_DELAYS)
        while True:
            task = await self._get(client, task_id)
            yield StreamResponse(task=task)
            if self._streams and not mirroring.is_asking(task):
                with suppress(Exception):
                    stream: Any = client.subscribe(SubscribeToTaskRequest(id=task_id))
                    async with aclosing(stream):
                        async for event in stream:
                            yield event
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, longest)


async def _send(client: Client, errand: Errand) -> AsyncGenerator[StreamResponse]:
    """An agent may refuse a context id that it did not make (A2A 3.4.1)."""
    request, answered = mirroring.request(errand), False
    while True:
        replies: Any = client.send_message(request)
        try:
            async with aclosing(replies):
                async for event in replies:
                    answered = True
                    yield event
            return
        except InvalidParamsError:
            if answered or request.message.task_id or not request.message.context_id:
                raise
            request.message.ClearField("context_id")


def _task_of(event: StreamResponse) -> str:
    return event.task.id or event.status_update.task_id or event.artifact_update.task_id
