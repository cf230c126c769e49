"""Remote agents' instances and OAuth clients, and what a token exchange needs of a caller."""

from alembic import op

revision = "0005"
down_revision = "0004"

# Cards are read at once, so that what they name today is known before it can change.
_CHANGES = """
ALTER TABLE agents ADD COLUMN instances VARCHAR;
ALTER TABLE agents ADD COLUMN oauth VARCHAR;
ALTER TABLE agents ADD COLUMN confirmed_urls VARCHAR;
UPDATE agents SET card_due_at = 0 WHERE card_url IS NOT NULL;
ALTER TABLE deliveries ADD COLUMN instance VARCHAR;
ALTER TABLE conversations ADD COLUMN instance VARCHAR;
ALTER TABLE handoffs ADD COLUMN caller_proof VARCHAR
"""


def upgrade() -> None:
    for statement in _CHANGES.split(";"):
        op.get_bind().exec_driver_sql(statement.strip())
