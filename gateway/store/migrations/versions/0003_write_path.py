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

# A handoff gets 64 ids in the search index. Both of SQLite's are built anew, since 0.1.0 could lose terms from them.
_SEARCH_INDEXES = {
    "sqlite": """
        CREATE VIRTUAL TABLE spread_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0);
        INSERT INTO spread_terms (spread_terms, rank) VALUES ('secure-delete', 1);
        INSERT INTO spread_terms (rowid, terms) SELECT rowid * 64, terms FROM handoff_terms ORDER BY rowid;
        DROP TABLE handoff_terms;
        ALTER TABLE spread_terms RENAME TO handoff_terms;
        INSERT INTO memory_terms (memory_terms) VALUES ('rebuild')
    """,
    "postgresql": "ALTER TABLE handoff_terms ALTER COLUMN rowid TYPE BIGINT USING rowid * 64",
}


def upgrade() -> None:
    connection = op.get_bind()
    database = connection.dialect.name
    for statement in (*_CHANGES.format(big=_BIG[database]).split(";"), *_SEARCH_INDEXES[database].split(";")):
        connection.exec_driver_sql(statement.strip())
