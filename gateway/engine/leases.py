"""Leases on background work, so that one process does it at a time and another takes over if that one dies.

A handoff's own lease is part of its lifecycle, and is in `handoffs/transitions.py`.
"""

import secrets
from typing import Any, Generic, NamedTuple, TypeVar

from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.store.columns import Stored

Row = TypeVar("Row", bound=Stored)


class Leases(NamedTuple, Generic[Row]):
    """The leases on one table's rows. The `until` column says when a lease ends, or when a free row is due."""

    table: type[Row]
    until: str
    holder: str | None = None
    """The column for the token by which a holder is known, if the table has one."""

    def is_due(self, call: Call, row: Row) -> bool:
        """Return whether nobody holds the row, and no retry is still to wait for."""
        return (getattr(row, self.until) or 0) <= call.tx.now

    def claim(self, write: Write, row: Row, seconds: float, token: str | None = None, **changes: Any) -> str:
        """Take the lease, or with its `token` renew it, and return the token. `changes` are to other columns."""
        token = token or secrets.token_hex(8)
        self._set(write, row, token, seconds, changes)
        return token

    def release(self, write: Write, row: Row, retry_in: float | None = 0, **changes: Any) -> None:
        """Give the lease up. The row is due again after `retry_in` seconds, or with None has no due time."""
        self._set(write, row, None, retry_in, changes)

    def _set(self, write: Write, row: Row, token: str | None, seconds: float | None, changes: dict[str, Any]) -> None:
        until = None if seconds is None else write.tx.now + int(seconds * SECOND)
        write.tx.update(
            self.table, row, **({self.holder: token} if self.holder else {}) | {self.until: until} | changes
        )
