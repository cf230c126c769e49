"""The dashboard's records of the forms that it was sent."""

from alembic import op

revision = "0010"
down_revision = "0009"

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}
_TABLE = """
CREATE TABLE submissions (
    id VARCHAR NOT NULL PRIMARY KEY,
    sealed VARCHAR,
    written_at {big} NOT NULL,
    ends_at {big} NOT NULL
)
"""


def upgrade() -> None:
    connection = op.get_bind()
    connection.exec_driver_sql(_TABLE.format(big=_BIG[connection.dialect.name]))
    connection.exec_driver_sql("CREATE INDEX submissions_by_end ON submissions (ends_at)")
