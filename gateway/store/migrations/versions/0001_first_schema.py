"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "artifacts",
        sa.Column("seq", BIG, autoincrement=False, nullable=False),
        sa.Column("position", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("handoff_id", sa.String(), nullable=False),
        sa.Column("artifact", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("seq", "position"),
    )
    op.create_index("ix_artifacts_handoff_id", "artifacts", ["handoff_id"])
    op.create_table(
        "events",
        sa.Column("seq", BIG, autoincrement=False, nullable=False),
        sa.Column("at", BIG, nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("subject", sa.String()),
        sa.Column("agent", sa.String()),
        sa.Column("door", sa.String()),
        sa.Column("project_id", sa.String()),
        sa.Column("handoff_id", sa.String()),
        sa.Column("chain_id", sa.String()),
        sa.Column("from_state", sa.String()),
        sa.Column("to_state", sa.String()),
        sa.Column("version", sa.Integer()),
        sa.Column("detail", sa.String()),
        sa.Column("trace_id", sa.String()),
        sa.Column("span_id", sa.String()),
        sa.Column("hash", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("events_by_chain", "events", ["chain_id", "seq"], **_having("chain_id"))
    op.create_index("events_by_project", "events", ["project_id", "seq"], **_having("project_id"))
    op.create_table(
        "handoffs",
        sa.Column("seq", BIG, autoincrement=False, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("code", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("thread_id", sa.String(), nullable=False),
        sa.Column("session_id", sa.String()),
        sa.Column("chain_id", sa.String(), nullable=False),
        sa.Column("predecessor_id", sa.String()),
        sa.Column("successor_id", sa.String()),
        sa.Column("retry_of_id", sa.String()),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("token_agent", sa.String()),
        sa.Column("claimed_agent", sa.String()),
        sa.Column("source_key", sa.String()),
        sa.Column("door", sa.String(), nullable=False),
        sa.Column("save_intent", sa.String(), nullable=False),
        sa.Column("traceparent", sa.String()),
        sa.Column("create_key", sa.String()),
        sa.Column("create_digest", sa.String()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("goal", sa.String(), nullable=False),
        sa.Column("name", sa.String()),
        sa.Column("name_key", sa.String()),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("target_agent", sa.String()),
        sa.Column("target_key", sa.String()),
        sa.Column("assignee", sa.String()),
        sa.Column("assignee_key", sa.String()),
        sa.Column("visibility", sa.String(), nullable=False),
        sa.Column("branch", sa.String()),
        sa.Column("term_count", sa.Integer(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.Column("lapses", sa.Integer(), nullable=False),
        sa.Column("deadline", BIG),
        sa.Column("due_at", BIG),
        sa.Column("holder", sa.String()),
        sa.Column("holder_agent", sa.String()),
        sa.Column("holder_key", sa.String()),
        sa.Column("holder_session", sa.String()),
        sa.Column("resume_key", sa.String()),
        sa.Column("lease", sa.String()),
        sa.Column("lease_length", BIG),
        sa.Column("changed_seq", BIG, nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("updated_at", BIG, nullable=False),
        sa.Column("deleted_at", BIG),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("handoffs_by_chain", "handoffs", ["chain_id", "seq"])
    op.create_index("handoffs_by_change", "handoffs", ["project_id", "changed_seq"])
    op.create_index("handoffs_by_create_key", "handoffs", ["create_key"], **_having("create_key"))
    op.create_index("handoffs_by_due_time", "handoffs", ["due_at"], **_having("due_at"))
    op.create_index("handoffs_by_name", "handoffs", ["name_key"], **_having("name_key"))
    op.create_index("handoffs_by_original", "handoffs", ["retry_of_id"], **_having("retry_of_id"))
    op.create_index("handoffs_by_state", "handoffs", ["project_id", "state", "changed_seq"])
    op.create_index("handoffs_by_target", "handoffs", ["target_key", "state", "seq"], **_having("target_key"))
    op.create_index("handoffs_by_thread", "handoffs", ["thread_id"])
    op.create_index("ix_handoffs_code", "handoffs", ["code"], unique=True)
    op.create_index("ix_handoffs_id", "handoffs", ["id"], unique=True)
    op.create_table(
        "keys",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("sealed", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "log_head",
        sa.Column("id", BIG, autoincrement=False, nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.Column("at", BIG, nullable=False),
        sa.Column("hash", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "messages",
        sa.Column("seq", BIG, autoincrement=False, nullable=False),
        sa.Column("handoff_id", sa.String(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("seq"),
    )
    op.create_index("ix_messages_handoff_id", "messages", ["handoff_id"])
    op.create_table(
        "projects",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("agent", sa.String()),
        sa.Column("scopes", sa.String(), nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("expires_at", BIG),
        sa.Column("revoked_at", BIG),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_tokens_hash", "tokens", ["hash"], unique=True)
    op.create_index("ix_tokens_subject", "tokens", ["subject"])
    op.create_table(
        "versions",
        sa.Column("handoff_id", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.Column("packet", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("handoff_id", "version"),
    )
    op.create_table(
        "members",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
        ),
        sa.PrimaryKeyConstraint("subject", "project_id"),
    )
    op.create_index("ix_members_project_id", "members", ["project_id"])
    op.create_table(
        "repositories",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"],
            ["projects.id"],
        ),
        sa.PrimaryKeyConstraint("key", "project_id"),
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE handoff_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
        op.execute("INSERT INTO handoff_terms (handoff_terms, rank) VALUES ('secure-delete', 1)")
    else:
        op.execute("CREATE TABLE handoff_terms (rowid BIGINT PRIMARY KEY, terms TEXT[] NOT NULL)")
        op.execute("CREATE INDEX handoff_terms_by_term ON handoff_terms USING gin (terms)")


def _having(column: str) -> dict[str, Any]:
    return dict.fromkeys(("sqlite_where", "postgresql_where"), sa.text(f"{column} IS NOT NULL"))
