"""Conflicts. A row holds ids and the name of a rule, never content."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log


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
