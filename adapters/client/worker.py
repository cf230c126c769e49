"""Runs a function on each handoff that comes for an agent, also as a process of its own."""

import asyncio
import inspect
import signal
import threading
import time
import traceback
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from handoff.adapters.client.batches import BatchingLink, Places
from handoff.adapters.client.job import WAIT_SECONDS, GatewayConnection, Job, logger
from handoff.adapters.local.backend import Backend, open_backend
from handoff.gateway.actions.api import Claimed
from handoff.gateway.base.errors import HandoffError, InvalidInput, Misconfigured
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.base.settings import Settings

_GRACE_SECONDS = 5
_QUICK_SECONDS = 0.2
"""A job that ends sooner never renews its lease. A longer one hears of a cancel from then on."""
_STRAGGLER_SECONDS = 0.05
_LONGEST_ERROR = 100_000


class Unfit(Misconfigured):
    """The worker can do no job at all, so it stops instead of failing each."""


class Worker:
    """Runs a function on each handoff for an agent. What the function returns is the result, what it yields is
    streamed, and what it raises fails the handoff.

    `run` blocks; `with Worker(...)` works in the background. `claim` gives more arguments for each claim, such as
    `agent`, `unaddressed`, `budget` and `lease_seconds`.
    """

    def __init__(
        self, client: GatewayConnection, function: Callable[[Job], Any], *, concurrency: int = 1, **claim: Any
    ) -> None:
        if concurrency < 1:
            raise InvalidInput("concurrency: give 1 or more.", field="concurrency")
        self._function, self._concurrency = function, concurrency
        self._stopping = threading.Event()
        self._changed = threading.Condition()
        self._jobs: set[Job] = set()
        self._returned: set[str] = set()
        """The leases of the jobs whose function has returned."""
        self._error: Exception | None = None
        terms = {name: value for name, value in claim.items() if name != "wait"}
        self._link = BatchingLink(client, Places(terms, self._stopping, self._freed_by, self._fill))

    def run(self, *, until_idle: bool = False) -> None:
        """Works until `stop` or Ctrl-C, and then puts unfinished work back. A claim that is refused raises."""
        with suppress(KeyboardInterrupt):
            try:
                _start(self._take_work, until_idle)
                self._stopping.wait()
            finally:
                self._wind_down()

    def stop(self) -> None:
        """Makes `run` return. Any thread may call it."""
        self._stopping.set()

    def __enter__(self) -> Self:
        _start(self._take_work, False)
        return self

    def __exit__(self, *error: object) -> None:
        self._wind_down()

    def _take_work(self, until_idle: bool) -> None:
        try:
            while not self._stopping.is_set():
                busy = len(self._jobs)
                took = self._link.claim(self._concurrency - busy, 0 if until_idle else WAIT_SECONDS)
                self._fill(took)
                if until_idle and not took and not busy:
                    return
                self._wait_for_fewer_than(busy if until_idle and not took else self._concurrency)
                with self._changed:  # Places that are about to be free are filled by the same claim.
                    self._changed.wait_for(lambda: not any(job.is_ending for job in self._jobs), _STRAGGLER_SECONDS)
        except Exception as error:
            if not self._stopping.is_set():
                self._error = error
        finally:
            self.stop()

    def _wait_for_fewer_than(self, count: int, seconds: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: len(self._jobs) < count, seconds)

    def _freed_by(self, leases: list[str]) -> int:
        """With a place free already, a claim is waiting. A worker with one place has nothing to batch."""
        with self._changed:
            is_full = len(self._jobs) >= self._concurrency > 1
            return len(self._returned.intersection(leases)) if is_full and not self._stopping.is_set() else 0

    def _fill(self, claims: list[Claimed]) -> None:
        try:
            jobs = [Job(self._link, claimed) for claimed in claims]
            with self._changed:
                if jobs and not self._stopping.is_set():
                    self._jobs.update(jobs)
                    for job in jobs:
                        _start(self._work, job)
                    _start(_hold_those_that_last, jobs)
                    return
            for job in jobs:
                job.release()
        except Exception as error:
            if not self._stopping.is_set():
                self._error = error
            self.stop()

    def _work(self, job: Job) -> None:
        code, began = job.handoff.code, time.monotonic()
        logger.info("%s accepted", code)
        _join_trace(job)
        try:
            result = _outcome_of(self._function, job)
            if not job.stopped.is_set():
                self._returned.add(job.lease)
                job.complete(result)
        except Unfit as error:
            self._error = error
            self.stop()
        except BaseException as error:  # Also SystemExit, which would end only this thread.
            if not job.stopped.is_set():
                # The sender gets the message. The log does not, as it may quote the packet.
                frames = "".join(traceback.format_tb(error.__traceback__))
                logger.warning("%s raised %s in:\n%s", code, type(error).__name__, frames)
                reason = f"{type(error).__name__}: {error}"[:_LONGEST_ERROR]
                with suppress(HandoffError):
                    job.fail(reason.replace("\0", "").encode(errors="replace").decode())
        finally:
            try:
                # Without an outcome or a stop, the lease is left to lapse: lapses are counted, so it cannot loop.
                if self._stopping.is_set():
                    job.release()
            finally:
                job.stopped.set()
                ending = "put back" if job.outcome == "open" else job.outcome or "cancelled or lost"
                logger.info("%s %s after %.1f s", code, ending, time.monotonic() - began)
                with self._changed:
                    self._jobs.discard(job)
                    self._returned.discard(job.lease)
                    self._changed.notify_all()

    def _wind_down(self) -> None:
        with self._changed:
            self.stop()
            for job in self._jobs:
                job.stopped.set()
        self._wait_for_fewer_than(1, _GRACE_SECONDS)
        for job in self._jobs.copy():
            job.release()
        if self._error:
            raise self._error


def _hold_those_that_last(jobs: list[Job]) -> None:
    """A job whose outcome is on its way has no use for news of a cancel, so it is left until its lease needs it."""
    began = time.monotonic()
    while jobs:
        jobs[0].stopped.wait(_QUICK_SECONDS / 4)
        age, running = time.monotonic() - began, [job for job in jobs if not job.stopped.is_set()]
        jobs = [job for job in running if age < (job.renew_every if job.is_ending else _QUICK_SECONDS)]
        for job in set(running) - set(jobs):
            _start(job.hold)


def _join_trace(job: Job) -> None:
    """For the rest of the job's own thread, so the spans that the function makes fall under the time it was held."""
    if job.trace_context:
        from opentelemetry.context import attach
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        attach(TraceContextTextMapPropagator().extract(job.trace_context))


def _outcome_of(function: Callable[[Job], Any], job: Job) -> Any:
    made = function(job)
    if inspect.iscoroutine(made):
        return asyncio.run(made)
    if isinstance(made, AsyncIterator):
        made = _pieces_of(made)
    if isinstance(made, Iterator):
        job.stream(made)
        return None
    return made


def _pieces_of(source: AsyncIterator[str]) -> Iterator[str]:
    async def following() -> str | None:
        return await anext(source, None)

    with asyncio.Runner() as runner:
        while (piece := runner.run(following())) is not None:
            yield piece


def _start(function: Callable[..., None], *arguments: Any) -> None:
    """As a daemon, so that neither a waiting call nor a function that ignores `stopped` keeps the process alive."""
    threading.Thread(target=function, args=arguments, daemon=True).start()


async def host(settings: Settings, make_worker: Callable[[GatewayConnection], Worker], *, until_idle: bool) -> None:
    async with open_backend(settings, "cli") as backend:
        link = _BackendLink(backend)
        worker = make_worker(link)
        for name in ("SIGINT", "SIGTERM", "SIGHUP"):
            with suppress(NotImplementedError, AttributeError):  # On Windows, Ctrl-C cancels this task instead.
                if signal.getsignal(number := getattr(signal, name)) != signal.SIG_IGN:  # As under nohup.
                    asyncio.get_running_loop().add_signal_handler(number, worker.stop)
        running = asyncio.create_task(asyncio.to_thread(worker.run, until_idle=until_idle))
        try:
            await asyncio.wait([running])
        finally:
            worker.stop()
            try:
                await running
            finally:
                await link.abandon_waits()


class _BackendLink:
    """The worker's threads call the backend on its event loop."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._loop = backend, asyncio.get_running_loop()
        self._calls: set[asyncio.Task[Any]] = set()

    def call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied:
        return asyncio.run_coroutine_threadsafe(self._call(operation, arguments), self._loop).result()

    async def abandon_waits(self) -> None:
        for call in self._calls:
            call.cancel()
        await asyncio.gather(*self._calls, return_exceptions=True)

    async def _call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied:
        given = {name: value for name, value in arguments.items() if value is not None}
        call = asyncio.create_task(self._backend.call(operation, given))
        self._calls.add(call)
        call.add_done_callback(self._calls.discard)
        return await call
