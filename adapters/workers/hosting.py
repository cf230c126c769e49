"""Runs a worker as a process of its own, on the embedded store or a remote gateway."""

import asyncio
import signal
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from handoff.adapters.backend import Backend, open_backend
from handoff.adapters.workers.link import Link
from handoff.adapters.workers.worker import Worker
from handoff.gateway.operation import Operation, Replied
from handoff.gateway.settings import Settings


async def host(settings: Settings, make_worker: Callable[[Link], Worker], *, until_idle: bool) -> None:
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
