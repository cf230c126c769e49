"""Recall traces and corrections."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memory_traces",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("number", BIG, nullable=False),
        sa.Column("project_id", sa.String()),
        sa.Column("query", sa.String()),
        sa.Column("considered", sa.String(), nullable=False),
        sa.Column("helpful", sa.Boolean()),
        sa.Column("judged_id", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("due_at", BIG, nullable=False),
    )
    op.create_index("memory_traces_by_subject", "memory_traces", ["subject", "number"])
    op.create_index("memory_traces_by_due_time", "memory_traces", ["due_at"])
    op.create_table(
        "memory_corrections",
        sa.Column("seq", BIG, primary_key=True, autoincrement=False),
        sa.Column("trace_id", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("query", sa.String(), nullable=False),
        sa.Column("memory_id", sa.String(), nullable=False),
        sa.Column("wrong_id", sa.String()),
        sa.Column("selected", sa.String(), nullable=False),
    )
    op.create_index("memory_corrections_by_subject", "memory_corrections", ["subject", "seq"])
    op.create_index("memory_corrections_by_memory", "memory_corrections", ["memory_id"])
