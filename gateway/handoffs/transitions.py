"""Changing a handoff's state. Its row, its one due time and its event change together."""

import secrets
from collections.abc import Sequence
from functools import partial
from typing import Any

from pydantic import JsonValue
from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth.agents.presence import note_activity
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import STREAM, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.handoffs import (
    chunks,
    citations,
    conversations,
    held_requests,
    idempotency,
    ids,
    inheritance,
    messages,
    policy,
    proofs,
    records,
    storage,
    telemetry,
    usage,
)
from handoff.gateway.handoffs.api import KEPT_WHOLE
from handoff.gateway.handoffs.indexing import catch_up, reindex
from handoff.gateway.handoffs.lifecycle import (
    APPROVAL_REFUSE,
    APPROVAL_REQUEST,
    AWAITS_APPROVAL,
    HELD,
    LIVE,
    MAX_LAPSES,
    REFUSED,
    UNDELIVERED,
    Action,
    State,
    next_state,
)
from handoff.gateway.handoffs.messages import Artifact, Envelope, Message, Part
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.telemetry import move_committed
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

NO_HOLDER = dict.fromkeys(("holder", "holder_agent", "holder_key", "holder_session", "resume_key", "lease"))

IN_TREE = ("parent_id", "parent_chain_id", "tree_id", "depth")
_WORTH_OF_A_POINT = 600 * SECOND
"""Priority counts as time already waited, so what has waited longer than that is never overtaken."""

_STATUS_ON_ENTRY = {State.COMPLETED: "complete", State.SUPERSEDED: "superseded"}
_is_due = handoffs.c.due_at <= bindparam("now")
_DUE = Query(lambda: select(handoffs).where(_is_due).order_by(handoffs.c.due_at).limit(200))
_event = table_of(EventRow).c
_ATTACHED = Query(
    lambda: (
        select(_event.seq)
        .where(_event.chain_id == bindparam("chain_id"), _event.action == Action.ATTACH)
        .where(_event.at >= bindparam("since"))
        .order_by(_event.seq)
        .limit(1)
    )
)
_PARTS_TO_CANCEL = Query(
    lambda: select(handoffs).where(
        handoffs.c.parent_chain_id == bindparam("chain_id"),
        handoffs.c.successor_id.is_(None),
        or_(records.is_live(), handoffs.c.has_parts),
    )
)
_UNRESTRICTED = Query(
    lambda: select(handoffs).where(handoffs.c.chain_id == bindparam("chain_id"), handoffs.c.restricted_to.is_(None))
)


def due_time(row: HandoffRow, since: int, settings: Settings) -> int | None:
    """When the clock next acts on a row that entered its state, or was renewed, at `since`."""
    if row.state not in LIVE:
        return None
    if row.state == State.ACCEPTED:
        lease_end = since + (row.lease_length or 0)
        return min(lease_end, row.deadline or lease_end)
    if row.deadline or row.kept:
        return row.deadline
    return since + int((settings.draft_lifetime if row.state == State.DRAFT else settings.open_lifetime) * SECOND)


def move(
    write: Write,
    row: HandoffRow,
    action: Action,
    detail: dict[str, Any] | None = None,
    *,
    since: int | None = None,
    **changes: Any,
) -> int:
    """Returns the event's number. Whether the caller may make the move has been settled before."""
    before = State(row.state)
    state = next_state(before, action, approved=changes.get("approved", row.approved))
    if action is Action.RESUME:
        policy.check_take(write, row)
    if state not in LIVE:
        changes["approval"] = None
        if row.caller_proof and not proofs.is_still_needed(write, row):
            changes["caller_proof"] = None
    if row.approval == policy.CHANGE and "approval" in changes:
        drop_change(write, row, "The last change or message still waited for approval, and was not passed on.")
    is_reopened = state is State.OPEN and row.approval != policy.TASK and policy.comes_back_from_another(write, row)
    changes |= {"state": state, "updated_at": write.tx.now}
    if state in _STATUS_ON_ENTRY:
        changes["status"] = _STATUS_ON_ENTRY[state]
    traced = write.trace.moving(row, state, passes_on=action is Action.SUPERSEDE) if write.trace else None
    if traced and not row.traceparent:  # Made where nothing was traced, so its trace begins here.
        changes |= {"traceparent": traced.traceparent, "tracestate": traced.state}
    after: HandoffRow = type(row)(**vars(row) | changes)
    lifetime_changed = after.deadline != row.deadline or (after.kept != row.kept and state != State.ACCEPTED)
    if state != before or (action is Action.RESUME and state is State.ACCEPTED) or lifetime_changed:
        changes["due_at"] = due_time(after, since or write.tx.now, write.settings)
    changes |= telemetry.turn(write.tx, row, after, action)
    seq = write.record(action, after, (detail or {}) | _awaiting(after), from_state=before, to_state=state)
    write.tx.update(HandoffRow, row, **changes, changed_seq=seq)
    note_activity(write, row.project_id)
    undelivered = UNDELIVERED in (detail or {})
    write.tx.after_commit.append(partial(move_committed, action, before, state, after, write.tx.now, undelivered))
    if state not in LIVE:
        usage.count_ending(write, row)
        if state is State.CANCELLED and row.has_parts:
            _cancel_parts(write, row)
    elif is_reopened and policy.needs_approval(write, row):
        ask_for_approval(write, row)
    return seq


def _cancel_parts(write: Write, row: HandoffRow) -> None:
    said = Envelope(parts=[Part(text="The work that this is a part of was cancelled.")])
    for part in write.tx.rows(HandoffRow, _PARTS_TO_CANCEL, chain_id=row.chain_id):
        if part.state not in LIVE:  # Its own parts may have run on.
            _cancel_parts(write, part)
            continue
        seq = move(write, part, Action.CANCEL, {"with_parent": True}, **{} if part.state in HELD else NO_HOLDER)
        storage.add_message(write, part, seq, said, kind="reason", side="sender")


def _awaiting(row: HandoffRow) -> dict[str, Any]:
    """For an event's detail: though the row may be open, nobody can take it yet."""
    return {"awaits_approval": True} if row.approval == policy.TASK else {}


def ask_for_approval(write: Write, row: HandoffRow, what: str = policy.TASK, **detail: Any) -> None:
    if (row.approval, what) == (policy.CHANGE, policy.TASK):
        drop_change(
            write, row, "The last change or message was not passed on: the whole task waits for approval again."
        )
    write.tx.update(HandoffRow, row, approval=what)
    note(write, row, APPROVAL_REQUEST, detail)
    write.add_notice(AWAITS_APPROVAL)


def drop_change(write: Write, row: HandoffRow, why: str) -> None:
    """Forget the request that waits for approval, and tell its sender."""
    held_requests.drop(write, row)
    write.tx.update(HandoffRow, row, approval=None)
    said = Envelope(parts=[Part(text=why)], metadata=REFUSED)
    storage.add_message(write, row, note(write, row, APPROVAL_REFUSE), said, kind="reason", side="holder")


def hide_chain(write: Write, row: HandoffRow, audience: str) -> None:
    """Restrict all of the row's chain. Its earlier handoffs would show how the work goes on."""
    for link in write.tx.rows(HandoffRow, _UNRESTRICTED, chain_id=row.chain_id):
        with citations.watching_audience(write, link):
            write.tx.update(HandoffRow, row if link.id == row.id else link, restricted_to=audience)


def note(write: Write, row: HandoffRow, action: str, detail: dict[str, Any] | None = None) -> int:
    """Record a change that is no move, such as more of a stream, and return its event's number. It has no span."""
    seq = write.record(action, row, detail or {}, from_state=row.state, to_state=row.state)
    write.tx.update(HandoffRow, row, changed_seq=seq, updated_at=write.tx.now)
    return seq


def note_chunks(write: Write, row: HandoffRow, detail: dict[str, Any]) -> int:
    """Record that artifacts came, and return the event's number. Only a holder's first are a move, with a span."""
    attached = write.tx.tuples(_ATTACHED, chain_id=row.chain_id, since=row.held_since or 0)
    return note(write, row, STREAM, detail) if attached else move(write, row, Action.ATTACH, detail)


def renew(write: Write, row: HandoffRow) -> None:
    """Extend the holder's lease. No version and no event."""
    if row.state == State.ACCEPTED:
        write.tx.update(HandoffRow, row, due_at=due_time(row, write.tx.now, write.settings))


@when_due("handoffs")
def expire_due(write: Write) -> None:
    """Make the moves that have come due. Each move counts from its due time, so the outcome does not depend on when
    anyone looked."""
    while rows := write.tx.rows(HandoffRow, _DUE, now=write.tx.now):
        for row in rows:
            if row.state != State.ACCEPTED or row.due_at == row.deadline:
                move(write, row, Action.EXPIRE, **NO_HOLDER if row.state in (State.OPEN, State.DRAFT) else {})
            else:
                lapses = row.lapses + 1 if row.approved else 0
                action = Action.GIVE_UP if lapses >= MAX_LAPSES else Action.LAPSE
                move(write, row, action, since=row.due_at, lapses=lapses)


def open_row(
    write: Write,
    packet: Packet,
    envelope: Envelope | None,
    copy_of: Packet | None,
    detail: dict[str, Any],
    *,
    original: Envelope | None = None,
    relayed: bool = False,
    encoded: str | None = None,
    **given: Any,
) -> tuple[HandoffRow, Message | None]:
    """Store a new handoff. `original` is its message before masking, which is kept if a remote agent may have it.
    `encoded` is its packet's text, if that is known already."""
    caller, now = write.caller, write.tx.now
    cited = citations.check(write, packet, copy_of)
    encoded = encoded or storage.encode_packet(write, packet)
    handoff_id = given.get("id") or ids.new_id(now)
    code = write.tx.shared(idempotency.Taken).new_code()
    approved = given["save_intent"] == "explicit"
    row = new_row(
        HandoffRow,
        **{"id": handoff_id, "chain_id": handoff_id, "kept": False} | given | storage.header_columns(packet),
        code=code,
        author=caller.subject,
        token_agent=caller.token_agent,
        claimed_agent=caller.claimed_agent,
        source_key=agent_key(caller.agent),
        door=caller.door,
        waiting_since=now if approved else None,
        version=1,
        state=State.OPEN if approved else State.DRAFT,
        approved=approved,
        lapses=0,
        term_count=0,
        cites=False,
        created_at=now,
        updated_at=now,
    )
    row.thread_id = row.thread_id or ids.new_id(now)
    row.due_at = due_time(row, now, write.settings)
    row.queued_at = now - (row.priority or 0) * _WORTH_OF_A_POINT
    earlier = records.earlier(write, row)
    vars(row).update(policy.send(write, row, row.target_key, earlier))
    if write.trace and (traced := write.trace.creating(row, earlier or records.parent(write, row))):
        row.traceparent, row.tracestate = traced.traceparent, traced.state

    detail = (
        detail
        | {"supersedes": row.predecessor_id, "retry_of": row.retry_of_id, "parent": row.parent_id}
        | _awaiting(row)
    )
    row.seq = row.changed_seq = row.unindexed_seq = write.record("create", row, detail, to_state=row.state)
    write.tx.insert(HandoffRow, row)
    note_activity(write, row.project_id)
    write.tx.after_commit.append(partial(move_committed, "create", None, row.state, row, now))
    storage.add_version(write, row, row.seq, encoded)
    inheritance.note_retractions(write, row, packet, copy_of)
    citations.keep(write, row, packet, cited)
    write.tx.follow_ups.add(catch_up)
    write.about(row)
    message = _add_request(write, row, envelope, original, relayed) if envelope and envelope.parts else None
    after_addressing(write, row, asks=bool(row.approval))
    return row, message


def after_addressing(write: Write, row: HandoffRow, *, asks: bool) -> None:
    """Do what its agent's policy still calls for once the row is stored."""
    policy.check_readers(write, row)
    if row.restricted_to and row.approved and row.predecessor_id:
        hide_chain(write, row, row.restricted_to)
    if asks:
        ask_for_approval(write, row)


def _add_request(
    write: Write, row: HandoffRow, envelope: Envelope, original: Envelope | None, relayed: bool
) -> Message:
    agent = conversations.remote_recipient(write, row) if relayed or original not in (None, envelope) else None
    if not (agent and conversations.begin(write, row, agent, relayed=relayed).passes_secrets):
        original = None
    elif original != envelope:
        write.add_notice(KEPT_WHOLE)
    return storage.add_message(write, row, row.seq, envelope, original, is_first=True, kind="request", side="sender")


def deliver(
    write: Write,
    row: HandoffRow,
    action: Action,
    detail: dict[str, Any],
    result: JsonValue,
    artifacts: Sequence[Artifact],
) -> None:
    if result is not None:
        if any(artifact.artifact_id == messages.RESULT_ID for artifact in artifacts):
            raise InvalidInput("artifacts: the id 'result' would replace the result. Give another.", field="artifacts")
        artifacts = [Artifact(artifact_id=messages.RESULT_ID, name="result", parts=[as_part(result)]), *artifacts]
    usage.note_tokens(write, row, (artifact.metadata for artifact in artifacts))
    storage.add_artifacts(write, row, move(write, row, action, detail), artifacts)
    if action is Action.COMPLETE:  # Chunks are indexed once, at the end.
        chunks.drop_tails(write, row)
        reindex(write, row)


def as_part(result: JsonValue) -> Part:
    return Part(text=result) if isinstance(result, str) else Part(data=result)


def take(write: Write, row: HandoffRow, detail: dict[str, Any], **terms: Any) -> None:
    """Make the caller the holder. `terms` are the lease's columns that are asked for or carried on; the rest start
    afresh."""
    fresh: dict[str, Any] = {
        "holder": write.caller.subject,
        "holder_agent": write.caller.agent,
        "holder_key": agent_key(write.caller.agent),
        "lease": secrets.token_hex(8),
        "lease_length": int(write.settings.lease * SECOND),
    }
    move(write, row, Action.RESUME, detail, **NO_HOLDER | fresh | terms)


def succeed(write: Write, predecessor: HandoffRow, detail: dict[str, Any]) -> dict[str, Any]:
    """Mark a handoff as superseded, and return what its successor inherits. The move alone, once it is known to be
    allowed."""
    successor_id = ids.new_id(write.tx.now)
    move(write, predecessor, Action.SUPERSEDE, detail | {"successor": successor_id}, successor_id=successor_id)
    return {
        "id": successor_id,
        "chain_id": predecessor.chain_id,
        "predecessor_id": predecessor.id,
        "thread_id": predecessor.thread_id,
        **{name: getattr(predecessor, name) for name in ("kept", "priority", "has_parts", *IN_TREE)},
    }
