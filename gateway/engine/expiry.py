"""What time does. Whoever first finds a due time passed commits its consequence, before anything is read."""

from collections.abc import Callable, Mapping

from sqlalchemy import bindparam, column, exists, select, table

from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import DUE_RULES
from handoff.gateway.store.sql import Query, Transaction


class Expiry:
    """Applies the due-time rules. `tables` gives each table that has a `due_at`, with what loads its rule."""

    def __init__(self, tables: Mapping[str, Callable[[], None]]) -> None:
        self._tables = tables
        self._which_are_due = Query(
            lambda: select(
                *(exists().where(table(name, column("due_at")).c.due_at <= bindparam("now")) for name in tables)
            )
        )

    def is_anything_due(self, tx: Transaction) -> bool:
        return any(tx.tuples(self._which_are_due, now=tx.now)[0])

    def apply_due(self, write: Write) -> None:
        [due] = write.tx.tuples(self._which_are_due, now=write.tx.now)
        for (name, load), is_due in zip(self._tables.items(), due, strict=True):
            if is_due:
                load()
                DUE_RULES[name](write)
