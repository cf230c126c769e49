"""Stored observations and their sessions. Every query that a caller can reach names them as the author."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Table, and_, bindparam, delete, func, select

from handoff.gateway.auth.projects import CALLERS_PROJECTS
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.handoffs.quota import charge
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import ObservationRow, table_of

observations, sessions = table_of(ObservationRow), table_of(ObservedSessionRow)
NEWEST_FIRST = (observations.c.at.desc(), observations.c.seq.desc(), observations.c.position.desc())

_LONGEST_SILENCE = 30 * 60 * SECOND
"""An agent that acts on a handoff this long after its last observation is taken to be in another session."""
_OPENING, _LATEST = 500, 4500
_OPENING_LENGTH, _LATEST_LENGTH = 200_000, 1_300_000
"""In characters as stored. A rescue reads them under the write lock, at up to two seconds a million."""


def own(table: Table) -> ColumnElement[bool]:
    return and_(table.c.author == bindparam("subject"), table.c.project_id.in_(CALLERS_PROJECTS))


def own_here(table: Table) -> ColumnElement[bool]:
    return and_(own(table), table.c.project_id == bindparam("project_id"))


def erasing(*conditions: ColumnElement[bool]) -> ClauseElement:
    """Returns what `release` takes."""
    size = func.octet_length(observations.c.observation)
    return delete(observations).where(*conditions).returning(observations.c.project_id, size)


_unsettled = select(observations.c.id, observations.c.observation).where(
    own_here(observations), observations.c.session_id == bindparam("session_id"), observations.c.at > bindparam("after")
)
_FIRST = Query(lambda: _unsettled.order_by(*(column.element for column in NEWEST_FIRST)).limit(_OPENING))
_LAST = Query(lambda: _unsettled.order_by(*NEWEST_FIRST).limit(_LATEST))
_SETTLED_PLANS = Query(
    lambda: (
        select(observations.c.observation)
        .where(own_here(observations), observations.c.session_id == bindparam("session_id"))
        .where(observations.c.at <= bindparam("until"), observations.c.observation.contains('"kind":"plan"'))
        .order_by(*NEWEST_FIRST)
        .limit(_LATEST)
    )
)
_SESSION = Query(lambda: select(sessions).where(own_here(sessions), sessions.c.session_id == bindparam("session_id")))
_ACTIVE = Query(
    lambda: (
        select(observations.c.session_id)
        .where(own_here(observations), observations.c.agent_key == bindparam("agent"))
        .where(observations.c.at.between(bindparam("since"), bindparam("at")))
        .order_by(*NEWEST_FIRST)
        .limit(1)
    )
)
_EXPIRE = Query(lambda: erasing(observations.c.due_at <= bindparam("now")))
_EXPIRE_SESSIONS = Query(lambda: delete(sessions).where(sessions.c.due_at <= bindparam("now")))


def find_session(call: Call, project_id: str, session_id: str) -> ObservedSessionRow | None:
    place = {**call.caller.parameters, "project_id": project_id, "session_id": session_id}
    return call.tx.row(ObservedSessionRow, _SESSION, **place)


def acting_session(call: Call, project_id: str, named: str | None, agent: str | None, at: int) -> str | None:
    """The session behind a call. A model seldom knows its id, so it is else the agent's that was last seen at work."""
    if not agent or (named and find_session(call, project_id, named)):
        return named
    place = {**call.caller.parameters, "project_id": project_id, "agent": agent_key(agent)}
    active: str | None = call.tx.value(_ACTIVE, **place, since=at - _LONGEST_SILENCE, at=at)
    return active or named


def unsettled(call: Call, session: ObservedSessionRow) -> list[Observation]:
    """Return a session's observations that no save covers, oldest first. Of a very long session, only its opening,
    which has the goal, and its latest steps."""
    place = {**call.caller.parameters, "project_id": session.project_id, "session_id": session.session_id}
    newest = call.tx.tuples(_LAST, **place, after=session.settled_at)
    found = _within(_LATEST_LENGTH, newest)[::-1]
    if len(newest) == _LATEST or len(found) < len(newest):
        found = _within(_OPENING_LENGTH, call.tx.tuples(_FIRST, **place, after=session.settled_at)) + found
    return [Observation.model_validate_json(text) for text in dict(found).values()]


def settled_plans(call: Call, session: ObservedSessionRow) -> list[Observation]:
    """Return the to-do lists that a save already covers, oldest first. A later step may close one of their items by its
    key alone."""
    place = {**call.caller.parameters, "project_id": session.project_id, "session_id": session.session_id}
    found = call.tx.tuples(_SETTLED_PLANS, **place, until=session.settled_at)
    return [Observation.model_validate_json(text) for (text,) in reversed(_within(_LATEST_LENGTH, found))]


def _within(length: int, rows: Sequence[Any]) -> list[Any]:
    """The first rows, until their observations add up to this length."""
    before = accumulate((len(row[-1]) for row in rows), initial=0)
    return [row for row, used in zip(rows, before, strict=False) if used < length]


def release(write: Write, erased: Iterable[tuple[str, int]]) -> None:
    sizes: Counter[str] = Counter()
    for project_id, size in erased:
        sizes[project_id] += size
    for project_id, size in sizes.items():
        charge(write, project_id, -size)


@when_due("observations")
def erase_expired(write: Write) -> None:
    release(write, write.tx.tuples(_EXPIRE, now=write.tx.now))


@when_due("observed_sessions")
def forget_sessions(write: Write) -> None:
    write.tx.run(_EXPIRE_SESSIONS, now=write.tx.now)
