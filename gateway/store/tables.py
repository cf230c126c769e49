"""The schema. Times are microseconds since the epoch and JSON is text, so rows read the same from both databases."""

from typing import Any

from sqlalchemy import BigInteger, Index, Integer, Table, text
from sqlmodel import Field, SQLModel

# SQLite makes only an INTEGER primary key its row id, and that is 64 bits wide already.
_BIG = BigInteger().with_variant(Integer(), "sqlite")


def _big(default: Any = ...) -> Any:
    return Field(default, sa_type=_BIG)


def _numbered_by_the_log() -> Any:
    return Field(primary_key=True, sa_type=_BIG, sa_column_kwargs={"autoincrement": False})


def _sparse_index(name: str, *columns: str) -> Index:
    present = text(f"{columns[0]} IS NOT NULL")
    return Index(name, *columns, sqlite_where=present, postgresql_where=present)


class LogHead(SQLModel, table=True):
    """One row. Every write locks it first, which orders all writes of all processes."""

    __tablename__ = "log_head"

    id: int = _numbered_by_the_log()
    seq: int = _big()
    at: int = _big()
    hash: str


class EventRow(SQLModel, table=True):
    """Holds ids and no content. An event with a `to_state` is a change; one without is a read or a refusal."""

    __tablename__ = "events"
    __table_args__ = (
        _sparse_index("events_by_chain", "chain_id", "seq"),
        _sparse_index("events_by_project", "project_id", "seq"),
    )

    seq: int = _numbered_by_the_log()
    at: int = _big()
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


class KeyRow(SQLModel, table=True):
    """Keys of the store's own, encrypted under the operator's key."""

    __tablename__ = "keys"

    name: str = Field(primary_key=True)
    sealed: str


class ProjectRow(SQLModel, table=True):
    __tablename__ = "projects"

    id: str = Field(primary_key=True)
    name: str
    kind: str
    created_at: int = _big()


class MemberRow(SQLModel, table=True):
    __tablename__ = "members"

    subject: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True, foreign_key="projects.id", index=True)
    role: str
    created_at: int = _big()


class RepositoryRow(SQLModel, table=True):
    __tablename__ = "repositories"

    key: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True, foreign_key="projects.id")
    seq: int = _big()


class TokenRow(SQLModel, table=True):
    __tablename__ = "tokens"

    id: str = Field(primary_key=True)
    hash: str = Field(unique=True, index=True)
    subject: str = Field(index=True)
    agent: str | None = None
    scopes: str
    created_at: int = _big()
    expires_at: int | None = _big(None)
    revoked_at: int | None = _big(None)


class HandoffRow(SQLModel, table=True):
    """What changes over a handoff's life, and what lists show and filter by. Deleting blanks its content."""

    __tablename__ = "handoffs"
    __table_args__ = (
        Index("handoffs_by_chain", "chain_id", "seq"),
        Index("handoffs_by_thread", "thread_id"),
        Index("handoffs_by_change", "project_id", "changed_seq"),
        Index("handoffs_by_state", "project_id", "state", "changed_seq"),
        _sparse_index("handoffs_by_target", "target_key", "state", "seq"),
        _sparse_index("handoffs_by_name", "name_key"),
        _sparse_index("handoffs_by_due_time", "due_at"),
        _sparse_index("handoffs_by_create_key", "create_key"),
        _sparse_index("handoffs_by_original", "retry_of_id"),
    )

    seq: int = _numbered_by_the_log()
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
    deadline: int | None = _big(None)
    due_at: int | None = _big(None)

    # A lapse leaves these in place, so that the holder can carry on if nobody else has taken over.
    holder: str | None = None
    holder_agent: str | None = None
    holder_key: str | None = None
    holder_session: str | None = None
    resume_key: str | None = None
    lease: str | None = None
    lease_length: int | None = _big(None)

    changed_seq: int = _big()
    created_at: int = _big()
    updated_at: int = _big()
    deleted_at: int | None = _big(None)


class VersionRow(SQLModel, table=True):
    __tablename__ = "versions"

    handoff_id: str = Field(primary_key=True)
    version: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    seq: int = _big()
    packet: str


class MessageRow(SQLModel, table=True):
    __tablename__ = "messages"

    seq: int = _numbered_by_the_log()
    handoff_id: str = Field(index=True)
    message: str


class ArtifactRow(SQLModel, table=True):
    __tablename__ = "artifacts"

    seq: int = _numbered_by_the_log()
    position: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    handoff_id: str = Field(index=True)
    artifact: str


def table_of(row_type: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(row_type.__tablename__)]
