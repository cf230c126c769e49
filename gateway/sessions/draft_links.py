"""A rescued draft and the handoff that it adds to are one piece of work: what ends one ends the other."""

from sqlalchemy import ColumnElement, bindparam, literal_column, select

from handoff.gateway.base.agent_names import same_agent
from handoff.gateway.base.terms import index_terms
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import ids, rights
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.records import fetch, handoffs, is_live, select_readable
from handoff.gateway.handoffs.transitions import NO_HOLDER, move
from handoff.gateway.sessions import held
from handoff.gateway.sessions.held import held_by
from handoff.gateway.sessions.records import acting_session, find_session
from handoff.gateway.sessions.tables import RescueRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

_rescues = table_of(RescueRow)
_RESCUE = Query(lambda: select(_rescues).where(_rescues.c.handoff_id == bindparam("id")))
_bases = handoffs.alias()
_based_on_it = (
    select(_rescues.c.handoff_id)
    .join(_bases, _bases.c.id == _rescues.c.base_id)
    .where(_bases.c.chain_id == bindparam("chain_id"))
)
_DRAFTS_ON = Query(lambda: select_readable(handoffs.c.id.in_(_based_on_it), is_live(), ~handoffs.c.approved))


def rescue_of(call: Call, row: HandoffRow) -> RescueRow | None:
    return call.tx.row(RescueRow, _RESCUE, id=row.id) if row.save_intent == "auto" else None


def base_of(call: Call, row: HandoffRow) -> HandoffRow | None:
    """Return the handoff that a draft adds to, only while it is live and the caller's to end: held by them, or their
    own and waiting for no one else."""
    rescue = rescue_of(call, row) if row.author == call.caller.subject else None
    base = held.find(call, rescue.base_id) if rescue else None
    if base is None or base.state not in LIVE:
        return None
    subject = call.caller.subject
    unclaimed = base.state not in HELD and base.author == subject
    return base if base.holder == subject or (unclaimed and not is_for_another_person(call, base)) else None


def root_of(call: Call, row: HandoffRow) -> HandoffRow:
    base = base_of(call, row)
    return root_of(call, base) if base else row


def is_for_another_person(call: Call, row: HandoffRow) -> bool:
    return row.assignee_key is not None and row.assignee_key not in ids.person_keys(call.caller.subject)


def past_rescues(call: Call, row: HandoffRow, lease: str | None) -> HandoffRow:
    """Return the handoff that a write is meant for. A holder is not told that a rescue replaced its handoff, so its
    writes go on to the draft."""
    if row.successor_id and row.holder == call.caller.subject and rights.is_holder(call, row, lease):
        successor = held.find(call, row.successor_id)
        if successor and rescue_of(call, successor):
            return past_rescues(call, successor, lease)
    return row


def retire(write: Write, row: HandoffRow, in_favour_of: HandoffRow | None = None) -> None:
    detail = held.BY_RESCUE | {"replaced_by": in_favour_of.id if in_favour_of else None}
    move(write, row, Action.CANCEL, detail, **NO_HOLDER)


def drafts_on(call: Call, base: HandoffRow) -> list[HandoffRow]:
    return fetch(call, _DRAFTS_ON, chain_id=base.chain_id)


def ever_added_to() -> ColumnElement[bool]:
    """Return a condition on handoffs. Where it is false, `drafts_on` finds nothing."""
    rescued = select(_rescues.c.handoff_id).join(_bases, _bases.c.id == _rescues.c.base_id)
    first = rescued.where(_bases.c.chain_id == handoffs.c.chain_id).limit(literal_column("1"))
    return first.scalar_subquery().is_not(None)  # PostgreSQL may answer an EXISTS by reading every rescue.


def is_from_git_alone(row: HandoffRow) -> bool:
    """What `handoff draft` makes with no log and no goal, which any rescued draft betters."""
    return row.state == State.DRAFT and row.session_id is None and row.goal.startswith("Continue the work on ")


def retire_drafts_on(write: Write, base: HandoffRow, in_favour_of: HandoffRow) -> None:
    for draft in drafts_on(write, base):
        if draft.id != in_favour_of.id:
            retire(write, draft, in_favour_of)


def held_by_saver(call: Call, request: CreateRequest, project_id: str) -> list[HandoffRow]:
    """What the saving session holds, its own draft included, with the likeliest predecessor first."""
    session_id = acting_session(call, project_id, request.session_id, call.caller.agent, call.tx.now)
    if session_id is None:
        return []
    held = held_by(call, project_id, session_id, or_lapsed=True)
    return sorted(held, key=lambda row: (not _alike(row.goal, request), row.state == State.DRAFT))


def draft_of_session(call: Call, request: CreateRequest, project_id: str) -> HandoffRow | None:
    """What hooks rescued of the session, which an automatic save from its log replaces."""
    session = find_session(call, project_id, request.session_id) if request.session_id else None
    draft = held.find(call, session.draft_id) if session else None
    return draft if draft and draft.state == State.DRAFT else None


def is_aside(call: Call, request: CreateRequest, held: HandoffRow) -> bool:
    """Whether a save is plainly about something other than the work that its session holds."""
    if request.thread_id not in (None, held.thread_id):
        return True
    to_another = request.assignee or (request.target_agent and not same_agent(request.target_agent, call.caller.agent))
    reports_progress = request.changed_files or request.completed
    return bool(to_another or request.message) and not reports_progress and not _alike(held.goal, request)


def _alike(goal: str, request: CreateRequest) -> bool:
    held, saved = index_terms(goal), index_terms(request.goal or request.summary or "")
    return 3 * len(held & saved) >= min(len(held), len(saved))
