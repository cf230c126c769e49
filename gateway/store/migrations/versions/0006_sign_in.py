"""How long a person's groups count, and which clients must sign their requests for tokens."""

from alembic import op

revision = "0006"
down_revision = "0005"

_CHANGES = """
ALTER TABLE people ADD COLUMN groups_until {big};
ALTER TABLE oauth_codes ADD COLUMN must_sign BOOLEAN;
ALTER TABLE grants ADD COLUMN must_sign BOOLEAN
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
