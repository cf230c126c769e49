from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


class LinkRow(Stored, table=True):
    """A link in force: ending one erases its row. A member's points to a version; an anonymous one holds its packet."""

    __tablename__ = "links"
    __table_args__ = (
        Index("links_by_due_time", "due_at"),
        sparse_index("links_by_handoff", "handoff_id"),
        sparse_index("links_by_subject", "subject"),
        sparse_index("links_by_project", "project_id", "seq"),
    )

    id: str = Field(primary_key=True)
    seq: int = big()
    hash: str
    created_at: int = big()
    due_at: int = big()

    subject: str | None = None
    project_id: str | None = None
    handoff_id: str | None = None
    chain_id: str | None = None
    version: int | None = None
    tells_reason: bool | None = None
    """Whether its maker was told that it would say why the work ended. Links from release 0.1.0 do not."""

    packet: str | None = None
    revoke_hash: str | None = None
