"""Work that is newer than the handoff which a resume came to, and that nobody saved."""

from collections.abc import Iterator

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.api import ResumeRequest
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.sessions import draft_links, drafts, offers, records, session_state
from handoff.gateway.sessions.held import held_by
from handoff.gateway.sessions.rescue.packet import rescued
from handoff.gateway.sessions.rescue.wording import line, looks_finished
from handoff.gateway.sessions.start import place_of
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import new_row
from handoff.gateway.store.tables import HandoffRow

_MOST_AT_ONCE = 10


def rescue_newer(write: Write, row: HandoffRow, request: ResumeRequest) -> bool:
    """Whether any draft was made, so that the choice must be made again."""
    made = [drafts.rescue(write, session) for session, _ in list(_unsaved(write, row, request))]
    return any(made)


def rescue_unheld(write: Call, project_id: str, session_id: str | None) -> None:
    """Rescue the caller's other sessions, but none that would lose what it holds."""
    if not projects.may(write, Scope.HANDOFF_WRITE, project_id):
        return
    asking = records.acting_session(write, project_id, session_id, write.caller.agent, write.tx.now)
    for session in drafts.with_news(write, project_id)[-_MOST_AT_ONCE:]:
        if session.session_id != asking and not held_by(write, project_id, session.session_id):
            drafts.rescue(write.writing(), session)


def name_newer(call: Call, row: HandoffRow, request: ResumeRequest) -> None:
    for session, packet in list(_unsaved(call, row, request))[-1:]:
        files = line(", ".join(file.path for file in packet.changed_files), 200) or "none"
        call.add_notice(
            f"A session of {one_line(session.agent)} has newer work that is not saved: {line(packet.goal, 200)!r} "
            f"(files: {one_line(files)}). Resume without `peek` to get it."
        )
    name_additions(call, row)


def name_additions(call: Call, row: HandoffRow) -> None:
    for draft in draft_links.drafts_on(call, row) if row.author == call.caller.subject else ():
        call.add_notice(f"Work went on after this was saved. Your draft {draft.code} has both: read that too.")


def _unsaved(call: Call, row: HandoffRow, request: ResumeRequest) -> Iterator[tuple[ObservedSessionRow, Packet]]:
    """Oldest first. Work that was named, or sent to the caller, gives way only to what was added to it."""
    is_own = row.author == call.caller.subject
    only_additions = bool(request.handoff_id or row.target_key or row.assignee_key)
    idle = drafts.with_news(call, row.project_id) if is_own or row.holder == call.caller.subject else []
    if not idle:
        return
    asking = records.acting_session(call, row.project_id, request.session_id, call.caller.agent, call.tx.now)
    rescue = draft_links.rescue_of(call, row) if row.state == State.DRAFT else None
    running = {} if request.force else offers.running_elsewhere(call, row.project_id, place_of(request))
    gives_way = offers.is_finished(call, row)
    for session in idle:
        if session.session_id == asking or (session.session_id in running and not request.handoff_id):
            continue
        held = held_by(call, row.project_id, session.session_id)
        if held and not request.force and (not call.caller.agent or same_agent(session.agent, call.caller.agent)):
            continue  # It may still be at work, and a rescue would free what it holds.
        now = new_row(ObservedSessionRow, **vars(session))
        session_state.catch_up(call, now)
        adds = row.id in (now.earlier_id, now.draft_id)
        newer = gives_way or (session.worked_at or 0) > (rescue.worked_at if rescue else row.updated_at)
        if adds or (newer and not only_additions and not (request.force and row.state in HELD)):
            packet = rescued(session_state.open_steps(call, now))
            if packet and (adds or not looks_finished(packet.summary)):
                yield session, packet
