"""Memory's tables. An earlier wording is a record of its own."""

from sqlalchemy import ARRAY, REAL, BigInteger, Column, Index, LargeBinary, column, table
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log
from handoff.gateway.store.tables import MemoryRow, table_of

INDEX = table("memory_terms", column("rowid", BigInteger), column("terms"))
"""Each record's terms, with their repeats, under its `seq`."""


# Conflicts. A row holds ids and the name of a rule, never content.


class ConflictRow(Stored, table=True):
    __tablename__ = "memory_conflicts"
    __table_args__ = (
        Index("memory_conflicts_by_space", "space", "resolution", "seq"),
        Index("memory_conflicts_by_old", "old_id"),
        Index("memory_conflicts_by_new", "new_id"),
    )

    seq: int = numbered_by_the_log()
    id: str = Field(unique=True, index=True)
    project_id: str | None = None
    space: str
    old_id: str
    new_id: str
    reason: str
    resolution: str | None = None
    created_at: int = big()


# The statistics that ranking needs. Like the index itself, they are built again from the records.


Index("memories_by_importance", *(table_of(MemoryRow).c[name] for name in ("space", "type", "importance", "seq")))


class VocabularyRow(Stored, table=True):
    """How many records hold a term. A term belongs to one space, so no count spans two."""

    __tablename__ = "memory_vocabulary"

    term: int = numbered_by_the_log()
    records: int


class SpaceRow(Stored, table=True):
    __tablename__ = "memory_spaces"

    space: str = Field(primary_key=True)
    records: int = big()
    terms: int = big()
    swept_at: int = big()  # When it was last searched for records to archive.


# Recall traces, and the corrections that outlive them. The query is their only content.


class TraceRow(Stored, table=True):
    __tablename__ = "recall_traces"
    __table_args__ = (
        Index("memory_traces_by_subject", "subject", "number"),
        Index("memory_traces_by_due_time", "due_at"),
    )

    id: str = Field(primary_key=True)
    subject: str
    number: int = big()  # Counts its subject's traces.
    project_id: str | None = None
    query: str | None = None  # NULL once it is scrubbed.
    considered: str
    helpful: bool | None = None
    judged_id: str | None = None  # The record that the feedback was about, if not all that were selected.
    created_at: int = big()
    due_at: int = big()


class CorrectionRow(Stored, table=True):
    __tablename__ = "memory_corrections"
    __table_args__ = (
        Index("memory_corrections_by_subject", "subject", "seq"),
        Index("memory_corrections_by_memory", "memory_id"),
    )

    seq: int = numbered_by_the_log()
    trace_id: str
    subject: str
    query: str
    memory_id: str
    wrong_id: str | None = None
    selected: str


class MemoryJobRow(Stored, table=True):
    """The newest consolidation of a session. Starting another replaces `id`, which voids the older one's result."""

    __tablename__ = "memory_jobs"

    author: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True)
    id: str
    done_through: int = big()  # Times of observations: the job covers those after the first, up to the second.
    through: int = big()
    attempts: int
    retry_at: int | None = big(None)  # Until it is done or given up.


# One vector for each record. Backups leave them out, since the records give them again.


class VectorRow(Stored, table=True):
    __tablename__ = "memory_vectors"

    seq: int = numbered_by_the_log()
    model: str
    # Half floats on SQLite. On PostgreSQL an array, which pgvector can read and which needs no pgvector.
    vector: bytes = Field(sa_column=Column(LargeBinary().with_variant(ARRAY(REAL), "postgresql"), nullable=False))
