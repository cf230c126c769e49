"""One connection for each thread, and what becomes of a transaction when the database fails or hangs."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from handoff.gateway.base.errors import Unavailable
from handoff.gateway.store.databases import ANSWER_SECONDS, Database, Rows

logger = logging.getLogger(__name__)


def refuse_if_late(asked_at: float) -> None:
    """Raise if work has queued for as long as a statement may take, so that waits do not add up behind a hung one."""
    if time.monotonic() - asked_at > ANSWER_SECONDS:
        raise Unavailable("The store is too slow to answer. Nothing was changed. Try again.")


class Connections:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cursors: dict[int, Any] = {}

    @contextmanager
    def transaction(self, *first: str, writing: bool) -> Iterator[tuple[Any, list[Rows]]]:
        """Begin a transaction, and yield its cursor with the rows of the `first` queries. The block must commit."""
        try:
            begun = self._begin(first, writing)
            try:
                yield begun
            except BaseException as error:
                try:
                    if not self._is_outage(error):  # A database that hangs would not answer this either.
                        # psycopg forgets its prepared statements at a rollback, and a read has nothing to take back.
                        begun[0].execute("ROLLBACK" if writing else "COMMIT")
                except self._database.driver.Error:
                    self._drop(threading.get_ident())
                raise
        except self._database.driver.Error as error:
            if not self._is_outage(error):
                raise
            self._drop(threading.get_ident())
            logger.error("The store failed: %s", str(error).partition("\n")[0] or "it does not answer")
            raise Unavailable(
                "The store is down, full, read-only or locked; the gateway's log has the cause. Try again, with the "
                "same idempotency key if you gave one."
            ) from None

    def close(self) -> None:
        for thread in list(self._cursors):
            self._drop(thread)

    def _is_outage(self, error: BaseException) -> bool:
        driver = self._database.driver
        # PostgreSQL's class 25 is a read-only server or a transaction that it ended for idling.
        return isinstance(error, driver.OperationalError) or (getattr(error, "sqlstate", None) or "").startswith("25")

    def _begin(self, first: tuple[str, ...], writing: bool) -> tuple[Any, list[Rows]]:
        database, thread = self._database, threading.get_ident()
        while True:
            started, is_new = time.monotonic(), thread not in self._cursors
            if is_new:
                self._cursors[thread] = database.connect(for_serving=True).cursor()
            cursor = self._cursors[thread]
            try:
                if is_new and writing:
                    database.prepare_for_writing(cursor.connection)
                return cursor, database.begin(cursor, first, writing=writing)
            except database.driver.Error:
                self._drop(thread)
                # A server may have restarted since this connection was last used, which shows at once.
                if is_new or database.embedded or time.monotonic() - started > 1:
                    raise

    def _drop(self, thread: int) -> None:
        with suppress(KeyError, self._database.driver.Error):
            self._cursors.pop(thread).connection.close()
