"""OAuth clients, sign-ins, grants and codes."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "oauth_clients",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("redirect_uris", sa.String(), nullable=False),
        sa.Column("secret_hash", sa.String()),
        sa.Column("created_at", BIG, nullable=False),
        sa.Column("expires_at", BIG),
    )
    op.create_table(
        "logins",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("scopes", sa.String(), nullable=False),
        sa.Column("agent", sa.String()),
        sa.Column("token_id", sa.String()),
        sa.Column("sealed", sa.String()),
        sa.Column("confirmed_at", BIG, nullable=False),
        sa.Column("confirming_until", BIG),
        sa.Column("expires_at", BIG),
    )
    op.create_table(
        "grants",
        sa.Column("id", sa.String(), primary_key=True),
        sa.Column("login_id", sa.String(), nullable=False),
        sa.Column("client_id", sa.String()),
    )
    op.create_index("ix_grants_login_id", "grants", ["login_id"])
    op.create_table(
        "oauth_codes",
        sa.Column("hash", sa.String(), primary_key=True),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("user_code_hash", sa.String()),
        sa.Column("client_id", sa.String()),
        sa.Column("client_name", sa.String()),
        sa.Column("scopes", sa.String(), nullable=False),
        sa.Column("redirect_uri", sa.String()),
        sa.Column("challenge", sa.String()),
        sa.Column("login_id", sa.String()),
        sa.Column("grant_id", sa.String()),
        sa.Column("polled_at", BIG),
        sa.Column("expires_at", BIG, nullable=False),
    )
    op.create_index("oauth_codes_by_expiry", "oauth_codes", ["expires_at"])
    for name, table, column in (
        ("oauth_clients_by_expiry", "oauth_clients", "expires_at"),
        ("logins_by_token", "logins", "token_id"),
        ("oauth_codes_by_user_code", "oauth_codes", "user_code_hash"),
    ):
        present = sa.text(f"{column} IS NOT NULL")
        op.create_index(name, table, [column], sqlite_where=present, postgresql_where=present)
