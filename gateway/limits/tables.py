from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big


class UsageRow(Stored, table=True):
    """The bytes of a project's packets, messages and artifacts."""

    __tablename__ = "usage"

    project_id: str = Field(primary_key=True)
    stored_bytes: int = big()
