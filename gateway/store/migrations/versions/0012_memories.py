"""Memory records."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memories",
        sa.Column("seq", BIG, primary_key=True, autoincrement=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String()),
        sa.Column("space", sa.String(), nullable=False),
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("scope_id", sa.String()),
        sa.Column("scope_key", sa.String()),
        sa.Column("author", sa.String(), nullable=False),
        sa.Column("author_agent", sa.String()),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("content", sa.String(), nullable=False),
        sa.Column("key", sa.String()),
        sa.Column("claim_key", sa.String()),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("tags", sa.String(), nullable=False),
        sa.Column("citations", sa.String(), nullable=False),
        sa.Column("branch", sa.String()),
        sa.Column("confidence", sa.Float(), nullable=False),
        sa.Column("importance", sa.Float(), nullable=False),
        sa.Column("term_count", sa.Integer(), nullable=False),
        sa.Column("trust", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("do_not_answer_from", sa.Boolean(), nullable=False),
        sa.Column("valid_from", BIG),
        sa.Column("valid_until", BIG),
        sa.Column("learned_at", BIG, nullable=False),
        sa.Column("retired_at", BIG),
        sa.Column("due_at", BIG),
        sa.Column("supersedes_id", sa.String()),
        sa.Column("superseded_by_id", sa.String()),
        sa.Column("deleted_by", sa.String()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("updated_at", BIG, nullable=False),
        sa.Column("last_used_at", BIG),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("helpful", sa.Integer(), nullable=False),
        sa.Column("unhelpful", sa.Integer(), nullable=False),
    )
    op.create_index("ix_memories_id", "memories", ["id"], unique=True)
    op.create_index(
        "memories_by_due_time",
        "memories",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("memories_by_fingerprint", "memories", ["fingerprint", "space"])
    op.create_index(
        "memories_by_key",
        "memories",
        ["claim_key", "space"],
        sqlite_where=sa.text("claim_key IS NOT NULL"),
        postgresql_where=sa.text("claim_key IS NOT NULL"),
    )
    op.create_index(
        "memories_by_successor",
        "memories",
        ["superseded_by_id"],
        sqlite_where=sa.text("superseded_by_id IS NOT NULL"),
        postgresql_where=sa.text("superseded_by_id IS NOT NULL"),
    )
    op.create_index("memories_by_status", "memories", ["space", "status", "seq"])
