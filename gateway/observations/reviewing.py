"""Seeing and erasing what was captured from one's own sessions."""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select, tuple_

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import InvalidInput
from handoff.gateway.observations import records
from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.records import observations
from handoff.gateway.observations.requests import (
    ObservationListRequest,
    ObservationQuery,
    ObservationRemoval,
    Observations,
    ObservationsRemoved,
)
from handoff.gateway.observations.tables import ObservationRow
from handoff.gateway.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import cached_query


def list_own(call: Call, request: ObservationListRequest) -> Observations:
    size, wanted = page_size(request.limit, 50, call.settings), _wanted(call, request)
    before = dict(zip(("at", "seq", "position"), read_cursor(request.cursor, "o", LAST, 0, 0), strict=True))
    rows = call.tx.rows(ObservationRow, _page(*wanted), **wanted, **before, subject=call.caller.subject, size=size + 1)
    last = rows[size - 1] if len(rows) > size else None
    return Observations(
        project_id=wanted.get("project_id"),
        items=[Observation.model_validate_json(row.observation) for row in rows[:size]],
        next_cursor=write_cursor("o", last.at, last.seq, last.position) if last else None,
    )


def remove(write: Write, request: ObservationRemoval) -> ObservationsRemoved:
    if not (request.all or request.session_id or request.observation_id):
        raise InvalidInput("Say what to erase: an observation_id, a session_id, or `all`.", field="observation_id")
    wanted = _wanted(write, request)
    if project_id := wanted.get("project_id"):
        projects.require(write, Scope.HANDOFF_WRITE, project_id)
    erased = write.tx.tuples(_removal(*wanted), **wanted, subject=write.caller.subject)
    records.release(write, erased)
    for project, count in (Counter(project for project, _ in erased) or {project_id: 0}).items():
        write.record("observation_remove", None, {"count": count}, project_id=project)
    if erased:
        write.notices.append("A draft that was made from them stays until it expires or you delete it.")
    return ObservationsRemoved(project_id=project_id, removed=len(erased))


def _wanted(call: Call, request: ObservationQuery) -> dict[str, str]:
    """An id is looked for in every project, unless one is named."""
    by_id = request.session_id or request.observation_id
    project = projects.current(call, request) if request.project_id or not by_id else None
    wanted = {"session_id": request.session_id, "id": request.observation_id}
    if project:
        wanted["project_id"] = project.project_id
    elif request.repository and not by_id:
        call.notices.append("This repository has no project of its own, so this covers all of yours.")
    return {column: value for column, value in wanted.items() if value}


def _matching(columns: tuple[str, ...]) -> list[ColumnElement[bool]]:
    return [records.own(observations), *(observations.c[column] == bindparam(column) for column in columns)]


@cached_query
def _page(*columns: str) -> Any:
    order = [observations.c[name] for name in ("at", "seq", "position")]
    older = tuple_(*order) < tuple_(*(bindparam(column.name, type_=column.type) for column in order))
    found = select(observations).where(*_matching(columns), older)
    return found.order_by(*records.NEWEST_FIRST).limit(bindparam("size"))


@cached_query
def _removal(*columns: str) -> Any:
    return records.erasing(*_matching(columns))
