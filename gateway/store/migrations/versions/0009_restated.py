"""When a memory was last said again, and open conflicts whose records were edited."""

from alembic import op

revision = "0009"
down_revision = "0008"

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}
_MOST_EDITS = 1000
_FOLLOW = """
UPDATE memory_conflicts SET {side} = (SELECT superseded_by_id FROM memories WHERE id = memory_conflicts.{side})
WHERE resolution IS NULL AND EXISTS (
    SELECT 1 FROM memories WHERE id = memory_conflicts.{side} AND status = 'superseded'
    AND superseded_by_id NOT IN (memory_conflicts.old_id, memory_conflicts.new_id)
)
"""


def upgrade() -> None:
    connection = op.get_bind()
    connection.exec_driver_sql(f"ALTER TABLE memories ADD COLUMN restated_seq {_BIG[connection.dialect.name]}")
    for _ in range(_MOST_EDITS):
        if not sum(connection.exec_driver_sql(_FOLLOW.format(side=side)).rowcount for side in ("old_id", "new_id")):
            break
