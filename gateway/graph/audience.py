"""Records when a handoff stops or starts being open to its whole project, which no move of its own need show:
it can follow from a change to a handoff that it cites."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import bindparam, or_, select

from handoff.gateway.call import Write
from handoff.gateway.handoffs.citable import citations
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

HIDE, UNHIDE = "hide", "unhide"

_citers = select(citations.c.handoff_id).where(citations.c.record_id == bindparam("id"))
_OPEN = Query(
    lambda: select(handoffs).where(
        or_(handoffs.c.id == bindparam("id"), handoffs.c.id.in_(_citers)), open_to_its_project()
    )
)


@contextmanager
def watched(write: Write, row: HandoffRow) -> Iterator[None]:
    """Goes round a change to the row's visibility, approval or citations."""
    before = _open(write, row)
    yield
    after = _open(write, row)
    for handoff_id in sorted(before.keys() - after.keys()):
        write.record(HIDE, row if handoff_id == row.id else before[handoff_id], {})
    for handoff_id in sorted(after.keys() - before.keys() - {row.id}):  # The row has an event of its own.
        write.record(UNHIDE, after[handoff_id], {})


def _open(write: Write, row: HandoffRow) -> dict[str, HandoffRow]:
    return {each.id: each for each in write.tx.rows(HandoffRow, _OPEN, id=row.id)}
