"""The core tables. Times are microseconds since the epoch and JSON is text, so both databases read alike."""

from sqlalchemy import Index, Table, text
from sqlmodel import Field, SQLModel

from handoff.gateway.store.columns import Stored, big, numbered_by_the_log, partial_index, sparse_index


class LogHead(Stored, table=True):
    """One row. Every write locks it first, which orders all writes of all processes."""

    __tablename__ = "log_head"

    id: int = numbered_by_the_log()
    seq: int = big()
    at: int = big()
    hash: str
    jumped_at: int | None = big(None)  # When an event last came more than a day after the one before.


VOUCHES = "action IN ('memory_remember', 'memory_merge', 'memory_approve') AND agent IS NULL"
"""The events by which a person may have put their name to a memory."""


class EventRow(Stored, table=True):
    """Holds ids and no content. An event with a `to_state` is a change; one without is a read or a refusal."""

    __tablename__ = "events"
    __table_args__ = (
        sparse_index("events_by_chain", "chain_id", "seq"),
        sparse_index("events_by_project", "project_id", "seq"),
        partial_index("events_that_vouch", "project_id", "subject", "seq", where=text(VOUCHES)),
    )

    seq: int = numbered_by_the_log()
    at: int = big()
    action: str
    subject: str | None = None
    agent: str | None = None
    door: str | None = None
    project_id: str | None = None
    handoff_id: str | None = None
    chain_id: str | None = None
    from_state: str | None = None
    to_state: str | None = None
    version: int | None = None
    detail: str | None = None
    trace_id: str | None = None
    span_id: str | None = None
    hash: str


class KeyRow(Stored, table=True):
    """Keys of the store's own, encrypted under the operator's key."""

    __tablename__ = "keys"

    name: str = Field(primary_key=True)
    sealed: str


class ProjectRow(Stored, table=True):
    __tablename__ = "projects"

    id: str = Field(primary_key=True)
    name: str
    kind: str
    created_at: int = big()


class MemberRow(Stored, table=True):
    """A subject's place in a project. `role` is the higher of `granted_role` and what the subject's groups give until
    `due_at`."""

    __tablename__ = "members"
    __table_args__ = (sparse_index("members_by_due_time", "due_at"),)

    subject: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True, foreign_key="projects.id", index=True)
    role: str
    created_at: int = big()
    granted_role: str | None = None
    due_at: int | None = big(None)


class RepositoryRow(Stored, table=True):
    __tablename__ = "repositories"

    key: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True, foreign_key="projects.id")
    seq: int = big()
    linked_by: str | None = None


class TokenRow(Stored, table=True):
    __tablename__ = "tokens"
    __table_args__ = (sparse_index("tokens_by_grant", "grant_id"),)

    id: str = Field(primary_key=True)
    hash: str = Field(unique=True, index=True)
    subject: str = Field(index=True)
    agent: str | None = None
    scopes: str
    created_at: int = big()
    expires_at: int | None = big(None)
    revoked_at: int | None = big(None)
    kind: str
    name: str | None = None
    grant_id: str | None = None  # The tokens of one sign-in share it, and are revoked together.
    made_with: str | None = None  # The API token behind a token that its subject made, and whose end is its end.
    agent_is_bound: bool | None = None  # The owner named its agent, so a policy may go by that name.
    only_project: str | None = None
    only_for: str | None = None


class HandoffRow(Stored, table=True):
    """What changes over a handoff's life, and what lists show and filter by. Deleting blanks its content."""

    __tablename__ = "handoffs"
    __table_args__ = (
        Index("handoffs_by_chain", "chain_id", "seq"),
        Index("handoffs_by_thread", "thread_id"),
        Index("handoffs_by_change", "project_id", "changed_seq"),
        Index("handoffs_by_state", "project_id", "state", "changed_seq"),
        sparse_index("handoffs_by_target", "target_key", "state", "queued_at", "seq"),
        sparse_index("handoffs_by_parent", "parent_chain_id", "seq"),
        sparse_index("handoffs_by_tree", "tree_id"),
        sparse_index("handoffs_by_inbox", "target_key", "state", "changed_seq"),
        sparse_index("handoffs_by_name", "name_key"),
        sparse_index("handoffs_by_due_time", "due_at"),
        sparse_index("handoffs_by_create_key", "create_key"),
        sparse_index("handoffs_by_original", "retry_of_id"),
        sparse_index("handoffs_by_resume_key", "resume_key"),
        sparse_index("handoffs_unindexed", "unindexed_seq"),
        sparse_index("handoffs_by_approval", "approval", "seq"),
    )

    seq: int = numbered_by_the_log()
    id: str = Field(unique=True, index=True)
    code: str = Field(unique=True, index=True)
    project_id: str
    thread_id: str
    session_id: str | None = None
    chain_id: str
    predecessor_id: str | None = None
    successor_id: str | None = None
    retry_of_id: str | None = None

    author: str
    token_agent: str | None = None
    claimed_agent: str | None = None
    source_key: str | None = None
    door: str
    save_intent: str
    traceparent: str | None = None
    tracestate: str | None = None
    create_key: str | None = None
    create_digest: str | None = None

    # Copied from the newest version of the packet.
    version: int
    goal: str
    name: str | None = None
    name_key: str | None = None
    status: str
    target_agent: str | None = None
    target_key: str | None = None
    assignee: str | None = None
    assignee_key: str | None = None
    visibility: str
    branch: str | None = None
    term_count: int

    state: str
    approved: bool
    kept: bool
    lapses: int
    deadline: int | None = big(None)
    due_at: int | None = big(None)

    # A lapse leaves these in place, so that the holder can carry on if nobody else has taken over.
    holder: str | None = None
    holder_agent: str | None = None
    holder_key: str | None = None
    holder_session: str | None = None
    resume_key: str | None = None
    lease: str | None = None
    lease_length: int | None = big(None)

    # The periods under way, whose spans are sent when they end.
    waiting_since: int | None = big(None)
    held_since: int | None = big(None)
    held_span: str | None = None

    changed_seq: int = big()
    created_at: int = big()
    updated_at: int = big()
    deleted_at: int | None = big(None)
    cites: bool  # Whether it has rows in `citations`.
    unindexed_seq: int | None = big(None)  # The event of its newest words, until the search index has them.

    # Who addressed it to its agent, and when. The agent's own successors keep these.
    called_by: str | None = None
    called_by_agent: str | None = None  # Only a name that was bound to the token.
    called_at: int | None = big(None)
    restricted_to: str | None = None  # Stands for the agent with `tasks: caller` that it was sent to.
    approval: str | None = None  # What waits for a person: the `task`, or a `change` to it.
    input_tokens: int | None = big(None)  # As its agent last reported.
    output_tokens: int | None = big(None)
    caller_proof: str | None = None  # Sealed, and only for an agent that is reached by token exchange.

    # Only a part has the first four. Its successors keep them.
    parent_id: str | None = None
    parent_chain_id: str | None = None
    tree_id: str | None = None  # The chain at the top.
    depth: int | None = None
    has_parts: bool | None = None  # Whether its chain has.
    priority: int | None = None
    queued_at: int | None = big(None)  # When it was made, less what its priority is worth. The earliest goes first.


class CitationRow(Stored, table=True):
    """A stored record that a handoff's newest packet cites: directly, or through a handoff that it cites."""

    __tablename__ = "citations"

    handoff_id: str = Field(primary_key=True)
    kind: str = Field(primary_key=True)
    record_id: str = Field(primary_key=True, index=True)
    direct: bool


class VersionRow(Stored, table=True):
    __tablename__ = "versions"

    handoff_id: str = Field(primary_key=True)
    version: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    seq: int = big()
    packet: str


class MessageRow(Stored, table=True):
    __tablename__ = "messages"

    seq: int = numbered_by_the_log()
    handoff_id: str = Field(index=True)
    message: str
    original: str | None = None  # As it was before masking, sealed for the parties to its conversation.


class ArtifactRow(Stored, table=True):
    __tablename__ = "artifacts"

    seq: int = numbered_by_the_log()
    position: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    handoff_id: str = Field(index=True)
    artifact: str
    original: str | None = None  # As for a message.


def table_of(row_type: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(row_type.__tablename__)]


class ObservationRow(Stored, table=True):
    """One step of a captured session. `seq` is the event of its batch, and `position` its place there."""

    __tablename__ = "observations"
    __table_args__ = (
        Index("observations_by_session", "author", "project_id", "session_id", "at"),
        Index("observations_by_time", "author", "project_id", "at"),
        Index("observations_by_due_time", "due_at"),
    )

    author: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    project_id: str
    session_id: str
    agent_key: str | None = None
    at: int = big()
    seq: int = big()
    position: int
    due_at: int = big()
    observation: str


class MemoryRow(Stored, table=True):
    """One memory record. Forgetting blanks the content, and leaves the row with its fingerprint as a tombstone."""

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
    restated_seq: int | None = big(None)  # The event at which it was last said again, and so became the latest word.

    version: int
    updated_at: int = big()
    last_used_at: int | None = big(None)
    uses: int
    helpful: int
    unhelpful: int


class SubmissionRow(Stored, table=True):
    """What the dashboard remembers of a form that it was sent."""

    __tablename__ = "submissions"
    __table_args__ = (Index("submissions_by_end", "ends_at"),)

    id: str = Field(primary_key=True)
    sealed: str | None = None  # Empty while the form is being carried out.
    written_at: int = big()
    ends_at: int = big()
