import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "memory_vectors",
        sa.Column("seq", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True, autoincrement=False),
        sa.Column("model", sa.String, nullable=False),
        sa.Column("vector", sa.LargeBinary().with_variant(sa.ARRAY(sa.REAL), "postgresql"), nullable=False),
    )
