"""People from identity providers, roles from their groups, and tokens from signing in."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("members", sa.Column("granted_role", sa.String()))
    op.add_column("members", sa.Column("due_at", BIG))
    op.execute("UPDATE members SET granted_role = role")
    op.add_column("tokens", sa.Column("kind", sa.String(), nullable=False, server_default="api"))
    op.add_column("tokens", sa.Column("name", sa.String()))
    op.add_column("tokens", sa.Column("grant_id", sa.String()))
    op.add_column("tokens", sa.Column("made_with", sa.String()))
    op.add_column("repositories", sa.Column("linked_by", sa.String()))
    op.create_table(
        "people",
        sa.Column("subject", sa.String(), primary_key=True),
        sa.Column("issuer", sa.String(), nullable=False),
        sa.Column("provider_subject", sa.String(), nullable=False),
        sa.Column("email", sa.String()),
        sa.Column("groups", sa.String(), nullable=False),
        sa.Column("confirmed_at", BIG, nullable=False),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("offboarded_at", BIG),
    )
    op.create_index("people_by_identity", "people", ["issuer", "provider_subject"], unique=True)
    op.create_table(
        "admissions",
        sa.Column("kind", sa.String(), primary_key=True),
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("project_id", sa.String(), sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("role", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
    )
    op.create_index("ix_admissions_project_id", "admissions", ["project_id"])
    for name, table, column in (
        ("members_by_due_time", "members", "due_at"),
        ("tokens_by_grant", "tokens", "grant_id"),
        ("people_by_email", "people", "email"),
    ):
        present = sa.text(f"{column} IS NOT NULL")
        op.create_index(name, table, [column], sqlite_where=present, postgresql_where=present)
