"""What the event log says of one handoff."""

from itertools import zip_longest

from sqlalchemy import bindparam, or_, select

from handoff.gateway.call import Call
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.replies import Actor
from handoff.gateway.lineage.models import Period
from handoff.gateway.lineage.tables import events
from handoff.gateway.model import SECOND, to_time
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow

MOST_TURNS = 100

_is_turn = or_(events.c.from_state.is_(None), events.c.from_state != events.c.to_state, events.c.action == "resume")
_TURNS = Query(
    lambda: (
        select(events)
        .where(events.c.chain_id == bindparam("chain_id"), events.c.seq.between(bindparam("first"), bindparam("last")))
        .where(events.c.handoff_id == bindparam("id"), events.c.to_state.is_not(None), _is_turn)
        .order_by(events.c.seq.desc())
        .limit(MOST_TURNS)
    )
)


def turns(call: Call, row: HandoffRow) -> list[EventRow]:
    """The latest changes of state or holder up to the row's last change, oldest first."""
    return call.tx.rows(EventRow, _TURNS, chain_id=row.chain_id, id=row.id, first=row.seq, last=row.changed_seq)[::-1]


def periods(changes: list[EventRow], now: int) -> list[Period]:
    found: list[Period] = []
    taking = None
    for event, following in zip_longest(changes, changes[1:]):
        state = State(event.to_state or "")
        taking = event if event.action == Action.RESUME else taking if state in HELD else None
        if state not in LIVE:
            break
        period = Period(state=state, started_at=to_time(event.at), seconds=0, trace_id=event.trace_id)
        if taking:
            period.holder, period.door = Actor(subject=taking.subject or "", agent=taking.agent), taking.door
        if following:
            period.ended_at, period.ended_by = to_time(following.at), following.action
        period.seconds = max(0, (following.at if following else now) - event.at) / SECOND
        found.append(period)
    return found
