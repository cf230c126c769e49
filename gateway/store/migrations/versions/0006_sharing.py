"""Share links, and the stored records that packets cite."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "links",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("seq", BIG, nullable=False),
        sa.Column("hash", sa.String(), nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("due_at", BIG, nullable=False),
        sa.Column("subject", sa.String()),
        sa.Column("project_id", sa.String()),
        sa.Column("handoff_id", sa.String()),
        sa.Column("chain_id", sa.String()),
        sa.Column("version", sa.Integer()),
        sa.Column("packet", sa.String()),
        sa.Column("revoke_hash", sa.String()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("links_by_due_time", "links", ["due_at"])
    for name, columns in {"handoff": ["handoff_id"], "subject": ["subject"], "project": ["project_id", "seq"]}.items():
        present = sa.text(f"{columns[0]} IS NOT NULL")
        op.create_index(f"links_by_{name}", "links", columns, sqlite_where=present, postgresql_where=present)

    op.add_column("handoffs", sa.Column("cites", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_table(
        "citations",
        sa.Column("handoff_id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("record_id", sa.String(), nullable=False),
        sa.Column("direct", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("handoff_id", "kind", "record_id"),
    )
    op.create_index("ix_citations_record_id", "citations", ["record_id"])
