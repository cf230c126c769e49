"""Which handoffs a session holds, and what it did to them."""

import json
from typing import Any, NamedTuple

from sqlalchemy import and_, bindparam, or_, select

from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.handoffs.records import fetch, handoffs, select_readable
from handoff.gateway.sessions import records
from handoff.gateway.sessions.tables import ObservedSessionRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

SAVES = ("create", Action.UPDATE, Action.APPROVE, Action.RELEASE)
ENDINGS = (Action.COMPLETE, Action.FAIL, Action.DECLINE)
BY_RESCUE = {"rescue": True}
"""On the event of a move that the gateway made for a session, as opposed to one that the session asked for."""

_events, _column = table_of(EventRow), handoffs.c
_here, _holds = _column.project_id == bindparam("project_id"), _column.holder == bindparam("subject")


def _newest(*conditions: Any) -> Any:
    return select_readable(_here, *conditions).order_by(_column.changed_seq.desc()).limit(50)


_HELD = Query(lambda: _newest(_holds, _column.state == bindparam("state")))
_TOUCHED = Query(
    lambda: _newest(
        or_(_holds, _column.author == bindparam("subject")),
        and_(_column.changed_seq > bindparam("after"), _column.updated_at >= bindparam("since")),
    )
)
_BY_ID = Query(lambda: select_readable(_column.id == bindparam("id")))
_OWN_MOVES = Query(
    lambda: (
        select(_events)
        .where(_events.c.chain_id == bindparam("chain_id"), _events.c.handoff_id == bindparam("id"))
        .where(_events.c.subject == bindparam("subject"), _events.c.to_state.is_not(None))
        .order_by(_events.c.seq.desc())
        .limit(100)
    )
)


class SessionEvent(NamedTuple):
    event: EventRow
    row: HandoffRow


def find(call: Call, handoff_id: str | None) -> HandoffRow | None:
    return next(iter(fetch(call, _BY_ID, id=handoff_id)), None) if handoff_id else None


def holding_session(call: Call, row: HandoffRow) -> str | None:
    """Of the caller's sessions, the one that holds this, or did until its lease lapsed."""
    if row.holder != call.caller.subject:
        return None
    taken = next((event for event in _own_moves(call, row) if event.action == Action.RESUME), None)
    if taken is None:
        return row.holder_session
    return records.acting_session(call, row.project_id, row.holder_session, row.holder_agent, taken.at)


def held_by(call: Call, project_id: str, session_id: str, *, or_lapsed: bool = False) -> list[HandoffRow]:
    """Return the handoffs that a session holds, newest first."""
    states = (*HELD, State.OPEN, State.DRAFT) if or_lapsed else HELD
    rows = [row for state in states for row in fetch(call, _HELD, project_id=project_id, state=state.value)]
    held = [row for row in rows if holding_session(call, row) == session_id]
    return sorted(held, key=lambda row: -row.changed_seq)


def new_events(call: Call, session: ObservedSessionRow) -> list[SessionEvent]:
    """What the session has saved, taken and ended since it was last looked at, oldest first."""
    rows = fetch(call, _TOUCHED, project_id=session.project_id, after=session.seen_seq, since=session.first_at)
    deeds = [
        SessionEvent(event, row)
        for row in rows
        for event in events_on(call, session, row)
        if event.seq > session.seen_seq
    ]
    return sorted(deeds, key=lambda deed: deed.event.seq)


def events_on(call: Call, session: ObservedSessionRow, row: HandoffRow) -> list[EventRow]:
    return [event for event in _own_moves(call, row) if _doer(call, event, row) == session.session_id]


def was_edited(call: Call, row: HandoffRow, after: int) -> bool:
    return any(event.action == Action.UPDATE and event.seq > after for event in _own_moves(call, row))


def _own_moves(call: Call, row: HandoffRow) -> list[EventRow]:
    """Newest first, and only those that a session asked for about its own work."""
    events = call.tx.rows(EventRow, _OWN_MOVES, chain_id=row.chain_id, id=row.id, subject=call.caller.subject)
    return [event for event in events if not json.loads(event.detail or "{}").keys() & {*BY_RESCUE, "aside"}]


def _doer(call: Call, event: EventRow, row: HandoffRow) -> str | None:
    if event.action not in (*SAVES, *ENDINGS, Action.RESUME):
        return None
    if event.action == "create":
        named = row.session_id
    else:
        named = row.holder_session if (row.holder, row.holder_agent) == (event.subject, event.agent) else None
    return records.acting_session(call, row.project_id, named, event.agent, event.at)
