"""What is kept beside a handoff that is streamed, or that goes to a remote agent."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log, sparse_index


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
