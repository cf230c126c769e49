"""Taking in, listing and erasing the observations of one's own sessions."""

from collections import Counter
from typing import Any

from sqlalchemy import ColumnElement, bindparam, select, tuple_

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import SECOND, to_micros
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.engine.handlers import handles, keep_spans, orchestrates
from handoff.gateway.handoffs.api import Header
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.quota import charge
from handoff.gateway.handoffs.records import header
from handoff.gateway.handoffs.transitions import renew
from handoff.gateway.sessions import drafts, held, records
from handoff.gateway.sessions.api import (
    OBSERVATION_ADD,
    OBSERVATION_LIST,
    OBSERVATION_REMOVE,
    ObservationBatch,
    ObservationListRequest,
    ObservationQuery,
    ObservationRemoval,
    Observations,
    ObservationsAdded,
    ObservationsRemoved,
)
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.records import observations
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query, cached_query, new_row
from handoff.gateway.store.tables import ObservationRow

_LONGEST_TEXT, _LONGEST_LINE, _MOST_ITEMS = 8000, 1000, 100
_STEPS_IN_A_COMMIT = 50
_KNOWN = Query(
    lambda: select(observations.c.id).where(
        observations.c.author == bindparam("subject"), observations.c.id == bindparam("id")
    )
)


@orchestrates(OBSERVATION_ADD)
async def add(context: AsyncContext, request: ObservationBatch) -> ObservationsAdded:
    """Commit a few steps, or one draft, at a time, so that others' writes come in between. If it stops halfway, a
    repeat adds the rest, and the next session's start makes the drafts."""
    given = list({each.observation_id: each for each in request.observations}.values())
    reply, stopped = ObservationsAdded(project_id="", added=0), dict[str, None]()
    for start in range(0, len(given) or 1, _STEPS_IN_A_COMMIT):
        reply.project_id, fresh = await context.run(_add_steps, Runs.WRITE, given[start : start + _STEPS_IN_A_COMMIT])
        reply.added += len(fresh)
        stopped |= {each.session_id: None for each in fresh if _calls_for_rescue(each)}
    began = {each.session_id: None for each in sorted(given, key=lambda each: each.at)}
    for session_id in filter(stopped.__contains__, began):
        if draft := await context.run(_rescue, Runs.WRITE, reply.project_id, session_id):
            reply.drafts.append(draft)
    context.notices[:] = dict.fromkeys(context.notices)
    return reply


def _add_steps(write: Write, request: ObservationBatch, given: list[Observation]) -> tuple[str, list[Observation]]:
    """Return the project, and the steps that were new."""
    project_id = projects.destination(write, request, must_choose=False).project_id
    projects.require(write, Scope.HANDOFF_WRITE, project_id)
    if not (fresh := _fresh(write, given)):
        return project_id, []
    due_at = write.tx.now + int(write.settings.observation_lifetime * SECOND)
    _store(write, project_id, fresh, due_at)

    workspace = request.workspace
    if workspace is None and request.repository:
        workspace = Workspace(repo=request.repository.name, branch=request.repository.branch)
    by_session: dict[str, list[Observation]] = {}
    for each in sorted(fresh, key=lambda each: each.at):
        by_session.setdefault(each.session_id, []).append(each)
    for steps in by_session.values():
        session = _note_session(write, project_id, steps, workspace, due_at)
        if write.tx.now - session.last_at < write.settings.lease * SECOND:  # An old log is no sign of life.
            for row in held.held_by(write, project_id, session.session_id):
                renew(write, row)
    return project_id, fresh


def _rescue(write: Write, request: ObservationBatch, project_id: str, session_id: str) -> Header | None:
    projects.require(write, Scope.HANDOFF_WRITE, project_id)
    session = records.find_session(write, project_id, session_id)
    draft = drafts.rescue(write, session) if session else None
    keep_spans(write)
    return header(draft) if draft else None


def _calls_for_rescue(step: Observation) -> bool:
    return step.kind in ("before_compaction", "session_end") or (step.kind == "stop" and bool(step.failed))


def _is_work(step: Observation) -> bool:
    """Reading a file is, and so is agreeing on a plan. A call to Handoff itself is not."""
    return step.kind in ("edit", "plan", "command") or (step.kind == "tool" and bool(step.paths or step.holds))


def _fresh(write: Write, given: list[Observation]) -> list[Observation]:
    allowed = [each for each in given if each.kind != "assistant" or write.settings.accept_assistant_text]
    if len(allowed) < len(given):
        write.add_notice("The assistant's own words were left out: this gateway has accept_assistant_text off.")
    return [
        _shortened(each)
        for each in allowed
        if not write.tx.tuples(_KNOWN, subject=write.caller.subject, id=each.observation_id)
    ]


def _shortened(step: Observation) -> Observation:
    """Cut rather than refused: a hook has nobody to tell, and one long step must not cost the batch."""
    plan = [item.model_copy(update={"text": shorten(item.text, _LONGEST_LINE)}) for item in step.plan[:_MOST_ITEMS]]
    return step.model_copy(
        update={
            "text": shorten(step.text, _LONGEST_TEXT),
            "command": step.command and shorten(step.command, _LONGEST_TEXT),
            "paths": [path for path in step.paths[:_MOST_ITEMS] if len(path) <= _LONGEST_LINE],
            "plan": plan,
        }
    )


def _store(write: Write, project_id: str, fresh: list[Observation], due_at: int) -> None:
    encoded = [each.model_dump_json(exclude_defaults=True) for each in fresh]
    charge(write, project_id, sum(len(text.encode()) for text in encoded))
    seq = write.record("observation_add", None, {"count": len(fresh)}, project_id=project_id)
    for position, (each, text) in enumerate(zip(fresh, encoded, strict=True)):
        row = new_row(
            ObservationRow,
            author=write.caller.subject,
            id=each.observation_id,
            project_id=project_id,
            session_id=each.session_id,
            agent_key=agent_key(each.agent),
            at=to_micros(each.at),
            seq=seq,
            position=position,
            due_at=due_at,
            observation=text,
        )
        write.tx.insert(ObservationRow, row)


def _note_session(
    write: Write, project_id: str, steps: list[Observation], workspace: Workspace | None, due_at: int
) -> ObservedSessionRow:
    first_at, last_at = to_micros(steps[0].at), to_micros(steps[-1].at)
    session = records.find_session(write, project_id, steps[0].session_id)
    if session is None:
        session = new_row(
            ObservedSessionRow,
            author=write.caller.subject,
            project_id=project_id,
            session_id=steps[0].session_id,
            agent=steps[0].agent,
            first_at=first_at,
            last_at=last_at,
            due_at=due_at,
            has_news=True,
            seen_seq=0,
            settled_at=-1,
            finished=False,
        )
        write.tx.insert(ObservedSessionRow, session)
    worked = [to_micros(step.at) for step in steps if _is_work(step)]
    write.tx.update(
        ObservedSessionRow,
        session,
        workspace=workspace.model_dump_json(exclude_defaults=True) if workspace else session.workspace,
        first_at=min(first_at, session.first_at),
        last_at=max(last_at, session.last_at),
        worked_at=max([*worked, session.worked_at or 0]) or None,
        due_at=max(due_at, session.due_at),
        has_news=True,
    )
    return session


@handles(OBSERVATION_LIST)
def list_own(call: Call, request: ObservationListRequest) -> Observations:
    size, wanted = page_size(request.limit, 50, call.settings), _wanted(call, request)
    before = dict(zip(("at", "seq", "position"), read_cursor(request.cursor, "o", LAST, 0, 0), strict=True))
    rows = call.tx.rows(ObservationRow, _page(*wanted), **wanted, **before, **call.caller.parameters, size=size + 1)
    last = rows[size - 1] if len(rows) > size else None
    return Observations(
        project_id=wanted.get("project_id"),
        items=[Observation.model_validate_json(row.observation) for row in rows[:size]],
        next_cursor=write_cursor("o", last.at, last.seq, last.position) if last else None,
    )


@handles(OBSERVATION_REMOVE)
def remove(write: Write, request: ObservationRemoval) -> ObservationsRemoved:
    if not (request.all or request.session_id or request.observation_id):
        raise InvalidInput("Say what to erase: an observation_id, a session_id, or `all`.", field="observation_id")
    wanted = _wanted(write, request)
    if project_id := wanted.get("project_id"):
        projects.require(write, Scope.HANDOFF_WRITE, project_id)
    erased = write.tx.tuples(_removal(*wanted), **wanted, **write.caller.parameters)
    records.release(write, erased)
    for project, count in (Counter(project for project, _ in erased) or {project_id: 0}).items():
        write.record("observation_remove", None, {"count": count}, project_id=project)
    if erased:
        write.add_notice("A draft that was made from them stays until it expires or you delete it.")
    return ObservationsRemoved(project_id=project_id, removed=len(erased))


def _wanted(call: Call, request: ObservationQuery) -> dict[str, str]:
    """An id is looked for in every project, unless one is named."""
    by_id = request.session_id or request.observation_id
    project = projects.current(call, request) if request.project_id or not by_id else None
    wanted = {"session_id": request.session_id, "id": request.observation_id}
    if project:
        wanted["project_id"] = project.project_id
    elif request.repository and not by_id:
        call.add_notice("This repository has no project of its own, so this covers all of yours.")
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
