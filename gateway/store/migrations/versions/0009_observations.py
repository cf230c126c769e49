"""Observations, their sessions, and the drafts that are rescued from them."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "observations",
        sa.Column("author", sa.String, primary_key=True),
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("project_id", sa.String, nullable=False),
        sa.Column("session_id", sa.String, nullable=False),
        sa.Column("agent_key", sa.String),
        sa.Column("at", BIG, nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("due_at", BIG, nullable=False),
        sa.Column("observation", sa.String, nullable=False),
    )
    op.create_index("observations_by_session", "observations", ["author", "project_id", "session_id", "at"])
    op.create_index("observations_by_time", "observations", ["author", "project_id", "at"])
    op.create_index("observations_by_due_time", "observations", ["due_at"])

    op.create_table(
        "observed_sessions",
        sa.Column("author", sa.String, primary_key=True),
        sa.Column("project_id", sa.String, primary_key=True),
        sa.Column("session_id", sa.String, primary_key=True),
        sa.Column("agent", sa.String, nullable=False),
        sa.Column("workspace", sa.String),
        sa.Column("first_at", BIG, nullable=False),
        sa.Column("last_at", BIG, nullable=False),
        sa.Column("worked_at", BIG),
        sa.Column("due_at", BIG, nullable=False),
        sa.Column("has_news", sa.Boolean, nullable=False),
        sa.Column("seen_seq", BIG, nullable=False),
        sa.Column("settled_at", BIG, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("earlier_id", sa.String),
        sa.Column("earlier_version", sa.Integer),
        sa.Column("draft_id", sa.String),
        sa.Column("drafted_at", BIG),
    )
    op.create_index("observed_sessions_by_due_time", "observed_sessions", ["due_at"])

    op.create_table(
        "rescues",
        sa.Column("handoff_id", sa.String, primary_key=True),
        sa.Column("base_id", sa.String),
        sa.Column("worked_at", BIG, nullable=False),
    )
    based = sa.text("base_id IS NOT NULL")
    op.create_index("rescues_by_base", "rescues", ["base_id"], sqlite_where=based, postgresql_where=based)
