"""The store as the core sees it: run a function in a read or a write transaction."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from handoff.gateway.base.errors import Misconfigured, Unavailable
from handoff.gateway.base.models import SECOND, system_clock
from handoff.gateway.base.settings import Settings
from handoff.gateway.store import schema
from handoff.gateway.store.connections import Connections, refuse_if_late
from handoff.gateway.store.databases import Database, find_database
from handoff.gateway.store.log import JUMP, Batch, Snapshot
from handoff.gateway.store.sql import Query, as_row
from handoff.gateway.store.tables import LogHead
from handoff.gateway.store.writer import Writer

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
Clock = Callable[[], int]

_READER_THREADS = 4
_EMBEDDED_READER_THREADS = 2  # These never wait for a server, so more would only share the core and add up in memory.
SETTLING_SECONDS = 3600
"""How long a process must run after the clock has jumped before the new time is believed."""


def head_query(database: Database) -> str:
    """Return the SQL with which every transaction begins. `read_head` takes its row."""
    revision = "(SELECT version_num FROM alembic_version)"
    return f"SELECT id, seq, at, hash, jumped_at, {revision}, {database.current_time} FROM log_head"


def read_head(row: tuple[Any, ...]) -> tuple[LogHead, int]:
    """Return the log's head, and the time: the database server's, if there is one."""
    *columns, revision, server_time = row
    if revision != schema.REVISIONS[-1]:
        raise Unavailable(
            "The store has been upgraded by a newer release of Handoff. Upgrade this one, and restart it."
        )
    return as_row(LogHead, tuple(columns)), server_time or system_clock()


class Store:
    """Runs functions in transactions, by the store's own time unless it is given a `clock`.

    `before_writing` runs at the start of every write batch, and commits even if each job in it is refused. `first` is
    a cached query without parameters that it makes, and that is sent along with the request for the lock.
    """

    def __init__(
        self, settings: Settings, clock: Clock | None, before_writing: Callable[[Batch], None], first: Query
    ) -> None:
        try:
            self.database = find_database(settings)
        except OSError as error:
            raise Misconfigured(f"{error.filename} cannot be used: {error.strerror}. Check HANDOFF_HOME.") from None
        try:
            self.key = schema.open_schema(self.database)
        except self.database.driver.Error as error:
            cause = str(error).partition("\n")[0]
            raise Misconfigured(f"The store cannot be opened: {cause}. Check its location and permissions.") from None
        self._clock, self._before_writing, self._first = clock, before_writing, first
        self._head_query = head_query(self.database)
        self._last_time: int | None = None
        self._skew, self._jumped = 0, -math.inf
        self._connections = Connections(self.database)
        threads = _EMBEDDED_READER_THREADS if self.database.embedded else _READER_THREADS
        self._readers = ThreadPoolExecutor(threads, thread_name_prefix="handoff-reader")
        self._writer = Writer(self._batch, embedded=self.database.embedded)
        self.note = self._writer.note
        self.follow_ups: set[Any] = set()
        """The background work that committed batches have called for, until someone takes it."""

    def now(self) -> int:
        """Return the store's time, without asking it."""
        return self._clock() if self._clock else system_clock() + self._skew

    def seconds_to_settle(self) -> float:
        """Return how much longer this process must run before a jump of the clock is believed."""
        return max(0, self._jumped + SETTLING_SECONDS - time.monotonic())

    async def read(self, work: Callable[[Snapshot], Result], *, scans: bool = False) -> Result:
        # A look-up in the embedded file never waits for a lock, and takes less time than a hop to another thread.
        if self.database.embedded and not scans:
            return self._read(work)
        return await asyncio.wrap_future(self._readers.submit(self._read, work, time.monotonic()))

    async def write(self, work: Callable[[Batch], Result], prepared: object = None) -> Result:
        """Returns once the change is on disk. `prepared` joins its batch's list of that name."""
        result: Result = await self._writer.submit(work, prepared)
        return result

    async def flush(self) -> None:
        """Commit an empty batch, and with it the noted events and whatever `before_writing` finds to do."""
        await self.write(lambda batch: None)

    def close(self) -> None:
        self._readers.shutdown()
        self._writer.close()
        self._connections.close()

    def _read(self, work: Callable[[Snapshot], Result], asked_at: float | None = None) -> Result:
        if asked_at and not self.database.embedded:
            refuse_if_late(asked_at)
        with self._connections.transaction(self._head_query, writing=False) as (cursor, ([head],)):
            result = work(Snapshot(cursor, self.database.dialect, *self._tell_time(head)))
            cursor.execute("COMMIT")
        return result

    @contextmanager
    def _batch(self) -> Iterator[Batch]:
        database = self.database
        first = self._first.compiled(database.dialect).sql
        with self._connections.transaction(self._head_query, first, writing=True) as (cursor, ([head], found)):
            batch = Batch(cursor, database.dialect, self.key, *self._tell_time(head))
            batch.remember(self._first, found)
            self._before_writing(batch)
            yield batch
            logged = batch.finish()
            batch.flush(*database.notifier.in_transaction * logged, "COMMIT")
        if logged:
            database.notifier.after_commit()
        self.follow_ups |= batch.follow_ups
        for report in batch.after_commit:
            try:
                report()
            except Exception as error:  # The change is on disk, so its caller must not hear that it failed.
                logger.error("Reporting a committed change failed with %s", type(error).__name__)

    def _tell_time(self, row: tuple[Any, ...]) -> tuple[LogHead, int]:
        head, now = read_head(row)
        if self._clock:
            now = self._clock()
        elif not self.database.embedded:
            self._skew = now - system_clock()
        if self._last_time is None:
            just_jumped = head.jumped_at is not None and now - head.jumped_at < SETTLING_SECONDS * SECOND
            jumped = just_jumped or (head.seq > 0 and now - head.at > JUMP)
        else:
            jumped = now - self._last_time > JUMP
        if jumped:
            self._jumped = time.monotonic()
        self._last_time = now
        return head, now
