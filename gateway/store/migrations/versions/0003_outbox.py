"""Push configs and webhooks."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "subscriptions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("handoff_id", sa.String()),
        sa.Column("chain_id", sa.String()),
        sa.Column("config_id", sa.String()),
        sa.Column("sealed", sa.String(), nullable=False),
        sa.Column("receiver", sa.String(), nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("token_id", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("cursor", BIG, nullable=False),
        sa.Column("due_at", BIG, nullable=False),
        sa.Column("lease", sa.String()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("failing_since", BIG),
        sa.Column("last_error", sa.String()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("subscriptions_by_state", "subscriptions", ["state"])
    op.create_index("subscriptions_by_project", "subscriptions", ["project_id", "seq"])
    is_push = sa.text("handoff_id IS NOT NULL")
    op.create_index(
        "subscriptions_by_handoff", "subscriptions", ["handoff_id"], sqlite_where=is_push, postgresql_where=is_push
    )
