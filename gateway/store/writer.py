"""One writer thread with group commit: it takes whatever is queued and pays for one sync to disk."""

import asyncio
import logging
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, NamedTuple

from handoff.gateway.base.errors import HandoffError, Unavailable
from handoff.gateway.store.connections import refuse_if_late
from handoff.gateway.store.log import Batch

logger = logging.getLogger(__name__)

_LARGEST_BATCH = 64
_NOTE_DELAY_SECONDS = 0.5
_MOST_NOTES = 100_000
_LONGEST_PAUSE_SECONDS = 0.02


class _Job(NamedTuple):
    work: Callable[[Batch], Any]
    prepared: object
    outcome: asyncio.Future[Any]
    asked_at: float


class Writer:
    def __init__(self, begin: Callable[[], AbstractContextManager[Batch]], *, embedded: bool) -> None:
        self._embedded = embedded
        self._begin = begin
        self._jobs: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._notes: deque[dict[str, Any]] = deque(maxlen=_MOST_NOTES)
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="handoff-writer", daemon=True)
        self._thread.start()

    def submit(self, work: Callable[[Batch], Any], prepared: object = None) -> asyncio.Future[Any]:
        """The future ends after the commit. `work` may run twice, so it must change nothing but the batch."""
        if self._closed:
            raise Unavailable("The gateway is shutting down. Try again.")
        job = _Job(work, prepared, asyncio.get_running_loop().create_future(), time.monotonic())
        self._jobs.put(job)
        return job.outcome

    def note(self, event: dict[str, Any]) -> None:
        """Log a read or a refusal with the next batch, so that reading never waits for the disk."""
        self._notes.append(event)

    def close(self) -> None:
        self._closed = True
        self._jobs.put(None)
        self._thread.join()

    def _run(self) -> None:
        stopping = False
        while not stopping:
            try:
                taken = [self._jobs.get(timeout=_NOTE_DELAY_SECONDS)]
            except queue.Empty:
                taken = []
            while len(taken) < _LARGEST_BATCH and not self._jobs.empty():
                taken.append(self._jobs.get())
            stopping = None in taken
            jobs = [job for job in taken if job and not job.outcome.cancelled() and self._is_in_time(job)]
            if jobs or self._notes:
                self._commit(jobs, [self._notes.popleft() for _ in range(len(self._notes))])

    def _is_in_time(self, job: _Job) -> bool:
        try:
            if not self._embedded:
                refuse_if_late(job.asked_at)
        except Unavailable as refusal:
            _report([job], [refusal])
            return False
        return True

    def _commit(self, jobs: list[_Job], notes: list[dict[str, Any]]) -> None:
        """Run the jobs in one transaction. Savepoints would cost every job more than what happens here when one fails.

        A job that is refused after it has written is dropped, and the batch is run again. After a fault, which may be
        that of an earlier job's change that was held back, each job is run by itself.
        """
        while True:
            outcomes: list[Any] = []
            running = None
            try:
                with self._begin() as batch, self._loop_paused(jobs):
                    batch.prepared = [job.prepared for job in jobs if job.prepared]
                    for event in notes:
                        batch.append(**event)
                    for running in jobs:
                        outcomes.append(_attempt(running, batch))
                    running = None
            except Unavailable as outage:
                self._notes.extendleft(reversed(notes))
                outcomes = [outage] * len(jobs)
            except Exception as error:
                if running and isinstance(error, HandoffError):
                    _report([running], [error])
                    jobs.remove(running)
                    continue
                if len(jobs) + bool(notes) > 1:
                    self._commit([], notes)
                    for job in jobs:
                        self._commit([job], [])
                    return
                logger.error("A write batch failed with %s", type(error).__name__)
                outcomes = [error] * len(jobs)
            break
        if jobs:
            _report(jobs, outcomes)

    @contextmanager
    def _loop_paused(self, jobs: list[_Job]) -> Iterator[None]:
        """SQLite's driver lets go of the GIL for every statement, and winning it back from a busy event loop costs
        more than the statement. So the loop stands aside for the handlers, and works on during the commit."""
        turn = threading.Lock()
        with turn:
            if self._embedded and len(jobs) > 1:
                with suppress(RuntimeError):
                    jobs[0].outcome.get_loop().call_soon_threadsafe(turn.acquire, True, _LONGEST_PAUSE_SECONDS)
            yield


def _attempt(job: _Job, batch: Batch) -> Any:
    written = batch.changes_made
    try:
        return job.work(batch)
    except HandoffError as refusal:
        if batch.changes_made != written:
            raise
        return refusal


def _report(jobs: list[_Job], outcomes: list[Any]) -> None:
    """Wakes the event loop once for the whole batch."""

    def settle() -> None:
        for job, outcome in zip(jobs, outcomes, strict=True):
            if not job.outcome.cancelled():
                (job.outcome.set_exception if isinstance(outcome, Exception) else job.outcome.set_result)(outcome)

    with suppress(RuntimeError):  # The loop has closed, so nobody waits.
        jobs[0].outcome.get_loop().call_soon_threadsafe(settle)
