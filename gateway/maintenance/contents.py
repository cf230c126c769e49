"""What a store holds: tables that a snapshot copies, and indexes that are built again from them."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway import registry
from handoff.gateway.call import Write
from handoff.gateway.errors import Misconfigured
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.memory.recall import index as memory_index
from handoff.gateway.store.databases import Database
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

_FTS5_PARTS = ("data", "idx", "content", "config")

_handoffs = table_of(HandoffRow)
_NEXT_HANDOFFS = Query(
    lambda: (
        select(_handoffs)
        .where(_handoffs.c.seq > bindparam("after"), _handoffs.c.deleted_at.is_(None))
        .order_by(_handoffs.c.seq)
        .limit(500)
    )
)


def refuse_unknown_tables(database: Database, connection: Any) -> None:
    """Raise if the store has a table that the registry does not list, since a snapshot would leave it out."""
    known = {"alembic_version", *registry.DERIVED_TABLES, *(table.name for table in registry.tables_to_back_up())}
    known |= {f"{index}_{part}" for index in registry.SEARCH_INDEXES for part in _FTS5_PARTS}
    if unknown := sorted({name for (name,) in connection.execute(database.list_tables).fetchall()} - known):
        raise Misconfigured(
            f"The store has tables that this release does not know, which a snapshot would leave out: "
            f"{', '.join(unknown)}. Move them to another database or schema. Nothing was written."
        )


def rebuild_indexes(write: Write) -> None:
    after = 0
    while rows := write.tx.rows(HandoffRow, _NEXT_HANDOFFS, after=after):
        for row in rows:
            reindex(write, row)
        after = rows[-1].seq
    memory_index.rebuild(write)
