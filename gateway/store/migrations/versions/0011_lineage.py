import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "outside_ids",
        sa.Column("digest", sa.String(), primary_key=True),
        sa.Column("handoff_id", sa.String(), primary_key=True),
        sa.Column("at", BIG, nullable=False),
        sa.Column("remote_task", sa.String()),
    )
    op.create_index("ix_outside_ids_handoff_id", "outside_ids", ["handoff_id"])
    for name, columns, condition in (
        ("events_by_trace", ["trace_id"], sa.text("trace_id IS NOT NULL AND to_state IS NOT NULL")),
        ("events_by_taker", ["agent", "seq"], sa.text("action = 'resume'")),
    ):
        op.create_index(name, "events", columns, sqlite_where=condition, postgresql_where=condition)
