"""`memory_reflect`: read the run, reason outside any transaction, then propose."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import InvalidInput, NotFound
from handoff.gateway.handoffs import reading, references
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.memory.reasoning import passages
from handoff.gateway.memory.reasoning.asking import ask
from handoff.gateway.memory.reasoning.operations import Reflected, ReflectRequest
from handoff.gateway.memory.reasoning.proposing import grounded, propose
from handoff.gateway.memory.reasoning.provider import Finding, Passage
from handoff.gateway.observations.models import Observation
from handoff.gateway.observations.records import own, sessions, unsettled
from handoff.gateway.observations.tables import ObservedSessionRow
from handoff.gateway.operation import Runs
from handoff.gateway.steps import Steps
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow

_IS_OPEN = Query(lambda: select(handoffs.c.seq).where(handoffs.c.id == bindparam("id"), open_to_its_project()))
_SESSIONS = Query(
    lambda: (
        select(sessions)
        .where(own(sessions), sessions.c.session_id == bindparam("session_id"))
        .order_by(sessions.c.last_at.desc())
    )
)


class _Run(NamedTuple):
    handoff: HandoffRow | None
    session: ObservedSessionRow | None
    project_id: str | None


async def around(steps: Steps, request: ReflectRequest) -> Reflected:
    shown: list[Passage] = await steps.run(_read, Runs.SCAN)
    findings: list[Finding] = []
    if request.lessons:
        types = await ask(steps, lambda reasoner: reasoner.classify(request.lessons))
        findings += map(Finding, request.lessons, types)
    if shown:
        findings += await steps.rules.reflect(shown)
        if steps.model:
            findings += grounded(await ask(steps, lambda reasoner: reasoner.reflect(shown)), shown)
    reply: Reflected = await steps.handle(findings)
    return reply


def reflect(write: Write, request: ReflectRequest, findings: Sequence[Finding]) -> Reflected:
    """The run is looked up again: it may have been deleted or made private while the model thought."""
    run = _find(write, request)
    project_id = run.project_id or projects.destination(write, request, must_choose=True).project_id
    projects.require(write, Scope.MEMORY_WRITE, project_id)
    private = bool(run.session or (run.handoff and not write.tx.value(_IS_OPEN, id=run.handoff.id)))
    items = propose(write, findings, project_id, "private" if private else "project", "reflection")
    if run.handoff and run.handoff.state in LIVE:
        write.notices.append(f"{run.handoff.code} is still {run.handoff.state}, so what it says may yet change.")
    if not items:
        write.notices.append("Nothing new was found to propose. Give what you learned as `lessons`.")
    elif private:
        write.notices.append("These are yours alone, as the run is.")
    return Reflected(items=items)


def observations_since(call: Call, session: ObservedSessionRow, after: int) -> list[Observation]:
    return unsettled(call, new_row(ObservedSessionRow, **vars(session) | {"settled_at": after}))


def _read(call: Call, request: ReflectRequest) -> list[Passage]:
    run = _find(call, request)
    shown = [Passage("account", request.summary)] if request.summary else []
    if run.handoff:
        call.record_read("read", run.handoff)
        shown += passages.of_handoff(reading.whole(call, run.handoff))
    if run.session:
        shown += passages.of_session(observations_since(call, run.session, -1))
    return [passage for passage in shown if passage.text.strip()]


def _find(call: Call, request: ReflectRequest) -> _Run:
    if not (request.handoff_id or request.session_id or request.summary or request.lessons):
        raise InvalidInput("Give a handoff_id, a session_id, a summary or lessons.", field="handoff_id")
    handoff = references.find(call, request.handoff_id, request) if request.handoff_id else None
    session = _session(call, request, request.session_id) if request.session_id else None
    if not (source := handoff or session):
        return _Run(None, None, None)
    projects.require(call, Scope.HANDOFF_READ, source.project_id)
    projects.require(call, Scope.MEMORY_WRITE, source.project_id)
    return _Run(handoff, session, source.project_id)


def _session(call: Call, request: ReflectRequest, session_id: str) -> ObservedSessionRow:
    found = call.tx.rows(ObservedSessionRow, _SESSIONS, subject=call.caller.subject, session_id=session_id)
    if not found:
        raise NotFound("You have no captured session with that id. Try `observation_list`, or give a summary.")
    here = projects.current(call, request)
    return next((row for row in found if here and row.project_id == here.project_id), found[0])
