"""The tables of people, sign-ins and agents. Tokens and members are in the store's own."""

from sqlalchemy import Index, text
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, partial_index, sparse_index


class PersonRow(Stored, table=True):
    __tablename__ = "people"
    __table_args__ = (
        Index("people_by_identity", "issuer", "provider_subject", unique=True),
        sparse_index("people_by_email", "email"),
    )

    subject: str = Field(primary_key=True)
    issuer: str
    provider_subject: str
    email: str | None = None
    groups: str
    confirmed_at: int = big()
    groups_until: int | None = big(None)  # If a token that confirmed them lasts longer than they usually do.
    created_at: int = big()
    offboarded_at: int | None = big(None)


class AdmissionRow(Stored, table=True):
    """An invited `email`, a `group` with its role, or a subject that is `barred` whatever its groups."""

    __tablename__ = "admissions"

    kind: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True, foreign_key="projects.id", index=True)
    role: str | None = None
    created_at: int = big()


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
    must_sign: bool | None = None  # The client's document named only `private_key_jwt`.


class CodeRow(Stored, table=True):
    """An authorization code, a device code, a code that starts a session, or the id of a client's used assertion."""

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
    must_sign: bool | None = None
    login_id: str | None = None
    grant_id: str | None = None
    polled_at: int | None = big(None)
    expires_at: int = big()


class AgentRow(Stored, table=True):
    """An agent in a project's directory. A row with an empty key is no agent: it records the project's workers that
    take unaddressed work."""

    __tablename__ = "agents"
    __table_args__ = (
        sparse_index("agents_remote", "subject"),
        partial_index("agents_with_policy", "project_id", where=text("policy IS NOT NULL")),
    )

    project_id: str = Field(primary_key=True, foreign_key="projects.id")
    key: str = Field(primary_key=True)
    name: str
    description: str | None = None
    skills: str | None = None
    created_at: int = big()
    contact_at: int | None = big(None)
    listening_until: int | None = big(None)

    # Only a remote agent has these.
    subject: str | None = None
    card_url: str | None = None
    credentials: str | None = None
    card: str | None = None
    card_due_at: int | None = big(None)
    error: str | None = None
    # Up to this event all senders in a thread shared one remote context, which its first sender keeps.
    shared_contexts_until: int | None = big(None)

    secrets: str | None = None  # `pass`, or else they are masked.
    public: bool | None = None  # Whether its real card is shown without a token.
    full_card: str | None = None  # A remote agent's own card as A2A 1.0 JSON, sealed. `card` has what is searched.
    policy: str | None = None
    instances: str | None = None  # As JSON. `card_url`, `contact_at` and `error` sum them up.
    oauth: str | None = None  # Sealed. It has this or `credentials`.
    confirmed_urls: str | None = None


class DeliveryRow(Stored, table=True):
    """Holds no content. It outlives the handoff until the agent has heard of a cancel, and is then erased."""

    __tablename__ = "deliveries"
    __table_args__ = (sparse_index("deliveries_by_due_time", "due_at"), Index("deliveries_by_agent", "subject"))

    handoff_id: str = Field(primary_key=True)
    subject: str
    turn: str | None = None
    place: str | None = None
    failures: int
    due_at: int | None = big(None)
    instance: str | None = None  # Where it was last sent.
