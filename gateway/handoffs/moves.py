"""Making a move from the lifecycle table: the row, its one due time and its event change together."""

from functools import partial
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.call import STREAM, Write
from handoff.gateway.handoffs.lifecycle import LIVE, MAX_LAPSES, Action, State, next_state
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.metrics.recording import move_committed
from handoff.gateway.model import SECOND
from handoff.gateway.settings import Settings
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of
from handoff.gateway.tracing import periods

NO_HOLDER = dict.fromkeys(("holder", "holder_agent", "holder_key", "holder_session", "resume_key", "lease"))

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
    changes |= periods.turn(write.tx, row, after, action)
    seq = write.record(action, after, detail or {}, from_state=before, to_state=state)
    write.tx.update(HandoffRow, row, **changes, changed_seq=seq)
    write.tx.after_commit.append(partial(move_committed, action, before, state, after, write.tx.now))
    return seq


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
    """No version and no event."""
    if row.state == State.ACCEPTED:
        write.tx.update(HandoffRow, row, due_at=due_time(row, write.tx.now, write.settings))


def settle_due(write: Write) -> None:
    """Each move counts from its due time, so the outcome does not depend on when anyone looked."""
    while rows := write.tx.rows(HandoffRow, _DUE, now=write.tx.now):
        for row in rows:
            if row.state != State.ACCEPTED or row.due_at == row.deadline:
                move(write, row, Action.EXPIRE, **NO_HOLDER if row.state in (State.OPEN, State.DRAFT) else {})
            else:
                lapses = row.lapses + 1 if row.approved else 0
                action = Action.GIVE_UP if lapses >= MAX_LAPSES else Action.LAPSE
                move(write, row, action, since=row.due_at, lapses=lapses)
