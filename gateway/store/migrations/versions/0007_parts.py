"""Handoffs that are parts of another, and priority."""

from alembic import op

revision = "0007"
down_revision = "0006"

_CHANGES = """
ALTER TABLE handoffs ADD COLUMN parent_id VARCHAR;
ALTER TABLE handoffs ADD COLUMN parent_chain_id VARCHAR;
ALTER TABLE handoffs ADD COLUMN tree_id VARCHAR;
ALTER TABLE handoffs ADD COLUMN depth INTEGER;
ALTER TABLE handoffs ADD COLUMN has_parts BOOLEAN;
ALTER TABLE handoffs ADD COLUMN priority INTEGER;
ALTER TABLE handoffs ADD COLUMN queued_at {big};
UPDATE handoffs SET queued_at = created_at WHERE state IN ('draft', 'open', 'accepted', 'waiting');
DROP INDEX handoffs_by_target;
CREATE INDEX handoffs_by_target ON handoffs (target_key, state, queued_at, seq) WHERE target_key IS NOT NULL;
CREATE INDEX handoffs_by_parent ON handoffs (parent_chain_id, seq) WHERE parent_chain_id IS NOT NULL;
CREATE INDEX handoffs_by_tree ON handoffs (tree_id) WHERE tree_id IS NOT NULL
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
