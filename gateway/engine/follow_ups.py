"""Background work that a write calls for, such as indexing. Every process does its own, at the latest as it closes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import NamedTuple

from handoff.gateway.base.caller import CLOCK
from handoff.gateway.base.errors import Unavailable
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.faults import log_internal_error
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.store import Store


class Steps(NamedTuple):
    """What is to be stored, one transaction for each, and whether to look again at once afterwards."""

    writes: list[Callable[[Write], None]]
    more: bool


FollowUp = Callable[[Call], Steps]
"""Reads, and does the costly part without the lock."""

_DELAY_SECONDS = 0.5  # Work that ends within it is looked at once, and a commit serves many writes.


class FollowUps:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._task: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        self._turn = asyncio.Lock()

    def start(self) -> None:
        """Start on whatever committed batches have called for."""
        if self._store.follow_ups and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._run_all(), context=Context())

    async def run(self, work: FollowUp) -> None:
        def read(tx: Transaction) -> Steps:
            return work(Call(tx, CLOCK, self._settings, self._store.key, None))

        def write(step: Callable[[Write], None], batch: Batch) -> None:
            step(Write(batch, CLOCK, self._settings, self._store.key, None))

        async with self._turn:
            more = True
            while more:
                is_last = self._closing.is_set()  # The backlog may be other processes' too.
                writes, more = await self._store.read(read, scans=True)
                more &= not is_last
                for step in writes:
                    await self._store.write(partial(write, step))

    async def close(self) -> None:
        self._closing.set()
        self.start()
        if self._task:
            await self._task

    async def _run_all(self) -> None:
        while self._store.follow_ups:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), _DELAY_SECONDS)
            try:
                await self.run(self._store.follow_ups.pop())
            except Unavailable:
                pass  # The store has logged the cause, and the next write or a server's job tries again.
            except Exception as error:
                log_internal_error(error)
