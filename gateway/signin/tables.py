"""Clients, sign-ins and the codes between them. The tokens themselves are rows of `tokens`."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


class ClientRow(Stored, table=True):
    """A client that registered itself. It expires unless someone lets it in."""

    __tablename__ = "oauth_clients"
    __table_args__ = (sparse_index("oauth_clients_by_expiry", "expires_at"),)

    id: str = Field(primary_key=True)
    name: str
    redirect_uris: str
    secret_hash: str | None = None
    created_at: int = big()
    expires_at: int | None = big(None)


class LoginRow(Stored, table=True):
    """How someone proved who they are. Their browser's session, and each client that they let in, rests on it."""

    __tablename__ = "logins"
    __table_args__ = (sparse_index("logins_by_token", "token_id"),)

    id: str = Field(primary_key=True)
    subject: str
    scopes: str
    agent: str | None = None
    token_id: str | None = None  # The token that was the proof.
    sealed: str | None = None  # What it takes to ask the provider again.
    confirmed_at: int = big()
    confirming_until: int | None = big(None)  # Providers rotate refresh tokens, so only one process may ask at a time.
    expires_at: int | None = big(None)


class GrantRow(Stored, table=True):
    """One client's access, or with no client a browser's session."""

    __tablename__ = "grants"

    id: str = Field(primary_key=True)
    login_id: str = Field(index=True)
    client_id: str | None = None


class CodeRow(Stored, table=True):
    """An authorization code, a device code, or a code that starts a session."""

    __tablename__ = "oauth_codes"
    __table_args__ = (
        sparse_index("oauth_codes_by_user_code", "user_code_hash"),
        Index("oauth_codes_by_expiry", "expires_at"),
    )

    hash: str = Field(primary_key=True)
    kind: str
    state: str
    user_code_hash: str | None = None
    client_id: str | None = None
    client_name: str | None = None
    scopes: str
    redirect_uri: str | None = None
    challenge: str | None = None
    login_id: str | None = None
    grant_id: str | None = None
    polled_at: int | None = big(None)
    expires_at: int = big()
