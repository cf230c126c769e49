"""The indexes that lead from another system's id to a handoff."""

from sqlalchemy import text
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, partial_index
from handoff.gateway.store.tables import EventRow, table_of

# A query must repeat these word for word, or SQLite does not use the index.
IS_TRACED_CHANGE = text("trace_id IS NOT NULL AND to_state IS NOT NULL")
IS_TAKING = text("action = 'resume'")

events = table_of(EventRow)
partial_index("events_by_trace", events.c.trace_id, where=IS_TRACED_CHANGE)
partial_index("events_by_taker", events.c.agent, events.c.seq, where=IS_TAKING)


class OutsideIdRow(Stored, table=True):
    """A message's id or a remote task's. Others choose them, so they are found by digest and kept sealed."""

    __tablename__ = "outside_ids"

    digest: str = Field(primary_key=True)
    handoff_id: str = Field(primary_key=True, index=True)
    at: int = big()
    remote_task: str | None = None
