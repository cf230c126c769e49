"""The event log: gapless numbers and a keyed hash chain, written in the same transaction as each change."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

from sqlalchemy import select

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Query, Transaction, WriteTransaction, new_row
from handoff.gateway.store.tables import EventRow, LogHead, table_of

LAST_SEQ = Query(lambda: select(table_of(LogHead).c.seq))

JUMP = 86_400 * SECOND
"""A clock that moves forward by this much at once has jumped, unless the machine slept."""
_MOST_BEHIND = 60 * SECOND
_EARLIEST_CREDIBLE = 1_767_225_600 * SECOND  # The start of 2026. A clock before that has lost its setting.


def event_hash(key: Key, previous: str, event: EventRow) -> str:
    """Return an event's link in the hash chain. Absent fields are left out, so that a column added later does not break
    the older links."""
    fields = sorted((name, value) for name, value in vars(event).items() if value is not None and name != "hash")
    return key.digest("event log", previous + dump_json(fields))


def is_ahead(head: LogHead, clock: int) -> bool:
    """Return whether the log was last written by a clock that was wrong, and has since been put right."""
    return _EARLIEST_CREDIBLE < clock < head.at - _MOST_BEHIND


class Snapshot(Transaction):
    """A read transaction. Its time is never before the log's, so what has expired stays so."""

    def __init__(self, cursor: Any, dialect: Any, head: LogHead, clock: int) -> None:
        super().__init__(cursor, dialect, now=max(clock, head.at))
        self.is_ahead = is_ahead(head, clock)


class BatchState(Protocol):
    """What the jobs of one batch share, so that a look-up or a total costs one statement for them all."""

    def __init__(self, batch: "Batch") -> None: ...

    def finish(self) -> None:
        """Write what is left to write, after the last job."""


State = TypeVar("State", bound=BatchState)


class Batch(WriteTransaction):
    """A write transaction. It holds the log's head, so no other writer in any process runs beside it."""

    def __init__(self, cursor: Any, dialect: Any, key: Key, head: LogHead, clock: int) -> None:
        super().__init__(cursor, dialect, now=max(clock, head.at))
        self._key, self._head, self._hash, self._clock = key, head, head.hash, clock
        self._shared: dict[type, Any] = {}
        self.last_seq = head.seq
        self.prepared: Sequence[object] = ()
        """What each of its jobs worked out before the lock was taken."""
        self.after_commit: list[Callable[[], None]] = []
        """Called on the writer's thread if the batch commits, and never if it is rolled back."""
        self.follow_ups: set[Any] = set()
        """Background work that its changes call for."""

    def turn_back(self) -> int:
        """If the log is ahead of the clock, go by the clock from here on. Return by how much time went back."""
        back = self.now - self._clock if is_ahead(self._head, self._clock) else 0
        self.now -= back
        return back

    def shared(self, kind: type[State]) -> State:
        """Return the batch's one instance of `kind`."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        state: State = self._shared[kind]
        return state

    def append(self, **fields: Any) -> int:
        self.last_seq += 1
        event = new_row(EventRow, **{"at": self.now, **fields}, seq=self.last_seq)
        self._hash = event.hash = event_hash(self._key, self._hash, event)
        self.insert(EventRow, event)
        return self.last_seq

    def finish(self) -> bool:
        """Make the last changes before the commit, and return whether any event was logged."""
        for state in self._shared.values():
            state.finish()
        head = self._head
        if logged := self.last_seq != head.seq:
            jumped_at = self.now if head.seq and self.now - head.at > JUMP else head.jumped_at
            self.update(LogHead, head, seq=self.last_seq, at=self.now, hash=self._hash, jumped_at=jumped_at)
        return logged
