"""Memory's search index and its statistics."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "memory_vocabulary",
        sa.Column("term", BIG, primary_key=True, autoincrement=False),
        sa.Column("records", sa.Integer(), nullable=False),
    )
    op.create_table(
        "memory_spaces",
        sa.Column("space", sa.String(), primary_key=True),
        sa.Column("records", BIG, nullable=False),
        sa.Column("terms", BIG, nullable=False),
        sa.Column("swept_at", BIG, nullable=False),
    )
    op.create_index("memories_by_importance", "memories", ["space", "type", "importance", "seq"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute("CREATE VIRTUAL TABLE memory_terms USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)")
        op.execute("INSERT INTO memory_terms (memory_terms, rank) VALUES ('secure-delete', 1)")
    else:
        op.execute("CREATE TABLE memory_terms (rowid BIGINT PRIMARY KEY, terms TEXT[] NOT NULL)")
        op.execute("CREATE INDEX memory_terms_by_term ON memory_terms USING gin (terms) WITH (fastupdate = off)")
