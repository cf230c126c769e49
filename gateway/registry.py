"""The explicit list of the store's tables. A backup refuses a store that has any other."""

from sqlalchemy import Table
from sqlalchemy.schema import sort_tables
from sqlmodel import SQLModel

from handoff.gateway.access.tables import AdmissionRow, PersonRow
from handoff.gateway.agents.tables import AgentRow, DeliveryRow
from handoff.gateway.audit.tables import CheckpointRow
from handoff.gateway.board import tables as board_indexes  # noqa: F401
from handoff.gateway.handoffs.tables import ArtifactTailRow, ConversationEntryRow, ConversationRow
from handoff.gateway.limits.tables import UsageRow
from handoff.gateway.lineage.tables import OutsideIdRow
from handoff.gateway.memory.conflicts.tables import ConflictRow
from handoff.gateway.memory.embedding.tables import VectorRow
from handoff.gateway.memory.reasoning.tables import MemoryJobRow
from handoff.gateway.memory.recall import tables as recall
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.tables import CorrectionRow, TraceRow
from handoff.gateway.observations.tables import ObservationRow, ObservedSessionRow, RescueRow
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.signin.tables import ClientRow, CodeRow, GrantRow, LoginRow
from handoff.gateway.store import search_index
from handoff.gateway.store import tables as core
from handoff.gateway.store.tables import table_of

_BACKED_UP: tuple[type[SQLModel], ...] = (
    *(core.LogHead, core.EventRow, core.KeyRow, CheckpointRow, UsageRow),
    *(core.ProjectRow, core.MemberRow, core.RepositoryRow, core.TokenRow, PersonRow, AdmissionRow),
    *(ClientRow, LoginRow, GrantRow, CodeRow),
    *(core.HandoffRow, core.VersionRow, core.MessageRow, core.ArtifactRow, core.CitationRow, OutsideIdRow, LinkRow),
    *(AgentRow, DeliveryRow, ConversationRow, ConversationEntryRow, ArtifactTailRow, SubscriptionRow),
    *(ObservationRow, ObservedSessionRow, RescueRow),
    *(MemoryRow, ConflictRow, TraceRow, CorrectionRow, MemoryJobRow),
)
SEARCH_INDEXES = (search_index.INDEX.name, recall.INDEX.name)
DERIVED_TABLES = (*SEARCH_INDEXES, *(table_of(row).name for row in (recall.VocabularyRow, recall.SpaceRow, VectorRow)))
"""Left out of backups. Indexing fills them again, and a server's job the vectors."""


def tables_to_back_up() -> list[Table]:
    """Return every table that a backup holds, parents first, so that a restore meets no missing key."""
    return sort_tables(sorted(map(table_of, _BACKED_UP), key=lambda table: table.name))
