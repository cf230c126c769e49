"""Memory records. An earlier wording is a record of its own."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log, sparse_index


class MemoryRow(Stored, table=True):
    """Forgetting blanks the content, and leaves the row with its fingerprint as a tombstone."""

    __tablename__ = "memories"
    __table_args__ = (
        Index("memories_by_status", "space", "status", "seq"),
        Index("memories_by_fingerprint", "fingerprint", "space"),
        sparse_index("memories_by_key", "claim_key", "space"),
        sparse_index("memories_by_due_time", "due_at"),
        sparse_index("memories_by_successor", "superseded_by_id"),
    )

    seq: int = numbered_by_the_log()
    id: str = Field(unique=True, index=True)
    project_id: str | None = None
    space: str  # Who may read it: that project's id, or else `reading.own_space` of its author.
    scope: str
    scope_id: str | None = None
    scope_key: str | None = None
    author: str
    author_agent: str | None = None
    source: str

    type: str
    content: str
    key: str | None = None
    claim_key: str | None = None
    fingerprint: str
    tags: str
    citations: str
    branch: str | None = None
    confidence: float
    importance: float
    term_count: int

    trust: str
    status: str
    do_not_answer_from: bool
    valid_from: int | None = big(None)
    valid_until: int | None = big(None)
    learned_at: int = big()
    retired_at: int | None = big(None)
    due_at: int | None = big(None)
    supersedes_id: str | None = None
    superseded_by_id: str | None = None
    deleted_by: str | None = None

    version: int
    updated_at: int = big()
    last_used_at: int | None = big(None)
    uses: int
    helpful: int
    unhelpful: int
