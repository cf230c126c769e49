"""The directory, and how far each delivery to a remote agent has come."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


class AgentRow(Stored, table=True):
    """A row with an empty key is no agent: it records the project's workers that take unaddressed work."""

    __tablename__ = "agents"
    __table_args__ = (sparse_index("agents_remote", "subject"),)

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
