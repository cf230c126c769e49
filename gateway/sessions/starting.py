"""Choosing what a new session is shown, and what it is only told of. Neither claims anything."""

from typing import Any

from sqlalchemy import ColumnElement, bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.agents import same_agent
from handoff.gateway.access.models import Project
from handoff.gateway.call import Call
from handoff.gateway.handoffs import contents, reading, rights
from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.model import SECOND
from handoff.gateway.observations.drafts import rescue_idle_sessions
from handoff.gateway.observations.lineage import is_from_git_alone, rescue_of
from handoff.gateway.observations.rescue.wording import looks_finished
from handoff.gateway.sessions.models import Greeting, SessionStartRequest
from handoff.gateway.sessions.place import project_here, same_place
from handoff.gateway.sessions.wording import Mention, Standing, write_greeting
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_MOST_CANDIDATES = 25
_MOST_ANNOUNCED = 5
_EXPIRY_IS_NEWS_FOR = 3 * 86_400 * SECOND
_WORDLESS = (Action.RESUME, Action.RENEW, Action.KEEP)

_column, _events = handoffs.c, table_of(EventRow)


def _newest(*conditions: ColumnElement[bool]) -> Any:
    here = _column.project_id == bindparam("project_id")
    return select_readable(here, *conditions).order_by(_column.changed_seq.desc()).limit(_MOST_CANDIDATES)


_is_own = _column.author == bindparam("subject")
_OWN_ON_BRANCH = Query(lambda: _newest(is_live(), _is_own, _column.branch == bindparam("branch")))
_OWN = Query(lambda: _newest(is_live(), _is_own))
_OWN_UNSENT = Query(lambda: _newest(is_live(), _is_own, _column.target_key.is_(None), _column.assignee_key.is_(None)))
_OTHERS = Query(lambda: _newest(is_live(), ~_is_own))
_EXPIRED = Query(lambda: _newest(_column.state == State.EXPIRED, _is_own).limit(1))
_OTHERS_ACTIONS = Query(
    lambda: (
        select(_events.c.action)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.handoff_id == bindparam("id"))
        .where(_events.c.subject != bindparam("subject"))
        .distinct()
    )
)


def session_start(call: Call, request: SessionStartRequest) -> Greeting:
    project = project_here(call, request)
    if project is None:
        return Greeting(text=write_greeting(None, Standing.WAITS, [], []))
    rescue_idle_sessions(call, project.project_id, request.session_id, request.workspace)

    standings = [(row, _standing(call, row, request)) for row in _candidates(call, request, project)]
    chosen, standing = _choose(request, standings)
    news = [each for each in standings if each[0] is not chosen and each[1] not in (Standing.THIS, Standing.NOT_YOURS)]
    mentions = [_mention(call, row, why) for row, why in news[:_MOST_ANNOUNCED]]
    shown = None
    if chosen:
        call.handoff = chosen
        call.record_read("read", chosen)
        shown = reading.whole(call, chosen)
    warnings = request.warnings if chosen and request.checked in (None, chosen.id) else []
    text = write_greeting(shown, standing, warnings, mentions)
    here = request.workspace.branch if request.workspace else None
    elsewhere = [row.id for row, _ in news[:_MOST_ANNOUNCED] if here and row.branch not in (None, here)]
    announced = [mention.handoff for mention in mentions]
    return Greeting(text=text, shown=shown, announced=announced, on_other_branches=elsewhere)


def _candidates(call: Call, request: SessionStartRequest, project: Project) -> list[HandoffRow]:
    """The caller's own come first, and of those, this branch's."""
    here = {"project_id": project.project_id}
    branch = request.repository.branch if request.repository else None
    on_branch = fetch(call, _OWN_ON_BRANCH, **here, branch=branch) if branch else []
    newest = fetch(call, _OWN, **here)
    if len(newest) == _MOST_CANDIDATES:  # A queue of delegated jobs must not hide the work that waits for the caller.
        newest += fetch(call, _OWN_UNSENT, **here)
    own = list({row.id: row for row in (*on_branch, *newest)}.values())
    worked_at = _times_of_work(call, own)
    own.sort(key=lambda row: (bool(branch) and row.branch != branch, -worked_at[row.id]))
    if not own:
        own = [row for row in fetch(call, _EXPIRED, **here) if call.tx.now - row.updated_at < _EXPIRY_IS_NEWS_FOR]
    if project.kind != projects.REPOSITORY:
        own = [row for row in own if same_place(contents.load_packet(call, row).workspace, request.workspace)]
    others = fetch(call, _OTHERS, **here)
    addressed = [row for row in others if row.target_key or row.assignee_key]
    # Only a few are announced, and old drafts must not crowd out a task that was sent to the caller.
    return list({row.id: row for row in (*own[:1], *addressed, *own[1:], *others)}.values())


def _times_of_work(call: Call, rows: list[HandoffRow]) -> dict[str, int]:
    """A draft that was rescued late is only as new as its work, but never older than the save that it adds to."""
    times = {row.id: row.updated_at for row in rows}
    for row in rows:
        if row.state == State.DRAFT and (rescue := rescue_of(call, row)):
            times[row.id] = max(rescue.worked_at, times.get(rescue.base_id or "", 0) + 1)
    rescued = [times[row.id] for row in rows if row.state == State.DRAFT and row.session_id]
    for row in filter(is_from_git_alone, rows if rescued else ()):
        times[row.id] = min(times[row.id], max(rescued) - 1)
    return times


def _standing(call: Call, row: HandoffRow, request: SessionStartRequest) -> Standing:
    caller, held = call.caller, row.state in HELD
    holds = held and row.holder == caller.subject
    if row.author != caller.subject:
        return Standing.ANOTHERS if holds or (not held and rights.is_recipient(call, row)) else Standing.NOT_YOURS
    if row.state == State.EXPIRED:
        return Standing.EXPIRED
    if request.session_id and request.session_id == (row.holder_session if held else row.session_id):
        return Standing.THIS
    other_agent = caller.agent and row.holder_agent and not same_agent(row.holder_agent, caller.agent)
    if held:
        if not (holds and (other_agent or row.state == State.ACCEPTED)):
            return Standing.HELD
    elif not rights.is_recipient(call, row):
        return Standing.SENT
    if row.status == "complete" or (request.looks_finished and request.checked in (None, row.id)):
        return Standing.FINISHED
    rescued = row.state == State.DRAFT and row.save_intent == "auto"
    if row.id in request.finished or (rescued and looks_finished(contents.load_packet(call, row).summary)):
        return Standing.FINISHED
    if held and not other_agent:
        return Standing.HELD if _others_wrote(call, row) else Standing.TAKEN
    if row.lapses and row.holder and not held:
        return Standing.LAPSED
    return Standing.EDITED if _others_wrote(call, row) else Standing.WAITS


def _choose(
    request: SessionStartRequest, standings: list[tuple[HandoffRow, Standing]]
) -> tuple[HandoffRow | None, Standing]:
    """After compaction a session is in the middle of its own work. Else only the newest counts, shown or not."""
    if request.source == "compact":
        wanted, passed_over = Standing.THIS, set(Standing) - {Standing.THIS}
    else:
        wanted, passed_over = Standing.WAITS, {Standing.ANOTHERS, Standing.NOT_YOURS, Standing.SENT, Standing.HELD}
    counted = sorted((each for each in standings if each[1] not in passed_over), key=lambda e: e[1] is Standing.TAKEN)
    row, standing = next(iter(counted), (None, wanted))
    if standing is Standing.TAKEN:  # Only when nothing waits, since its holder may still be at work.
        return row, standing
    return row if standing is wanted else None, wanted


def _others_wrote(call: Call, row: HandoffRow) -> bool:
    done = call.tx.tuples(_OTHERS_ACTIONS, chain_id=row.chain_id, id=row.id, subject=call.caller.subject)
    return any(action in tuple(Action) and action not in _WORDLESS for (action,) in done)


def _mention(call: Call, row: HandoffRow, standing: Standing) -> Mention:
    own_words = row.author == call.caller.subject and not _others_wrote(call, row)
    return Mention(header(row), standing, row.author, own_words)
