"""The event log is the outbox. A subscription only remembers how far along it is."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


class SubscriptionRow(Stored, table=True):
    """A task's push config, or with no `handoff_id` a project's webhook."""

    __tablename__ = "subscriptions"
    __table_args__ = (
        Index("subscriptions_by_state", "state"),
        Index("subscriptions_by_project", "project_id", "seq"),
        sparse_index("subscriptions_by_handoff", "handoff_id"),
    )

    id: str = Field(primary_key=True)
    seq: int = big()
    kind: str
    project_id: str
    handoff_id: str | None = None
    chain_id: str | None = None
    config_id: str | None = None
    sealed: str
    receiver: str  # A keyed digest of the URL's origin.

    subject: str
    token_id: str | None = None
    created_at: int = big()

    state: str
    cursor: int = big()
    due_at: int = big()  # While active, the next attempt or the lease's end. Afterwards, when a push config is erased.
    lease: str | None = None
    attempts: int
    failing_since: int | None = big(None)
    last_error: str | None = None
