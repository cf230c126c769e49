"""The user's own work that is named, but neither shown to a new session nor taken by a resume with no reference."""

from sqlalchemy import bindparam, select

from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import rights, storage
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.sessions import held, records
from handoff.gateway.sessions.draft_links import drafts_on, rescue_of
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.records import observations, sessions
from handoff.gateway.sessions.rescue.wording import looks_finished
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_QUIET = 30 * 60 * SECOND
"""A session that was killed says nothing, so one is taken to run until it has been silent for this long."""

_LATELY_SEEN = Query(
    lambda: (
        select(sessions)
        .where(records.own_here(sessions), sessions.c.last_at > bindparam("since"))
        .order_by(sessions.c.last_at.desc())
        .limit(50)
    )
)
_LAST_STEPS = Query(
    lambda: (
        select(observations.c.observation)
        .where(records.own_here(observations), observations.c.session_id == bindparam("session_id"))
        .order_by(*records.NEWEST_FIRST)
        .limit(10)
    )
)


def is_finished(call: Call, row: HandoffRow) -> bool:
    """A save is as finished as the draft of what was done after it."""
    rescued = (each for each in _with_additions(call, row) if each.state == State.DRAFT and each.save_intent == "auto")
    return row.status == "complete" or any(looks_finished(storage.load_packet(call, each).summary) for each in rescued)


def running_elsewhere(call: Call, project_id: str, here: Workspace) -> dict[str, Workspace]:
    """Return the caller's sessions that are at work in other worktrees, by id, with where each is."""
    asked = {**call.caller.parameters, "project_id": project_id}
    found = {}
    for session in call.tx.rows(ObservedSessionRow, _LATELY_SEEN, **asked, since=call.tx.now - _QUIET):
        there = Workspace.model_validate_json(session.workspace or "{}")
        if _is_another_worktree(there, here):
            steps = call.tx.tuples(_LAST_STEPS, **asked, session_id=session.session_id)
            if _is_running([Observation.model_validate_json(text) for (text,) in steps]):
                found[session.session_id] = there
    return found


def worked_on_in(call: Call, row: HandoffRow, running: dict[str, Workspace]) -> Workspace | None:
    """Return where one of those sessions has this work in hand. What it saved on purpose is for others to take,
    unless it has worked on since."""
    if not running:
        return None
    if row.state in HELD:
        return running.get(held.holding_session(call, row) or "")
    rescued = (each for each in _with_additions(call, row) if each.state == State.DRAFT and rescue_of(call, each))
    return next((running[each.session_id] for each in rescued if each.session_id in running), None)


def _with_additions(call: Call, row: HandoffRow) -> list[HandoffRow]:
    is_own = row.author == call.caller.subject and not rights.recipient_of(row)
    return [row, *(drafts_on(call, row) if is_own else ())]


def _is_another_worktree(there: Workspace, here: Workspace) -> bool:
    """Git gives a branch to one worktree at a time. Another branch in the same folder is only a switch."""
    if not (there.repo and here.repo):
        return False
    if there.cwd and here.cwd and (there.cwd == here.cwd or there.branch == here.branch is None):
        return there.cwd != here.cwd
    return there.branch != here.branch


def _is_running(newest_first: list[Observation]) -> bool:
    """A harness goes on reporting that it is idle after a usage limit has stopped it."""
    last = next((step for step in newest_first if step.kind not in ("notification", "assistant")), None)
    return last is not None and last.kind != "session_end" and not (last.kind == "stop" and last.failed)
