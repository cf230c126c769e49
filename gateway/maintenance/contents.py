"""What a store holds: tables that a snapshot copies, and indexes that are built again from them."""

from importlib import import_module
from pathlib import Path

from sqlalchemy import Table, bindparam, select
from sqlmodel import SQLModel

from handoff.gateway.call import Write
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.memory.recall import index as memory_index
from handoff.gateway.memory.recall import tables as recall_tables
from handoff.gateway.store import search_index
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

DERIVED = (
    search_index.INDEX.name,
    recall_tables.INDEX.name,
    table_of(recall_tables.VocabularyRow).name,
    table_of(recall_tables.SpaceRow).name,
    "memory_vectors",
)
"""The tables that are not copied. Indexing fills them, and a server's chore the vectors."""

_handoffs = table_of(HandoffRow)
_NEXT_HANDOFFS = Query(
    lambda: (
        select(_handoffs)
        .where(_handoffs.c.seq > bindparam("after"), _handoffs.c.deleted_at.is_(None))
        .order_by(_handoffs.c.seq)
        .limit(500)
    )
)


def copied_tables() -> list[Table]:
    """Each comes after those that it refers to."""
    core = Path(__file__).parent.parent
    for module in core.glob("**/tables.py"):
        import_module(".".join(["handoff.gateway", *module.relative_to(core).with_suffix("").parts]))
    return [table for table in SQLModel.metadata.sorted_tables if table.name not in DERIVED]


def rebuild_indexes(write: Write) -> None:
    after = 0
    while rows := write.tx.rows(HandoffRow, _NEXT_HANDOFFS, after=after):
        for row in rows:
            reindex(write, row)
        after = rows[-1].seq
    memory_index.rebuild(write)
