import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("handoffs", sa.Column("tracestate", sa.String()))
    op.add_column("handoffs", sa.Column("waiting_since", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))
    op.add_column("handoffs", sa.Column("held_since", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))
    op.add_column("handoffs", sa.Column("held_span", sa.String()))
