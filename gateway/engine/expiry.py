"""What time does. Whoever first finds a due time passed commits its consequence, before anything is read."""

from collections.abc import Callable, Mapping

from sqlalchemy import column, func, select, table

from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import DUE_RULES
from handoff.gateway.store.sql import Query, Transaction


class Expiry:
    """Applies the due-time rules. `tables` gives each table that has a `due_at`, with what loads its rule."""

    def __init__(self, tables: Mapping[str, Callable[[], None]]) -> None:
        self._tables = tables
        times = [table(name, column("due_at")).c.due_at for name in tables]
        self.earliest = Query(
            lambda: select(*(select(func.min(due)).where(due.is_not(None)).scalar_subquery() for due in times)),
            cached=True,
        )

    def is_anything_due(self, tx: Transaction) -> bool:
        return any(due is not None and due <= tx.now for due in tx.tuples(self.earliest)[0])

    def apply_due(self, write: Write) -> None:
        for (name, load), due in zip(self._tables.items(), write.tx.tuples(self.earliest)[0], strict=True):
            if due is not None and due <= write.tx.now:
                load()
                DUE_RULES[name](write)
