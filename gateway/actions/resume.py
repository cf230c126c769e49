"""Taking work: exactly one holder, under a lease."""

from typing import Any

from sqlalchemy import ColumnElement, and_, bindparam, case, or_

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents.presence import note_contact
from handoff.gateway.base.agent_names import addresses, agent_key, same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import AlreadyAccepted, MeantForAnother, NothingToResume
from handoff.gateway.base.models import SECOND, Request, say_time
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import ids, policy, reading, records, rights
from handoff.gateway.handoffs.api import PEEK, RESUME, Change, Resumed, ResumeRequest
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, MAX_LAPSES, Action, State
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.records import fetch, handoffs, header, is_live, select_readable
from handoff.gateway.handoffs.transitions import move, renew, take
from handoff.gateway.provenance.overlap import overlap_warnings
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow

_MOST_CANDIDATES = 50
_MOST_OTHERS = 5


@handles(RESUME)
def resume(write: Write, request: ResumeRequest) -> Resumed:
    _rescue_beside_running(write, request)
    row, others = _choose(write, request)
    if row is None:
        return _unsaved(write, request, others)
    projects.require(write, Scope.HANDOFF_WRITE, row.project_id)
    if row.state in LIVE:
        policy.check_take(write, row)
    lease = None
    if _is_plan_left_to_lapse(write, row, request):
        row = _reopened(write, row)
    if row.state in LIVE and not _is_continuing(write, row, request):
        row, others, lease = _with_newer_work(write, row, others, request)
    if row.state not in LIVE:
        raise rights.illegal(write, row, Action.RESUME)
    continuing = _is_continuing(write, row, request)
    remote = rights.check_takeover(write, row)
    detail = {"continued": True} if continuing else _claim(write, row, request)
    earlier_sessions = [] if continuing else _earlier_sessions(write, row, request)
    asked = {
        "lease": lease,
        "lease_length": int(request.lease_seconds * SECOND) if request.lease_seconds else None,
        "holder_session": request.session_id,
        "resume_key": resume_key(write, request.idempotency_key),
    }
    earlier = {name: getattr(row, name) for name in asked} if continuing else {}
    terms = earlier | {name: value for name, value in asked.items() if value}
    if continuing and row.state in HELD and rights.is_holder(write, row, None):
        write.tx.update(HandoffRow, row, **terms)
        renew(write, row)
        write.record_read("read", row)
    else:
        take(write, row, detail, **terms)
    if remote:
        rights.announce_takeover(write, row, remote)
    if row.state == State.ACCEPTED and row.lapses == MAX_LAPSES - 1:
        write.add_notice(
            f"Its lease has lapsed {row.lapses} times, and once more ends it as failed. "
            "Before you stop, save it again, complete it or `release` it. To only read it, use `peek`."
        )
    if write.caller.agent:
        note_contact(write, row.project_id, write.caller.agent)
    resumed = _briefed(write, row, request, others, row.lease)
    resumed.earlier_sessions = earlier_sessions
    return resumed


@handles(PEEK)
def peek(call: Call, request: ResumeRequest) -> Resumed:
    request = request.model_copy(update={"peek": True})
    row, others = _choose(call, request)
    if row is None:
        return _unsaved(call, request, others)
    from handoff.gateway.sessions.unsaved import name_newer

    reading.note_read(call, row, request.lease)
    name_newer(call, row, request)
    return _briefed(call, row, request, others, None)


def _is_plan_left_to_lapse(call: Call, row: HandoffRow, request: ResumeRequest) -> bool:
    """The fifth lapse is meant to stop a job that kills its workers, not a person who asks for their plan by name."""
    own = row.author == row.holder == call.caller.subject and not rights.recipient_of(row)
    by_name = row.name_key and row.name_key == ids.name_key(request.handoff_id)
    return bool(own and row.lapses >= MAX_LAPSES and by_name and not records.ever_retried(call, row))


def _reopened(write: Write, row: HandoffRow) -> HandoffRow:
    from handoff.gateway.actions.create import retry  # Saving may itself take the work.

    copy = records.find(write, retry(write, Change(handoff_id=row.id)).handoff_id, Request())
    if row.kept:
        move(write, copy, Action.KEEP, kept=True)
    write.add_notice(
        f"{row.code} ended when its lease lapsed {MAX_LAPSES} times. {copy.code} is a copy of its packet, without its "
        f"deadline. `get` shows any answers and comments under {row.code}."
    )
    return copy


def _with_newer_work(
    write: Write, row: HandoffRow, others: list[HandoffRow], request: ResumeRequest
) -> tuple[HandoffRow, list[HandoffRow], str | None]:
    """What to take once unsaved work is counted, and the lease that it shares with a save that it replaced."""
    from handoff.gateway.sessions import (
        drafts,  # Rescue itself saves and takes handoffs.
        held,
        unsaved,
    )

    allowed = request.force or row.state in HELD or rights.is_recipient(write, row)
    if allowed and unsaved.rescue_newer(write, row, request):
        chosen, others = _choose(write, request)
        row = chosen or records.latest(write, held.find(write, row.id) or row)
    session, lease = drafts.adding_to(write, row) if allowed else None, None
    if session and session.session_id != request.session_id:
        take(write, row, held.BY_RESCUE)  # So that its code still serves the new holder.
        saved, lease, row = row.code, row.lease, drafts.fold(write, session, row)
        write.add_notice(f"Work went on after {saved} was saved. {row.code} has both, and takes its place.")
        others = [other for other in others if other.session_id != session.session_id]
    else:
        unsaved.name_additions(write, row)
    write.about(row)
    return row, others, lease


def resume_key(call: Call, key: str | None) -> str | None:
    return call.key.digest("idempotency", key)[:32] if key else None


def _is_continuing(call: Call, row: HandoffRow, request: ResumeRequest) -> bool:
    if request.lease and request.lease == row.lease:
        return True
    same_session = bool(request.session_id) and request.session_id == row.holder_session
    same_request = bool(request.idempotency_key) and resume_key(call, request.idempotency_key) == row.resume_key
    return row.holder == call.caller.subject and (same_session or same_request)


def _earlier_sessions(call: Call, row: HandoffRow, request: ResumeRequest) -> list[str]:
    """A caller that gives no session may well be the one that its agent had."""
    earlier = ((row.author, row.source_key, row.session_id), (row.holder, row.holder_key, row.holder_session))
    return sorted(
        {
            session
            for subject, agent, session in earlier
            if subject == call.caller.subject and session and session != request.session_id
            if request.session_id or agent != agent_key(call.caller.agent)
        }
    )


def _held_by_own_other_agent(call: Call, row: HandoffRow) -> bool:
    """Both must have names: a caller without one may well be the same agent."""
    caller = call.caller
    named = bool(caller.agent and row.holder_agent)
    return (
        row.state in HELD and row.holder == caller.subject and named and not same_agent(row.holder_agent, caller.agent)
    )


def _claim(call: Call, row: HandoffRow, request: ResumeRequest) -> dict[str, Any]:
    """Refuse a new holder, or return what the event should say about how they came in."""
    if row.state in HELD:
        holder = records.holder_of(row)
        own = _held_by_own_other_agent(call, row)
        if not own and not request.force:
            until = (
                f"whose lease ends at {say_time(row.due_at)}"
                if row.state == State.ACCEPTED and row.due_at
                else "who waits for an answer"
            )
            raise AlreadyAccepted(
                f"{row.code} is held by {holder}, {until}. Read it without taking it (`peek`), pick another "
                "(`list`), or take it over (`force`). If that holder is you, pass your `lease`.",
                state=row.state,
            )
        call.add_notice(f"You took this over from {holder}, whose writes to it are refused from now on.")
        return {"takeover": True, "forced": not own or None}
    if rights.is_recipient(call, row):
        return {}
    if not request.force:
        raise MeantForAnother(
            f"{row.code} is meant for {rights.recipient_of(row)}. If that is you, say so with `agent`; "
            "else read it with `peek`, or take it anyway with `force`.",
            state=row.state,
        )
    return {"forced": True}


@cached_query
def _own_or_addressed(address_count: int) -> Any:
    column, subject = handoffs.c, bindparam("subject", type_=handoffs.c.author.type)
    addressed = or_(any_of(column.target_key, "address", address_count), any_of(column.assignee_key, "person", 2))
    unaddressed = and_(column.author == subject, column.target_key.is_(None), column.assignee.is_(None))
    held = or_(*(column.state == state for state in HELD))
    return _best_first(
        or_(and_(~held, or_(addressed, unaddressed)), and_(held, column.holder == subject)), _MOST_CANDIDATES
    )


def _best_first(condition: ColumnElement[bool], limit: int) -> Any:
    here_first = [
        case((handoffs.c[name] == bindparam(name), 0), else_=1) for name in ("resume_key", "project_id", "branch")
    ]
    return select_readable(is_live(), condition).order_by(*here_first, handoffs.c.changed_seq.desc()).limit(limit)


_OTHERS = Query(lambda: _best_first(handoffs.c.id != bindparam("id"), _MOST_OTHERS))
_ran_out = or_(
    handoffs.c.state == State.EXPIRED, and_(handoffs.c.state == State.FAILED, handoffs.c.lapses >= MAX_LAPSES)
)
_LAST_RUN_OUT = Query(
    lambda: (
        select_readable(_ran_out, handoffs.c.author == bindparam("subject"))
        .order_by(handoffs.c.changed_seq.desc())
        .limit(1)
    )
)


def _choose(call: Call, request: ResumeRequest) -> tuple[HandoffRow | None, list[HandoffRow]]:
    if request.handoff_id:
        call.about(reading.followed(call, records.find(call, request.handoff_id, request)))
        return call.handoff, []

    project = projects.current(call, request)
    here = {
        "project_id": project.project_id if project else None,
        "branch": request.repository.branch if request.repository else None,
        "resume_key": resume_key(call, request.idempotency_key),
    }
    names = addresses(call.caller.agent)
    person = spread("person", ids.person_keys(call.caller.subject))
    candidates = fetch(call, _own_or_addressed(len(names)), **here, **spread("address", names), **person)
    fitting = [row for row in candidates if _fits(call, row, request, here["project_id"])]
    call.about(_pick(call, _on_offer(call, fitting, request), request))
    others = fetch(call, _OTHERS, **here, id=call.handoff.id if call.handoff else "")
    return call.handoff, others


def _on_offer(call: Call, fitting: list[HandoffRow], request: ResumeRequest) -> list[HandoffRow]:
    """Less what a session in another worktree is doing. Finished work gives way to its project's unfinished work."""
    from handoff.gateway.sessions import offers

    running, free = _running(call, request) if fitting else {}, []
    for row in fitting:
        if (there := offers.worked_on_in(call, row, running)) and not _is_continuing(call, row, request):
            call.add_notice(f"{row.code} was left alone: {_at_work(there)}. To take it anyway, resume it by its code.")
        else:
            free.append(row)
    for place, row in enumerate(free):
        if row.project_id != free[0].project_id:
            break
        if _is_continuing(call, row, request) or not offers.is_finished(call, row):
            return free[place:]
    return free


def _running(call: Call, request: ResumeRequest) -> dict[str, Workspace]:
    from handoff.gateway.sessions.offers import running_elsewhere
    from handoff.gateway.sessions.start import place_of, project_here

    project = project_here(call, request) if request.repository and not request.force else None
    return running_elsewhere(call, project.project_id, place_of(request)) if project else {}


def _at_work(there: Workspace) -> str:
    branch = f", on {one_line(there.branch)}" if there.branch else ""
    return f"a session of yours is at work in another worktree{branch}"


def _rescue_beside_running(write: Write, request: ResumeRequest) -> None:
    """Only as drafts do the work of a running session, and that of the others, stand apart."""
    from handoff.gateway.sessions.start import project_here
    from handoff.gateway.sessions.unsaved import rescue_unheld

    if not request.handoff_id and _running(write, request) and (project := project_here(write, request)):
        rescue_unheld(write, project.project_id, request.session_id)


def _unsaved(call: Call, request: ResumeRequest, others: list[HandoffRow]) -> Resumed:
    from handoff.gateway.memory.continuation import continuation  # Rescue itself saves and takes handoffs.

    held = next((row for row in others if row.state in HELD and row.holder == call.caller.subject), None)
    taking = held and (
        f"Another session of yours holds {held.code}. If it has stopped, take the work with "
        f'{{"handoff_id": "{held.code}", "force": true}}, or `handoff resume {held.code} --force`.'
    )
    if running := _running(call, request):
        taking = taking or f"Nothing waits here, and {_at_work(next(iter(running.values())))}."
    elif resumed := continuation(call, request):
        if taking:
            call.add_notice(taking)
        resumed.others = [header(other) for other in others]
        return resumed
    lines, headers = records.as_choices(others)
    advice = f" Resume one of these by its code:{lines}" if others else " No live handoff is in any of your projects."
    for row in [] if others else fetch(call, _LAST_RUN_OUT):
        if not records.retry_of(call, row):
            advice += f" The last of yours to run out of time:{records.as_choices([row])[0]}\n{rights.way_back(row)}"
    raise NothingToResume((taking or "Nothing here is your own or meant for you.") + advice, candidates=headers)


def _pick(call: Call, fitting: list[HandoffRow], request: ResumeRequest) -> HandoffRow | None:
    """An agent with work addressed to it takes that first, or one person's workers would rob each other."""
    best = next(iter(fitting), None)
    if best and best.state == State.DRAFT:
        from handoff.gateway.sessions.draft_links import is_from_git_alone

        here = (row for row in fitting if (row.project_id, row.branch) == (best.project_id, best.branch))
        if is_from_git_alone(best):
            return next((row for row in here if row.state == State.DRAFT and row.session_id), best)
    if best and _held_by_own_other_agent(call, best) and not _is_continuing(call, best, request):
        nearby = (row for row in fitting if row.project_id == best.project_id)
        return next((row for row in nearby if row.state == State.OPEN and row.target_key), best)
    return best


def _fits(call: Call, row: HandoffRow, request: ResumeRequest, project_id: str | None) -> bool:
    """Work that belongs to another repository is listed, not taken."""
    if row.project_id != project_id:
        other_repository = projects.named(call, row.project_id).kind == projects.REPOSITORY
        if request.project_id or (request.repository and other_repository):
            return False
    if request.peek:
        return row.state in HELD or rights.is_recipient(call, row)
    if not projects.may(call, Scope.HANDOFF_WRITE, row.project_id):
        return False
    if not policy.may_take(call, row):
        return False
    if row.state in HELD:
        return request.force or _is_continuing(call, row, request) or _held_by_own_other_agent(call, row)
    return rights.is_recipient(call, row)


def _briefed(
    call: Call, row: HandoffRow, request: ResumeRequest, others: list[HandoffRow], lease: str | None
) -> Resumed:
    brief = write_brief(reading.whole(call, row), request.budget, [*request.warnings, *overlap_warnings(call, row)])
    return Resumed(**vars(header(row)), brief=brief, lease=lease, others=[header(other) for other in others])
