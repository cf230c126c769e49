"""The event log: gapless numbers and a keyed hash chain, written in the same transaction as each change."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import Dialect, select

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Query, Transaction, new_row
from handoff.gateway.store.tables import EventRow, LogHead, table_of

_LOCK_HEAD = Query(lambda: select(table_of(LogHead)).with_for_update())
LAST_SEQ = Query(lambda: select(table_of(LogHead).c.seq))


def event_hash(key: Key, previous: str, event: EventRow) -> str:
    """Return an event's link in the hash chain. Absent fields are left out, so that a column added later does not break
    the older links."""
    fields = sorted((name, value) for name, value in vars(event).items() if value is not None and name != "hash")
    return key.digest("event log", previous + dump_json(fields))


class Batch(Transaction):
    """A write transaction. It holds the log's head, so no other writer in any process runs beside it."""

    def __init__(self, cursor: Any, dialect: Dialect, key: Key) -> None:
        super().__init__(cursor, dialect, now=0)
        self._key = key
        (self._head,) = self.rows(LogHead, _LOCK_HEAD)
        self._hash = self._head.hash
        self.last_seq = self._head.seq
        self.after_commit: list[Callable[[], None]] = []
        """Called on the writer's thread if the batch commits, and never if it is rolled back."""

    def set_time(self, now: int) -> None:
        """Set the batch's time. Time never runs backwards in the log, whatever the replicas' clocks say."""
        self.now = max(now, self._head.at)

    def append(self, **fields: Any) -> int:
        self.last_seq += 1
        event = new_row(EventRow, **{"at": self.now, **fields}, seq=self.last_seq)
        self._hash = event.hash = event_hash(self._key, self._hash, event)
        self.insert(EventRow, event)
        return self.last_seq

    def advance_head(self) -> None:
        if self.last_seq != self._head.seq:
            self.update(LogHead, self._head, seq=self.last_seq, at=self.now, hash=self._hash)
