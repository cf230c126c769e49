"""The statistics that ranking needs. Like the index itself, they are built again from the records."""

from sqlalchemy import BigInteger, Index, column, table
from sqlmodel import Field

from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.store.columns import Stored, big, numbered_by_the_log
from handoff.gateway.store.tables import table_of

INDEX = table("memory_terms", column("rowid", BigInteger), column("terms"))
"""Each record's terms, with their repeats, under its `seq`."""

Index("memories_by_importance", *(table_of(MemoryRow).c[name] for name in ("space", "type", "importance", "seq")))


class VocabularyRow(Stored, table=True):
    """How many records hold a term. A term belongs to one space, so no count spans two."""

    __tablename__ = "memory_vocabulary"

    term: int = numbered_by_the_log()
    records: int


class SpaceRow(Stored, table=True):
    __tablename__ = "memory_spaces"

    space: str = Field(primary_key=True)
    records: int = big()
    terms: int = big()
    swept_at: int = big()  # When it was last searched for records to archive.
