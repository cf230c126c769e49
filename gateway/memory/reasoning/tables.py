from sqlmodel import Field

from handoff.gateway.store.columns import Stored, big


class MemoryJobRow(Stored, table=True):
    """The newest consolidation of a session. Starting another replaces `id`, which voids the older one's result."""

    __tablename__ = "memory_jobs"

    author: str = Field(primary_key=True)
    project_id: str = Field(primary_key=True)
    session_id: str = Field(primary_key=True)
    id: str
    done_through: int = big()  # Times of observations: the job covers those after the first, up to the second.
    through: int = big()
    attempts: int
    retry_at: int | None = big(None)  # Until it is done or given up.
