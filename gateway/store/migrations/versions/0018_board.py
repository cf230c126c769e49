"""An index of lapsed leases."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    lapsed = sa.text("state = 'open' AND holder IS NOT NULL")
    columns = ["project_id", "state", "changed_seq"]
    op.create_index("handoffs_lapsed", "handoffs", columns, sqlite_where=lapsed, postgresql_where=lapsed)
