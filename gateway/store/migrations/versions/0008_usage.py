import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "usage",
        sa.Column("project_id", sa.String, primary_key=True),
        sa.Column("stored_bytes", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
    )
    op.execute(
        """
        INSERT INTO usage (project_id, stored_bytes)
        SELECT project_id, sum(size) FROM handoffs JOIN (
            SELECT handoff_id, octet_length(packet) AS size FROM versions
            UNION ALL SELECT handoff_id, octet_length(message) FROM messages
            UNION ALL SELECT handoff_id, octet_length(artifact) FROM artifacts
        ) AS stored ON stored.handoff_id = handoffs.id GROUP BY project_id
        """
    )
