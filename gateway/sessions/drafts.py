"""Rescue: turning what a session did, and has not saved, into its one draft."""

from dataclasses import replace
from typing import Any

from sqlalchemy import select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key, same_agent
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import TooLarge
from handoff.gateway.base.models import SECOND, to_micros
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import citations, quota, storage, transitions
from handoff.gateway.handoffs.indexing import reindex
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.packet import Packet, Workspace
from handoff.gateway.handoffs.records import senders
from handoff.gateway.handoffs.transitions import NO_HOLDER, due_time, move
from handoff.gateway.sessions import draft_links, held, records, session_state
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.records import sessions, settled_plans
from handoff.gateway.sessions.rescue.packet import rescued
from handoff.gateway.sessions.tables import ObservedSessionRow, RescueRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow

_own = select(sessions).where(records.own_here(sessions))
_MOST_RESCUED_AT_ONCE = 10  # The newest. This is under the write lock, and later starts take the rest.
_WITH_NEWS = Query(lambda: _own.where(sessions.c.has_news).order_by(sessions.c.last_at))
_WITH_WORK = Query(
    lambda: _own.where(sessions.c.worked_at > sessions.c.settled_at).order_by(sessions.c.worked_at.desc()).limit(5)
)


def rescue_idle_sessions(
    write: Call, project_id: str, except_session_id: str | None, workspace: Workspace | None
) -> list[HandoffRow]:
    """Makes or refreshes the drafts of the caller's other sessions. With no news it writes nothing, even in a read."""
    if not projects.may(write, Scope.HANDOFF_WRITE, project_id):
        return []
    idle = [each for each in with_news(write, project_id) if each.session_id != except_session_id]
    made = [rescue(write.writing(), each, workspace) for each in idle[-_MOST_RESCUED_AT_ONCE:]]
    return [draft for draft in made if draft]


def with_news(call: Call, project_id: str) -> list[ObservedSessionRow]:
    return call.tx.rows(ObservedSessionRow, _WITH_NEWS, **call.caller.parameters, project_id=project_id)


def adding_to(call: Call, save: HandoffRow) -> ObservedSessionRow | None:
    """The session whose waiting draft holds all of the caller's own open save, and more."""
    if save.state != State.OPEN or save.author != call.caller.subject or draft_links.is_for_another_person(call, save):
        return None
    for draft in draft_links.drafts_on(call, save):
        session = records.find_session(call, save.project_id, draft.session_id or "")
        if session and session.draft_id == draft.id and draft.state == State.DRAFT:
            current = session.earlier_id == draft.id or (session.earlier_id, session.earlier_version) == (
                save.id,
                save.version,
            )
            if current and senders(call, save) == {call.caller.subject}:
                return session
    return None


def fold(write: Write, session: ObservedSessionRow, save: HandoffRow) -> HandoffRow:
    """One draft in place of the save and the draft beside it, as when any handoff that its author holds is rescued."""
    [beside] = [draft for draft in draft_links.drafts_on(write, save) if draft.id == session.draft_id]
    acting = _as_its_agent(write, session)
    draft = _open(acting, session, storage.load_packet(write, beside), save, replaces=True)
    if (stale := held.find(write, beside.id)) and stale.state in LIVE:
        draft_links.retire(acting, stale, draft)
    write.tx.update(ObservedSessionRow, session, draft_id=draft.id)
    return draft


def recent(call: Call, project_id: str) -> tuple[list[Observation], Packet | None]:
    """The caller's newest session with work in it, less what it has finished, saved or thrown away, and its packet."""
    for session in call.tx.rows(ObservedSessionRow, _WITH_WORK, **call.caller.parameters, project_id=project_id):
        session_state.catch_up(call, session)
        steps = session_state.open_steps(call, session)
        if (packet := rescued(steps)) or any(step.kind in ("edit", "plan", "command") for step in steps):
            return steps, packet
    return [], None


def rescue(write: Write, session: ObservedSessionRow, seen_from: Workspace | None = None) -> HandoffRow | None:
    """Returns the session's draft, if this made or changed it."""
    write, stored = _as_its_agent(write, session), new_row(ObservedSessionRow, **vars(session))
    for outdated in session_state.catch_up(write, session):
        draft_links.retire(write, outdated)
    try:
        draft = _draft(write, session, _workspace(session, seen_from))
        session.has_news = False
    except TooLarge as refusal:  # Raised before anything is written. The observations wait for another try.
        write.add_notice(f"No draft was saved of a session of {session.agent}. {refusal}")
        draft = None
    session.seen_seq = write.tx.last_seq
    write.tx.update(ObservedSessionRow, stored, **vars(session))
    return draft


def _as_its_agent(write: Write, session: ObservedSessionRow) -> Write:
    """A draft is from the agent that did the work, whichever one's call leads to it."""
    vouched = write.caller.token_agent if same_agent(write.caller.token_agent, session.agent) else None
    caller = replace(write.caller, token_agent=vouched, claimed_agent=session.agent)
    return write.acting_as(caller, shares_notices=True)


def _workspace(session: ObservedSessionRow, seen_from: Workspace | None) -> Workspace | None:
    """The next session may be on another branch or in another worktree, so what this one reported comes first."""
    if session.workspace is None:
        return seen_from
    own = Workspace.model_validate_json(session.workspace)
    if seen_from and own.branch in (None, seen_from.branch) and own.cwd in (None, seen_from.cwd):
        return seen_from.model_copy(update=own.model_dump(exclude_none=True))
    return own


def _draft(write: Write, session: ObservedSessionRow, workspace: Workspace | None) -> HandoffRow | None:
    steps = session_state.open_steps(write, session)
    if not steps:
        return None
    draft = held.find(write, session.draft_id)
    if draft is None and session.earlier_id is None:
        session_state.carry_on(session, session_state.work_continued(write, steps, session, workspace))
    source = held.find(write, session.earlier_id)
    earlier = storage.load_packet(write, source, session.earlier_version) if source else None
    # A draft that adds to other work cannot just go when its investigation ends, so it says how that ended.
    packet = rescued(steps, earlier, settled_plans(write, session), any_request=bool(draft and earlier))
    if packet is None or packet == earlier:
        if draft and earlier is None and draft.state == State.DRAFT:  # Its plan is done, and it changed no file.
            draft_links.retire(write, draft)
            session.draft_id = None
        return None

    replaces = draft is None and source is not None and _may_replace(write, session, source)
    named = draft.name if draft else source.name if source and replaces else None
    changes = {"name": named, "target_agent": None, "assignee": None, "workspace": workspace or packet.workspace}
    packet = packet.model_copy(update=changes)
    if packet.status in ("complete", "superseded"):
        packet.status = "active"
    packet.citations = citations.still_citable(write, packet)
    session.drafted_at = to_micros(steps[-1].at)
    if draft and packet == storage.load_packet(write, draft):
        return None
    _require_room(write, session.project_id, packet)
    if draft:
        _refresh(write, session, draft, packet)
    else:
        draft = _open(write, session, packet, source, replaces=replaces)
    session.draft_id = draft.id
    return draft


def _may_replace(call: Call, session: ObservedSessionRow, source: HandoffRow) -> bool:
    """A draft is private, so it never stands in for what another person waits for, or for the session's own save."""
    if source.state not in LIVE or source.state == State.WAITING or senders(call, source) != {call.caller.subject}:
        return False
    holds = held.holding_session(call, source) == session.session_id
    if not source.approved:
        return holds or source.state not in HELD
    return holds and not session_state.saved_on_purpose(call, session, source)


def _require_room(write: Write, project_id: str, packet: Packet) -> None:
    size = len(storage.encode_packet(write, packet).encode()) + quota.uncounted(write)
    if 0 < write.settings.max_project_bytes < size + quota.stored_bytes(write, project_id):
        raise TooLarge("The project is full (max_project_bytes). Delete handoffs that are no longer needed.")


def _open(
    write: Write, session: ObservedSessionRow, packet: Packet, source: HandoffRow | None, *, replaces: bool
) -> HandoffRow:
    place: dict[str, Any] = {"project_id": session.project_id, "thread_id": source.thread_id if source else None}
    place["restricted_to"] = source and source.restricted_to
    # The session is its lapsed holder: it can write to it and its save supersedes it, while any other may take it.
    holder = {
        "holder": write.caller.subject,
        "holder_agent": session.agent,
        "holder_key": agent_key(session.agent),
        "holder_session": session.session_id,
        "lease_length": int(write.settings.lease * SECOND),
    }
    base = source if source and source.state in LIVE else None
    if source and replaces:
        base = draft_links.base_of(write, source)
        if held.holding_session(write, source) == session.session_id:
            holder |= {name: getattr(source, name) for name in NO_HOLDER if name != "holder_session"}
        place |= transitions.succeed(write, source, held.BY_RESCUE) | {"deadline": source.deadline}
    draft, _ = transitions.open_row(
        write, packet, None, packet, held.BY_RESCUE, session_id=session.session_id, save_intent="auto", **place
    )
    write.tx.update(HandoffRow, draft, **holder)
    worked_at = session.worked_at or session.last_at
    write.tx.insert(RescueRow, new_row(RescueRow, handoff_id=draft.id, base_id=base and base.id, worked_at=worked_at))
    return draft


def _refresh(write: Write, session: ObservedSessionRow, draft: HandoffRow, packet: Packet) -> None:
    write.about(draft)
    cited, encoded = citations.check(write, packet, packet), storage.encode_packet(write, packet)
    changes = storage.header_columns(packet) | {"version": draft.version + 1}
    storage.add_version(write, draft, move(write, draft, Action.UPDATE, held.BY_RESCUE, **changes), encoded)
    write.tx.update(HandoffRow, draft, due_at=due_time(draft, write.tx.now, write.settings))
    citations.keep(write, draft, packet, cited)
    reindex(write, draft)
    if rescue_row := draft_links.rescue_of(write, draft):
        write.tx.update(RescueRow, rescue_row, worked_at=session.worked_at or session.last_at)
