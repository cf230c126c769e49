"""The store as the core sees it: run a function in a read or a write transaction."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.databases import Connections, find_database
from handoff.gateway.store.log import Batch
from handoff.gateway.store.schema import open_schema
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.writer import Writer

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_READER_THREADS = 4


class Store:
    """Runs functions in transactions. `before_writing` runs at the start of every write batch, and commits even if each
    job in it is refused."""

    def __init__(self, settings: Settings, clock: Callable[[], int], before_writing: Callable[[Batch], None]) -> None:
        try:
            self.database = find_database(settings)
        except OSError as error:
            raise Misconfigured(f"{error.filename} cannot be used: {error.strerror}. Check HANDOFF_HOME.") from None
        try:
            self.key = open_schema(self.database)
        except self.database.driver.Error as error:
            cause = str(error).partition("\n")[0]
            raise Misconfigured(f"The store cannot be opened: {cause}. Check its location and permissions.") from None
        self._clock = clock
        self._before_writing = before_writing
        self._connections = Connections(self.database)
        self._readers = ThreadPoolExecutor(_READER_THREADS, thread_name_prefix="handoff-reader")
        self._writer = Writer(self._batch, embedded=self.database.embedded)
        self.note = self._writer.note

    async def read(self, work: Callable[[Transaction], Result], *, scans: bool = False) -> Result:
        # A look-up in the embedded file never waits for a lock, and takes less time than a hop to another thread.
        if self.database.embedded and not scans:
            return self._read(work)
        return await asyncio.wrap_future(self._readers.submit(self._read, work))

    async def write(self, work: Callable[[Batch], Result]) -> Result:
        """Returns once the change is on disk."""
        result: Result = await self._writer.submit(work)
        return result

    async def flush(self) -> None:
        """Commit an empty batch, and with it the noted events and whatever `before_writing` finds to do."""
        await self.write(lambda batch: None)

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.close()
        self._connections.close()

    def _read(self, work: Callable[[Transaction], Result]) -> Result:
        with self._connections.transaction(writing=False) as cursor:
            return work(Transaction(cursor, self.database.dialect, self._clock()))

    @contextmanager
    def _batch(self) -> Iterator[Batch]:
        with self._connections.transaction(writing=True) as cursor:
            batch = Batch(cursor, self.database.dialect, self.key)
            batch.set_time(self._clock())
            before = batch.last_seq
            self._before_writing(batch)
            yield batch
            batch.advance_head()
            if logged := batch.last_seq != before:
                self.database.notifier.before_commit(cursor)
        if logged:
            self.database.notifier.after_commit()
        for report in batch.after_commit:
            try:
                report()
            except Exception as error:  # The change is on disk, so its caller must not hear that it failed.
                logger.error("Reporting a committed change failed with %s", type(error).__name__)
