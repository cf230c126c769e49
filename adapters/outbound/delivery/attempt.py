"""One attempt at one delivery: send, store what comes back in groups, and pass on follow-ups and cancels.

Tasks that talk to the agent fill the mirror. One loop commits whatever is in it, so a commit takes all that arrived
during the one before.
"""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import httpx

from handoff.adapters.a2a.params import Json
from handoff.adapters.outbound.delivery import cards, requests
from handoff.adapters.outbound.delivery.client import AgentClient
from handoff.adapters.outbound.delivery.credentials import Credentials
from handoff.adapters.outbound.delivery.errors import DeliveryError, Refusal, explain
from handoff.adapters.outbound.delivery.exchanges import Exchanges
from handoff.adapters.outbound.delivery.mirror import Mirror
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import Caller
from handoff.gateway.base.errors import HandoffError, InvalidInput, Unavailable
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.delivery import api as delivery
from handoff.gateway.delivery.api import DeliveryLease, NextStep, Opened
from handoff.gateway.telemetry.context import note_door, plain_id

logger = logging.getLogger(__name__)

_LONGEST_WAIT = 3600
_WATCH_AFTER_SECONDS = 1
_PAUSE_SECONDS = 0.5
"""After this long, what the agent last said at work is taken for a whole remark."""
_STORE_RETRIES = 120


class Attempt:
    def __init__(self, gateway: Gateway, http: httpx.AsyncClient, caller: Caller, lease: DeliveryLease) -> None:
        self._gateway, self._http, self._caller, self._lease = gateway, http, caller, lease
        self._settings = gateway.settings
        self._endpoint = "It"
        self._changed = asyncio.Event()
        self._has_task = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._main: asyncio.Task[None] | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._started = 0

    async def run(self) -> None:
        try:
            self._spawn(self._keep_renewing())
            await self._deliver()
        except HandoffError:
            raise
        except asyncio.CancelledError:
            with suppress(HandoffError):
                await self._call(delivery.RELEASE)
            raise
        except Exception as error:
            await self._fail(explain(error, self._endpoint))
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _deliver(self) -> None:
        opened = await self._call(delivery.OPEN)
        while opened.step == "wait" and opened.state.asked_to_sign_in:
            await self._call(delivery.NEXT_STEP, wait=_LONGEST_WAIT)
            opened = await self._call(delivery.OPEN)
        step: NextStep = opened
        if step.step == "done":
            return
        if step.step == "cancel" and not (step.state.task_id or step.state.unsure):
            await self._call(delivery.FINISH)
            return
        card = opened.card
        if not card:
            card = await self._read_card()
            step = await self._call(delivery.NEXT_STEP)  # It may have been cancelled meanwhile.
        credentials = Credentials(self._gateway, self._lease.remote, opened.caller, self._call)
        agent = AgentClient(self._http, credentials, card, self._settings)
        mirror = Mirror(self._lease.handoff_id, opened, self._settings)
        exchanges = Exchanges(agent, mirror, self._lease.remote.name, self._settings, self._changed, opened.relayed)
        self._endpoint = agent.endpoint
        while step.step != "done":
            agent.trace_headers = step.trace_context
            if step.state.task_id:
                self._has_task.set()
            if step.step == "cancel":
                if await self._call_off(exchanges):
                    await self._call(delivery.FINISH)
                    return
            elif step.outgoing and not mirror.ended:
                credentials.look_again()
                self._start(step, opened, exchanges)
            elif not self._main:
                self._main = self._spawn(exchanges.follow())
            step = await self._next(step, exchanges)

    async def _read_card(self) -> Json:
        try:
            card: Json = (await cards.read_as_gateway(self._gateway, self._lease.remote))["full_card"]
        except httpx.HTTPError as error:
            failure = explain(error)
            failure.unsure = False  # None of the work has been sent.
            raise failure from None
        return card

    def _start(self, step: NextStep, opened: Opened, exchanges: Exchanges) -> None:
        assert step.outgoing
        mirror, self._started = exchanges.mirror, step.outgoing.seq
        request = requests.prepare(step.outgoing, opened, mirror, exchanges.agent, step.trace_context)
        if "message" not in request.params:
            self._spawn(exchanges.cancel(request))
        elif self._main and not exchanges.is_asking:
            self._spawn(exchanges.send_beside(request))
        else:
            if self._main:
                self._main.cancel()
            self._main = self._spawn(exchanges.send(request))
        if self._watcher:
            self._watcher.cancel()
            self._watcher = None

    async def _next(self, step: NextStep, exchanges: Exchanges) -> NextStep:
        """Wait for news from the agent or a change to the handoff, commit the news, and return what to do then."""
        mirror, paused = exchanges.mirror, False
        if not self._watcher and step.step != "cancel":
            self._watcher = self._spawn(self._watch())
        if not (mirror.has_news or any(task.done() for task in self._tasks)):
            self._changed.clear()
            try:
                async with asyncio.timeout(_PAUSE_SECONDS if mirror.summary.has_remarks else None):
                    await self._changed.wait()
            except TimeoutError:
                paused = True
        if mirror.has_news or paused:
            return await self._record(exchanges, paused)
        for task in [task for task in self._tasks if task.done()]:
            self._tasks.remove(task)
            if task is self._watcher:
                self._watcher = None
            if not task.cancelled():
                task.result()
        return await self._call(delivery.NEXT_STEP, started=self._started)

    async def _record(self, exchanges: Exchanges, paused: bool) -> NextStep:
        mirror = exchanges.mirror
        await exchanges.wait_for_status()
        update = mirror.take(paused=paused) | {"started": self._started}
        exchanges.drained.set()
        if message_id := update["message_id"]:
            note_door(None, **{"a2a.task.id": plain_id(mirror.state.task_id), "a2a.message.id": plain_id(message_id)})
        try:
            return await self._persist(update)
        except InvalidInput as refusal:
            await self._persist(
                {"state": update["state"], "started": self._started}
            )  # So that the task can be called off.
            raise DeliveryError(
                "final", f"What it sent cannot be stored: {refusal.message}", blames_agent=False
            ) from None

    async def _persist(self, update: Json) -> NextStep:
        """The agent will not say it again, so sit out a restart of the database."""
        for _ in range(_STORE_RETRIES):
            with suppress(Unavailable):
                return await self._call(delivery.RECORD, **update)
            await asyncio.sleep(_PAUSE_SECONDS)
        return await self._call(delivery.RECORD, **update)

    async def _call_off(self, exchanges: Exchanges) -> bool:
        """Cancel the remote task. Returns False if the agent may have one, but has yet to name it."""
        sending = self._main is not None and not self._main.done()
        if task_id := exchanges.mirror.state.task_id or await exchanges.find_task():
            with suppress(Refusal):
                await exchanges.agent.cancel(task_id, {})
        return bool(task_id) or not sending

    async def _watch(self) -> None:
        """Return when there is something to send or to call off."""
        with suppress(TimeoutError):  # A quick blocking call is over before anyone has seen its task.
            async with asyncio.timeout(_WATCH_AFTER_SECONDS):
                await self._has_task.wait()
        while True:
            try:
                step = await self._call(delivery.NEXT_STEP, started=self._started, wait=_LONGEST_WAIT)
                if step.step not in ("follow", "wait"):
                    return
            except Unavailable:
                await asyncio.sleep(_PAUSE_SECONDS)

    async def _keep_renewing(self) -> None:
        while True:
            await asyncio.sleep(self._settings.worker_lease / 3)
            with suppress(Unavailable):
                await self._call(delivery.RENEW)

    async def _fail(self, error: DeliveryError) -> None:
        logger.warning("Delivery of %s to %s failed. %s", self._lease.handoff_id, self._caller.agent, error.reason)
        about = {"unsure": error.unsure, "blames_agent": error.blames_agent, "is_up": error.is_up}
        await self._call(delivery.RECORD_FAILURE, kind=error.kind, reason=error.reason, detail=error.detail, **about)

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._changed.set())
        self._tasks.add(task)
        return task

    async def _call(self, operation: Operation[Any, Replied], **arguments: Any) -> Replied:
        under = {"handoff_id": self._lease.handoff_id, "lease": self._lease.lease}
        return await self._gateway.call(operation, self._caller, under | arguments)
