"""Finding the memories that a person stated or approved."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.get_bind().exec_driver_sql(
        "CREATE INDEX events_that_vouch ON events (project_id, subject, seq) "
        "WHERE action IN ('memory_remember', 'memory_merge', 'memory_approve') AND agent IS NULL"
    )
