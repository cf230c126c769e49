"""Where a session stands: which of its steps are still unsaved, and which handoff they add to."""

from itertools import dropwhile

from sqlalchemy import bindparam

from handoff.gateway.base.models import to_micros
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import storage
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.packet import Workspace
from handoff.gateway.handoffs.records import fetch, handoffs, latest, select_readable
from handoff.gateway.sessions import draft_links, held, records
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.prompts import continues
from handoff.gateway.sessions.rescue.wording import DERIVED_STEPS
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_OWN_WAITING = Query(
    lambda: (
        select_readable(handoffs.c.project_id == bindparam("project_id"), handoffs.c.state == bindparam("state"))
        .where(handoffs.c.author == bindparam("subject"))
        .order_by(handoffs.c.changed_seq.desc())
        .limit(10)
    )
)


def catch_up(call: Call, session: ObservedSessionRow) -> list[HandoffRow]:
    """Apply what a session has saved, taken and ended since it was last looked at. Changes only the row in hand.
    Returns the session's draft, if what the session did has outdated it."""
    draft, outdated = held.find(call, session.draft_id), []
    if session.draft_id and not (draft and _is_still_its_own(call, session, draft)):
        _let_go(session)
        carry_on(session, _if_live(latest(call, draft)) if draft else None)
        draft = None
    if draft and held.was_edited(call, draft, session.seen_seq):  # Its author's corrections are kept.
        session.settled_at = max(session.settled_at, session.drafted_at or 0)
        carry_on(session, draft)
    for event, row in held.new_events(call, session):
        takes = event.action == Action.RESUME
        if draft and draft.id != row.id:
            if takes and session.earlier_id not in (None, row.id):  # It turns to other work, and that draft stands.
                _let_go(session)
            elif draft.predecessor_id is None:
                outdated.append(draft)
            draft = session.draft_id = None
        if not takes:
            session.settled_at = max(session.settled_at, min(event.at, call.tx.now))
        session.finished = event.action in held.ENDINGS or (not takes and row.state == State.COMPLETED)
        if session.finished:
            carry_on(session, None)
        elif not (takes and draft):
            carry_on(session, row, event.version)
    return outdated


def open_steps(call: Call, session: ObservedSessionRow) -> list[Observation]:
    """Return the steps that are still unsaved. Tidying up after the work has ended is still that work: it takes a new
    prompt to begin more."""
    steps = records.unsettled(call, session)
    source = held.find(call, session.earlier_id)
    if source and session.draft_id is None and (end := latest(call, source)).state == State.COMPLETED:
        session.settled_at, session.finished = max(session.settled_at, end.updated_at), True
        carry_on(session, None)
        steps = [step for step in steps if to_micros(step.at) > session.settled_at]
    return list(dropwhile(lambda step: step.kind != "prompt", steps)) if session.finished else steps


def carry_on(session: ObservedSessionRow, row: HandoffRow | None, version: int | None = None) -> None:
    session.earlier_id, session.earlier_version = (row.id, version or row.version) if row else (None, None)


def saved_on_purpose(call: Call, session: ObservedSessionRow, row: HandoffRow) -> bool:
    return any(event.action in held.SAVES for event in held.events_on(call, session, row))


def work_continued(
    call: Call, steps: list[Observation], session: ObservedSessionRow, workspace: Workspace | None
) -> HandoffRow | None:
    """An agent that is shown a handoff often carries on without accepting it. Its prompts and edits tell."""
    edits = [step for step in steps if step.kind == "edit" and not step.failed]
    edited = {path for step in edits for path in step.paths}
    asked = [step.text for step in steps if step.kind == "prompt" and not step.by_subagent]
    for state in (State.DRAFT, State.OPEN) if edited else ():
        for row in fetch(call, _OWN_WAITING, project_id=session.project_id, state=state.value):
            rescue = draft_links.rescue_of(call, row)
            came_first = (rescue.worked_at if rescue else row.updated_at) <= to_micros(edits[0].at)
            same_branch = workspace is None or None in (row.branch, workspace.branch) or row.branch == workspace.branch
            if came_first and same_branch and not draft_links.is_for_another_person(call, row):
                packet = storage.load_packet(call, row)
                files, work = {file.path for file in packet.changed_files}, [packet.goal, *packet.next_steps[:1]]
                work = [text.partition("\n")[0] for text in work if not text.startswith(DERIVED_STEPS)]
                meant = any(row.code in prompt or continues(prompt, work) for prompt in asked[:3])
                if meant and files and 2 * len(files & edited) >= min(len(files), len(edited)):
                    return row
    return None


def _is_still_its_own(call: Call, session: ObservedSessionRow, draft: HandoffRow) -> bool:
    if draft.approved or draft.state not in LIVE:
        return False
    return draft.state not in HELD or held.holding_session(call, draft) == session.session_id


def _let_go(session: ObservedSessionRow) -> None:
    """What went into the draft is not drafted again."""
    session.settled_at, session.draft_id = max(session.settled_at, session.drafted_at or 0), None


def _if_live(row: HandoffRow) -> HandoffRow | None:
    return row if row.state in LIVE else None
