"""The kinds of stored record that a packet can cite, and who may read a packet that does."""

from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import Boolean, ColumnElement, FromClause, Text, and_, bindparam, exists, false, literal, or_, select

from handoff.gateway.auth.projects import CALLERS_PROJECTS, IS_UNLIMITED
from handoff.gateway.store.tables import CitationRow, HandoffRow, MemberRow, MemoryRow, table_of

Condition = Callable[[FromClause], ColumnElement[bool]]

citations, memories = table_of(CitationRow), table_of(MemoryRow)
OWN_SPACE = "~"  # With a subject after it, the space of that person's own memories. No project's id starts so.


def readable_memory(table: FromClause = memories) -> ColumnElement[bool]:
    own = literal(OWN_SPACE, Text) + bindparam("subject", type_=Text)
    return or_(and_(table.c.space == own, IS_UNLIMITED), table.c.space.in_(CALLERS_PROJECTS))


class CitableKind(NamedTuple):
    table: FromClause
    """Has `id`, `project_id` and `author`. A deleted record leaves its row, and so keeps its readers."""
    is_shared: Condition
    """Whether a record is open to its project, as opposed to its author alone."""
    readable: Condition | None = None
    """For a kind with rules of its own."""

    def is_callers(self, record: FromClause) -> ColumnElement[bool]:
        if self.readable:
            return self.readable(record)
        own = record.c.author == bindparam("subject")
        return and_(record.c.project_id.in_(CALLERS_PROJECTS), or_(self.is_shared(record), own))


_handoffs, _member = table_of(HandoffRow), table_of(MemberRow).c


def _is_approved_for_project(row: FromClause) -> ColumnElement[bool]:
    return and_(row.c.visibility == "project", row.c.approved)


def _readable_handoff(row: FromClause) -> ColumnElement[bool]:
    """A restricted one is for admins, the parties to its chain, and whoever holds its parent or may read that though it
    is restricted. It takes the parameters of `records.viewer`."""
    subject, link = bindparam("subject", type_=Text), _handoffs.alias()
    works_on_it = bindparam("works_for", type_=Text).like(literal("%") + link.c.restricted_to + literal("%"))
    sees_all = bindparam("sees_all", type_=Boolean)
    sent_it = and_(link.c.author == subject, or_(link.c.chain_id == row.c.chain_id, link.c.restricted_to.is_not(None)))
    is_party = exists().where(
        link.c.chain_id.in_([row.c.chain_id, row.c.parent_chain_id]),
        or_(sent_it, and_(sees_all, or_(link.c.holder == subject, works_on_it))),
    )
    as_admin = and_(
        bindparam("is_admin", type_=Boolean), row.c.project_id.in_(CALLERS_PROJECTS.where(_member.role == "admin"))
    )
    among_members = or_(and_(row.c.restricted_to.is_(None), sees_all), as_admin, is_party.correlate_except(link))
    shown = or_(and_(_is_approved_for_project(row), among_members), and_(row.c.author == subject, sees_all))
    return and_(row.c.project_id.in_(CALLERS_PROJECTS), shown)


HANDOFF = CitableKind(
    _handoffs, lambda row: and_(_is_approved_for_project(row), row.c.restricted_to.is_(None)), _readable_handoff
)
# Observations expire, and a draft may outlive them. So what is recorded as cited is their author, who alone reads them.
OBSERVATION = CitableKind(
    select(_member.subject.label("id"), _member.project_id, _member.subject.label("author")).subquery(),
    lambda row: false(),
)
MEMORY = CitableKind(memories, lambda row: row.c.project_id.is_not(None), readable_memory)
KINDS = {"handoff": HANDOFF, "observation": OBSERVATION, "memory": MEMORY}


def cites_only(
    handoff: FromClause, fits: Callable[[CitableKind, FromClause], ColumnElement[bool]]
) -> ColumnElement[bool]:
    """A handoff that cites nothing is settled by its own row."""
    cited, fitting = citations.alias(), []
    for name, kind in KINDS.items():
        record = kind.table.alias()
        found = exists().where(record.c.id == cited.c.record_id, fits(kind, record)).correlate_except(record)
        fitting.append(and_(cited.c.kind == name, found))
    unfit = exists().where(cited.c.handoff_id == handoff.c.id, ~or_(*fitting)).correlate_except(cited)
    return or_(~handoff.c.cites, ~unfit)


def open_to(project_id: ColumnElement[str]) -> Callable[[CitableKind, FromClause], ColumnElement[bool]]:
    return lambda kind, record: and_(record.c.project_id == project_id, kind.is_shared(record))
