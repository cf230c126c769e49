"""What is kept beside a handoff's own row: conversations, usage, and the indexes that find it."""

from sqlalchemy import Index, text
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log, partial_index, sparse_index
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

# A query must repeat these word for word, or SQLite does not use the index.
IS_TRACED_CHANGE = text("trace_id IS NOT NULL AND to_state IS NOT NULL")
IS_TAKING = text("action = 'resume'")

events = table_of(EventRow)
IS_LAPSED = text("state = 'open' AND holder IS NOT NULL")
"""Without parameters, so that a planner can tell that the index applies."""

_row = table_of(HandoffRow).c


class ConversationRow(Stored, table=True):
    """The two parties to a handoff that goes to a remote agent. Only they may read what is sealed for it."""

    __tablename__ = "conversations"
    __table_args__ = (
        Index("conversations_by_context", "context_key"),
        sparse_index("conversations_by_due_time", "due_at"),
    )

    handoff_id: str = Field(primary_key=True)
    sender: str
    agent: str  # The remote agent's subject.
    relayed: bool  # It came to the agent's own endpoint, and its sender is shown the agent's events as they were sent.
    passes_secrets: bool
    needs_authorization: bool
    last_sent: int = big()  # The event of the newest thing that the sender has for the agent.
    context_key: str  # A digest of the agent, the sender and the thread.
    remote_context: str | None = None  # Sealed, because the agent may have chosen it.
    task_metadata: str | None = None  # The agent's, masked.
    due_at: int | None = big(None)
    instance: str | None = None  # Which of the agent's instances has its context.


class ConversationEntryRow(Stored, table=True):
    """One party's messages or events, word for word and sealed. It stands for the events from `seq` to `last_seq`."""

    __tablename__ = "conversation_entries"
    __table_args__ = (Index("conversation_entries_by_handoff", "handoff_id", "seq"),)

    seq: int = numbered_by_the_log()
    last_seq: int = big()
    handoff_id: str
    from_sender: bool
    sealed: str


class ArtifactTailRow(Stored, table=True):
    """The end of an artifact that is being streamed, so that the next chunk is checked without reading the others."""

    __tablename__ = "artifact_tails"

    handoff_id: str = Field(primary_key=True)
    artifact_id: str = Field(primary_key=True)
    tail: str


class UsageRow(Stored, table=True):
    """The bytes of a project's packets, messages and artifacts."""

    __tablename__ = "usage"

    project_id: str = Field(primary_key=True)
    stored_bytes: int = big()


class HeldRequestRow(Stored, table=True):
    """A sender's edit or follow-up, which is carried out once a person lets it through."""

    __tablename__ = "held_requests"

    handoff_id: str = Field(primary_key=True)
    sealed: str


class AgentUsageRow(Stored, table=True):
    """One caller's calls to one agent. A call counts on the day (UTC) that it is sent, and its outcome when it ends."""

    __tablename__ = "agent_usage"

    project_id: str = Field(primary_key=True)
    agent_key: str = Field(primary_key=True)
    day: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    subject: str = Field(primary_key=True)
    calls: int = big()
    completed: int = big()
    failed: int = big()
    duration: int = big()  # Of those that completed or failed.
    longest: int = big()
    input_tokens: int = big()
    output_tokens: int = big()


partial_index("events_by_trace", events.c.trace_id, where=IS_TRACED_CHANGE)
partial_index("events_by_taker", events.c.agent, events.c.seq, where=IS_TAKING)


class OutsideIdRow(Stored, table=True):
    """A message's id or a remote task's. Others choose them, so they are found by digest and kept sealed."""

    __tablename__ = "outside_ids"

    digest: str = Field(primary_key=True)
    handoff_id: str = Field(primary_key=True, index=True)
    at: int = big()
    remote_task: str | None = None


partial_index("handoffs_lapsed", _row.project_id, _row.state, _row.changed_seq, where=IS_LAPSED)
