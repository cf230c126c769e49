"""The agent directory, and deliveries to remote agents."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "agents",
        sa.Column("project_id", sa.String(), sa.ForeignKey("projects.id"), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("description", sa.String()),
        sa.Column("skills", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("contact_at", BIG),
        sa.Column("listening_until", BIG),
        sa.Column("subject", sa.String()),
        sa.Column("card_url", sa.String()),
        sa.Column("credentials", sa.String()),
        sa.Column("card", sa.String()),
        sa.Column("card_due_at", BIG),
        sa.Column("error", sa.String()),
        sa.PrimaryKeyConstraint("project_id", "key"),
    )
    op.create_index("agents_remote", "agents", ["subject"], **_having("subject"))
    op.create_table(
        "deliveries",
        sa.Column("handoff_id", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("turn", sa.String()),
        sa.Column("place", sa.String()),
        sa.Column("failures", sa.Integer(), nullable=False),
        sa.Column("due_at", BIG),
        sa.PrimaryKeyConstraint("handoff_id"),
    )
    op.create_index("deliveries_by_due_time", "deliveries", ["due_at"], **_having("due_at"))
    op.create_index("deliveries_by_agent", "deliveries", ["subject"])


def _having(column: str) -> dict[str, Any]:
    present = sa.text(f"{column} IS NOT NULL")
    return {"sqlite_where": present, "postgresql_where": present}
