"""An agent's inbox in the order of a list, newest change first."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    addressed = sa.text("target_key IS NOT NULL")
    columns = ["target_key", "state", "changed_seq"]
    op.create_index("handoffs_by_inbox", "handoffs", columns, sqlite_where=addressed, postgresql_where=addressed)
