"""Conflicts between memory records."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memory_conflicts",
        sa.Column("seq", BIG, primary_key=True, autoincrement=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String()),
        sa.Column("space", sa.String(), nullable=False),
        sa.Column("old_id", sa.String(), nullable=False),
        sa.Column("new_id", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("resolution", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
    )
    op.create_index("ix_memory_conflicts_id", "memory_conflicts", ["id"], unique=True)
    op.create_index("memory_conflicts_by_space", "memory_conflicts", ["space", "resolution", "seq"])
    op.create_index("memory_conflicts_by_old", "memory_conflicts", ["old_id"])
    op.create_index("memory_conflicts_by_new", "memory_conflicts", ["new_id"])
