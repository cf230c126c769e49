"""Indexing after the commit, jumps of the clock, and an end to any process of 0.1.0 that is still running.

That release checks the format only when it opens a store, but every one of its operations reads `memory_traces`.
"""

from alembic import op

revision = "0003"
down_revision = "0002"

_CHANGES = """
ALTER TABLE memory_traces RENAME TO recall_traces;
ALTER TABLE log_head ADD COLUMN jumped_at {big};
ALTER TABLE handoffs ADD COLUMN unindexed_seq {big};
CREATE INDEX handoffs_by_resume_key ON handoffs (resume_key) WHERE resume_key IS NOT NULL;
CREATE INDEX handoffs_unindexed ON handoffs (unindexed_seq) WHERE unindexed_seq IS NOT NULL
"""

_BIG = {"sqlite": "INTEGER", "postgresql": "BIGINT"}


def upgrade() -> None:
    connection = op.get_bind()
    for statement in _CHANGES.format(big=_BIG[connection.dialect.name]).split(";"):
        connection.exec_driver_sql(statement.strip())
    if connection.dialect.name == "sqlite":  # 0.1.0 could lose terms: see `search_index.remove`.
        for index in ("handoff_terms", "memory_terms"):
            connection.exec_driver_sql(f"INSERT INTO {index} ({index}) VALUES ('rebuild')")
