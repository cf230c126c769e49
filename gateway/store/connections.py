"""One connection for each thread, replaced when it breaks."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from handoff.gateway.errors import Unavailable
from handoff.gateway.store.databases import Database

logger = logging.getLogger(__name__)


class Connections:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cursors: dict[int, Any] = {}

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[Any]:
        """Commits unless the block raises."""
        try:
            cursor = self._begin(writing)
            try:
                yield cursor
                cursor.execute("COMMIT")
            except BaseException:
                try:
                    cursor.execute("ROLLBACK")
                except self._database.driver.Error:
                    self._drop(threading.get_ident())
                raise
        except self._database.driver.Error as error:
            if not self._is_outage(error):
                raise
            self._drop(threading.get_ident())
            logger.error("The store failed: %s", str(error).partition("\n")[0])
            raise Unavailable(
                "The store is down, full, read-only or locked; the gateway's log has the cause. Try again, with the "
                "same idempotency key if you gave one."
            ) from None

    def close(self) -> None:
        for thread in list(self._cursors):
            self._drop(thread)

    def _is_outage(self, error: Exception) -> bool:
        driver = self._database.driver
        # PostgreSQL's class 25 is a read-only server or a transaction that it ended for idling.
        return isinstance(error, driver.OperationalError) or (getattr(error, "sqlstate", None) or "").startswith("25")

    def _begin(self, writing: bool) -> Any:
        database, thread = self._database, threading.get_ident()
        begin = database.begin_write if writing else database.begin_read
        if thread in self._cursors:
            try:
                return self._cursors[thread].execute(begin)
            except database.driver.Error:
                if database.embedded:
                    raise
                self._drop(thread)  # The server may have restarted since this connection was last used.
        connection = database.connect()
        self._cursors[thread] = connection.cursor()
        if writing:
            database.prepare_for_writing(connection)
        return self._cursors[thread].execute(begin)

    def _drop(self, thread: int) -> None:
        with suppress(KeyError, self._database.driver.Error):
            self._cursors.pop(thread).connection.close()
