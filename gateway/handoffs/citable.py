"""The kinds of stored record that a packet can cite, and who may read a packet that does."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import ColumnElement, FromClause, and_, bindparam, exists, false, or_, select

from handoff.gateway.access.projects import CALLERS_PROJECTS
from handoff.gateway.memory.reading import memories, readable
from handoff.gateway.store.tables import CitationRow, HandoffRow, MemberRow, table_of

Condition = Callable[[FromClause], ColumnElement[bool]]

citations = table_of(CitationRow)


class Kind(NamedTuple):
    table: FromClause
    """Has `id`, `project_id` and `author`. A deleted record leaves its row, and so keeps its readers."""
    is_shared: Condition
    """Whether a record is open to its project, as opposed to its author alone."""
    finder: str
    """`module:function` under `handoff.gateway`, shaped like `handoffs.citing:find_handoff`."""
    readable: Condition | None = None
    """For a kind whose records may belong to no project."""

    def is_callers(self, record: FromClause) -> ColumnElement[bool]:
        if self.readable:
            return self.readable(record)
        own = record.c.author == bindparam("subject")
        return and_(record.c.project_id.in_(CALLERS_PROJECTS), or_(self.is_shared(record), own))


HANDOFF = Kind(
    table_of(HandoffRow),
    lambda row: and_(row.c.visibility == "project", row.c.approved),
    "handoffs.citing:find_handoff",
)
_member = table_of(MemberRow).c
# Observations expire, and a draft may outlive them. So what is recorded as cited is their author, who alone reads them.
OBSERVATION = Kind(
    select(_member.subject.label("id"), _member.project_id, _member.subject.label("author")).subquery(),
    lambda row: false(),
    "observations.records:find_cited",
)
MEMORY = Kind(memories, lambda row: row.c.project_id.is_not(None), "memory.keeping.listing:find_cited", readable)
KINDS = {"handoff": HANDOFF, "observation": OBSERVATION, "memory": MEMORY}


def cites_only(handoff: FromClause, fits: Callable[[Kind, FromClause], ColumnElement[bool]]) -> ColumnElement[bool]:
    """A handoff that cites nothing is settled by its own row."""
    cited, fitting = citations.alias(), []
    for name, kind in KINDS.items():
        record = kind.table.alias()
        found = exists().where(record.c.id == cited.c.record_id, fits(kind, record)).correlate_except(record)
        fitting.append(and_(cited.c.kind == name, found))
    unfit = exists().where(cited.c.handoff_id == handoff.c.id, ~or_(*fitting)).correlate_except(cited)
    return or_(~handoff.c.cites, ~unfit)


def open_to(project_id: ColumnElement[str]) -> Callable[[Kind, FromClause], ColumnElement[bool]]:
    return lambda kind, record: and_(record.c.project_id == project_id, kind.is_shared(record))
