"""Observations, the sessions that they belong to, and the drafts that were made of them."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


class ObservedSessionRow(Stored, table=True):
    """How far a session's work has been saved. It expires with its last observation."""

    __tablename__ = "observed_sessions"
    __table_args__ = (Index("observed_sessions_by_due_time", "due_at"),)

    author: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True)
    agent: str
    workspace: str | None = None
    first_at: int = big()
    last_at: int = big()
    worked_at: int | None = big(None)
    due_at: int = big()
    has_news: bool

    seen_seq: int = big()  # Its moves on handoffs, up to this event, are reflected below.
    settled_at: int = big()  # What it did up to then was saved, finished, taken over or thrown away.
    finished: bool  # Its work has ended, so only a new prompt begins more.
    earlier_id: str | None = None  # The handoff that its draft adds to, as of `earlier_version`.
    earlier_version: int | None = None
    draft_id: str | None = None
    drafted_at: int | None = big(None)  # The time of the last observation in the draft.


class RescueRow(Stored, table=True):
    """Marks a draft as rescued. Its base is a handoff for the same work that it could not replace."""

    __tablename__ = "rescues"
    __table_args__ = (sparse_index("rescues_by_base", "base_id"),)

    handoff_id: str = Field(primary_key=True)
    base_id: str | None = None
    worked_at: int = big()
