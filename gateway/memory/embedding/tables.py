"""One vector for each record. Backups leave them out, since the records give them again."""

from sqlalchemy import ARRAY, REAL, Column, LargeBinary
from sqlmodel import Field

from handoff.gateway.store.columns import Stored, numbered_by_the_log


class VectorRow(Stored, table=True):
    __tablename__ = "memory_vectors"

    seq: int = numbered_by_the_log()
    model: str
    # Half floats on SQLite. On PostgreSQL an array, which pgvector can read and which needs no pgvector.
    vector: bytes = Field(sa_column=Column(LargeBinary().with_variant(ARRAY(REAL), "postgresql"), nullable=False))
