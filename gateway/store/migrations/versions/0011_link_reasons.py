"""Which links say why their work ended. Those that exist were made on the promise that they show no message."""

from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.get_bind().exec_driver_sql("ALTER TABLE links ADD COLUMN tells_reason BOOLEAN")
