"""Recall traces, and the corrections that outlive them. The query is their only content."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log


class TraceRow(Stored, table=True):
    __tablename__ = "memory_traces"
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
