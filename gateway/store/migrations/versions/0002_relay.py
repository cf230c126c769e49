"""Relayed conversations, and the settings and real card of each agent."""

from alembic import op

revision = "0002"
down_revision = "0001"

_CHANGES = """
ALTER TABLE agents ADD COLUMN secrets VARCHAR;
ALTER TABLE agents ADD COLUMN public BOOLEAN;
ALTER TABLE agents ADD COLUMN full_card VARCHAR;
UPDATE agents SET card_due_at = 0 WHERE subject IS NOT NULL
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
