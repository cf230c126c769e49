"""The jobs that turn captured sessions into candidates."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memory_jobs",
        sa.Column("author", sa.String, primary_key=True),
        sa.Column("project_id", sa.String, primary_key=True),
        sa.Column("session_id", sa.String, primary_key=True),
        sa.Column("id", sa.String, nullable=False),
        sa.Column("done_through", BIG, nullable=False),
        sa.Column("through", BIG, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("retry_at", BIG),
    )
