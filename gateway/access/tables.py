"""People whom a provider vouches for, and the ways into a project besides a plain membership."""

from sqlalchemy import Index
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big, sparse_index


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
