"""The explicit list of the store's tables. A backup refuses a store that has any other."""

from typing import Any

from sqlalchemy import Table, bindparam
from sqlalchemy.schema import sort_tables
from sqlmodel import SQLModel

from handoff.gateway.audit.tables import CheckpointRow
from handoff.gateway.auth.tables import (
    AdmissionRow,
    AgentRow,
    ClientRow,
    CodeRow,
    DeliveryRow,
    GrantRow,
    LoginRow,
    PersonRow,
)
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs import tables as board_indexes  # noqa: F401
from handoff.gateway.handoffs.indexing import index_now, select_with_sizes
from handoff.gateway.handoffs.tables import (
    AgentUsageRow,
    ArtifactTailRow,
    ConversationEntryRow,
    ConversationRow,
    HeldRequestRow,
    OutsideIdRow,
    UsageRow,
)
from handoff.gateway.memory import index as memory_index
from handoff.gateway.memory import tables as recall
from handoff.gateway.memory.tables import ConflictRow, CorrectionRow, MemoryJobRow, TraceRow, VectorRow
from handoff.gateway.sessions.tables import ObservedSessionRow, RescueRow
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store import search_index
from handoff.gateway.store import tables as core
from handoff.gateway.store.databases import Database
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, MemoryRow, ObservationRow, table_of

_BACKED_UP: tuple[type[SQLModel], ...] = (
    *(core.LogHead, core.EventRow, core.KeyRow, CheckpointRow, UsageRow),
    *(core.ProjectRow, core.MemberRow, core.RepositoryRow, core.TokenRow, PersonRow, AdmissionRow),
    *(ClientRow, LoginRow, GrantRow, CodeRow, core.SubmissionRow),
    *(core.HandoffRow, core.VersionRow, core.MessageRow, core.ArtifactRow, core.CitationRow, OutsideIdRow, LinkRow),
    *(AgentRow, DeliveryRow, ConversationRow, ConversationEntryRow, ArtifactTailRow, SubscriptionRow),
    *(HeldRequestRow, AgentUsageRow),
    *(ObservationRow, ObservedSessionRow, RescueRow),
    *(MemoryRow, ConflictRow, TraceRow, CorrectionRow, MemoryJobRow),
)
SEARCH_INDEXES = (search_index.INDEX.name, recall.INDEX.name)
DERIVED_TABLES = (*SEARCH_INDEXES, *(table_of(row).name for row in (recall.VocabularyRow, recall.SpaceRow, VectorRow)))
"""Left out of backups. Indexing fills them again, and a server's job the vectors."""
_FTS5_PARTS = ("data", "idx", "content", "config")

_handoffs = table_of(HandoffRow)
_NEXT_HANDOFFS = Query(
    lambda: (
        select_with_sizes()
        .where(_handoffs.c.seq > bindparam("after"), _handoffs.c.deleted_at.is_(None))
        .order_by(_handoffs.c.seq)
        .limit(500)
    )
)


def tables_to_back_up() -> list[Table]:
    """Return every table that a backup holds, parents first, so that a restore meets no missing key."""
    return sort_tables(sorted(map(table_of, _BACKED_UP), key=lambda table: table.name))


def refuse_unknown_tables(database: Database, connection: Any) -> None:
    """Raise if the store has a table that is not listed here, since a snapshot would leave it out."""
    known = {"alembic_version", *DERIVED_TABLES, *(table.name for table in tables_to_back_up())}
    known |= {f"{index}_{part}" for index in SEARCH_INDEXES for part in _FTS5_PARTS}
    if unknown := sorted({name for (name,) in connection.execute(database.list_tables).fetchall()} - known):
        raise Misconfigured(
            f"The store has tables that this release does not know, which a snapshot would leave out: "
            f"{', '.join(unknown)}. Move them to another database or schema. Nothing was written."
        )


def rebuild_indexes(write: Write) -> None:
    after = 0
    while found := write.tx.tuples(_NEXT_HANDOFFS, after=after):
        after = index_now(write, found)
    memory_index.rebuild(write)
