"""`handoff serve --workers N`: processes that share one socket, and a parent that keeps them running."""

import asyncio
import multiprocessing
import signal
import socket
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from handoff.adapters.server import serving
from handoff.adapters.server.logs import announce, logger, start_logging
from handoff.adapters.server.prometheus import shared_by_workers
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError, Misconfigured
from handoff.gateway.base.settings import Settings

_RESTART_SECONDS = 1

_processes = multiprocessing.get_context("spawn")  # A fork would share the parent's database and library state.


def supervise(settings: Settings) -> None:
    """Keep the workers running until SIGINT or SIGTERM."""
    start_logging(settings)
    with serving.listen(settings) as listener, shared_by_workers():
        access = asyncio.run(_prepare(settings))
        workers = _Workers(settings, listener)
        for number in serving.STOP_SIGNALS:
            signal.signal(number, workers.ask_to_stop)
        try:
            if workers.start():
                announce(settings, serving.url_of(listener), access)
                workers.keep_running()
        finally:
            listener.close()  # Or new connections would queue up here while the workers stop.
            workers.stop()


async def _prepare(settings: Settings) -> str:
    """The key is checked, the schema migrated and the owner's token made once, before any worker exists."""
    async with Gateway(settings) as gateway:
        return await serving.ensure_owner_token(gateway)


class _Workers:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._settings, self._listener = settings, listener
        self._running: dict[int, BaseProcess] = {}
        self._stopping, self._stop_switch = _processes.Pipe(duplex=False)

    def ask_to_stop(self, *signalled: object) -> None:
        self._stop_switch.close()

    def start(self) -> bool:
        """False if asked to stop meanwhile. A worker that cannot start stops them all."""
        for report in [self._spawn(number) for number in range(self._settings.workers)]:
            if self._stopping in _wait([report, self._stopping]):
                return False
            try:
                refusal = report.recv()
            except EOFError:
                refusal = "A worker ended while it was starting. The log above says why."
            if refusal:
                raise Misconfigured(refusal)
        return True

    def keep_running(self) -> None:
        while True:
            if self._stopping not in _wait([self._stopping, *(worker.sentinel for worker in self._running.values())]):
                time.sleep(_RESTART_SECONDS)
            if self._stop_switch.closed:
                return
            for number, worker in self._running.items():
                if not worker.is_alive():
                    logger.warning("Worker %s ended with status %s. Starting another.", worker.pid, worker.exitcode)
                    self._spawn(number).close()

    def stop(self) -> None:
        self.ask_to_stop()  # Not `terminate`, which on Windows would cut requests off.
        deadline = time.monotonic() + serving.LONGEST_STOP_SECONDS + 1
        for worker in self._running.values():
            worker.join(max(0, deadline - time.monotonic()))
            worker.kill()

    def _spawn(self, number: int) -> Connection:
        report, reporting = _processes.Pipe(duplex=False)
        shared = serving.Inheritance(self._listener, self._stopping, serves_grpc=number == 0)
        with reporting:
            worker = _processes.Process(target=_work, args=(self._settings, shared, reporting))
            worker.start()
        self._running[number] = worker
        return report


def _wait(events: list[Connection | int]) -> list[object]:
    """In short turns, since on Windows a signal either ends a wait with an error or is not handled until it ends."""
    while True:
        with suppress(InterruptedError):
            if ready := wait(events, _RESTART_SECONDS):
                return list(ready)


def _work(settings: Settings, shared: serving.Inheritance, reporting: Connection) -> None:
    def report(refusal: str | None) -> None:
        with suppress(OSError), reporting:
            reporting.send(refusal)

    try:
        serving.run(settings, lambda server: report(None), shared)
    except HandoffError as refusal:
        logger.error("A worker cannot start: %s", refusal.message)
        report(refusal.message)
        sys.exit(1)
