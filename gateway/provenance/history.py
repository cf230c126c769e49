"""What the event log says of one handoff, and the handoff as it was at a time or a version."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import bindparam, or_, select

from handoff.gateway.base.errors import Forbidden, InvalidInput
from handoff.gateway.base.models import SECOND, resolve, say_time, to_time
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import citations, disclosure, storage
from handoff.gateway.handoffs.api import Actor, ChainStatus, GetRequest, Progress
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, Action, State
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.progress import news_of
from handoff.gateway.handoffs.records import header
from handoff.gateway.handoffs.tables import events
from handoff.gateway.provenance.api import Period
from handoff.gateway.store.sql import Query, cached_query
from handoff.gateway.store.tables import EventRow, HandoffRow, VersionRow, table_of

MOST_TURNS = 100
MOST_VERSIONS = 50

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
_versions = table_of(VersionRow)
_WRITTEN_AT = Query(
    lambda: select(_versions.c.seq).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.version == bindparam("version")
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


class PastState(NamedTuple):
    row: HandoffRow
    chain: Progress


def packet_at(call: Call, row: HandoffRow, version: int, field: str) -> Packet:
    if version > row.version:
        raise InvalidInput(f"{field}: {row.code} has versions 1 to {row.version}.", field=field)
    if version < disclosure.for_caller(call, row).version:
        raise _was_a_draft(row)
    found = storage.load_packet(call, row, version)
    if found.visibility == "private" and row.author != call.caller.subject:
        raise Forbidden(f"That version of {row.code} was private. Get the newest.")
    if not citations.may_read(call, found):
        raise Forbidden(f"That version of {row.code} cites a record that you cannot read. Get the newest.")
    return found


def _was_a_draft(row: HandoffRow) -> Forbidden:
    return Forbidden(f"{row.code} was a draft then, which only its author can read. Get the newest.")


def readable_versions(call: Call, row: HandoffRow, newest: int) -> Iterator[int]:
    """From this version back, among the last `MOST_VERSIONS`."""
    oldest = max(disclosure.for_caller(call, row).version, newest - MOST_VERSIONS + 1)
    for version in range(newest, oldest - 1, -1):
        with suppress(Forbidden):
            packet_at(call, row, version, "version")
            yield version


def as_it_was(call: Call, row: HandoffRow, request: GetRequest) -> PastState | None:
    """Return the handoff at the time or version that is asked for. None if the request is about the present, or about a
    version whose events retention has pruned."""
    if request.as_of is not None:
        if request.version or request.wait:
            raise InvalidInput("as_of: it cannot go with version or wait. Give one of them.", field="as_of")
        moment = resolve(request.as_of, call.tx.now, ago=True)
        if moment < row.created_at:
            made = to_time(row.created_at).isoformat()
            raise InvalidInput(f"as_of: {row.code} did not exist until {made}. Give a later time.", field="as_of")
        if (then := _until(call, row, "at", moment, "as_of")) is None:
            raise InvalidInput(
                f"as_of: the events of {row.code} up to {say_time(moment)} were pruned. Ask for a version instead.",
                field="as_of",
            )
        return then
    if request.version:
        packet_at(call, row, request.version, "version")
        if replaced := call.tx.value(_WRITTEN_AT, id=row.id, version=request.version + 1):
            return _until(call, row, "seq", replaced - 1, "version")
    return None


@cached_query
def _last_change(column: str, own: bool) -> Any:
    changes = select(events).where(events.c.chain_id == bindparam("chain_id"), events.c.to_state.is_not(None))
    changes = changes.where(events.c.handoff_id == bindparam("id")) if own else changes
    return changes.where(events.c[column] <= bindparam("bound")).order_by(events.c.seq.desc()).limit(1)


def _until(call: Call, row: HandoffRow, column: str, bound: int, field: str) -> PastState | None:
    own = call.tx.row(EventRow, _last_change(column, True), chain_id=row.chain_id, id=row.id, bound=bound)
    if own is None:
        return None
    if own.seq < disclosure.for_caller(call, row).seq:
        raise _was_a_draft(row)
    last = call.tx.row(EventRow, _last_change(column, False), chain_id=row.chain_id, bound=bound) or own
    was = _row_after(call, row, own, packet_at(call, row, own.version or 1, field))
    messages = storage.chain_messages(call, row, until=last.seq)
    chain = Progress(
        handoff=header(was),
        latest=header(was),
        standing=_standing(last, messages),
        messages=list(messages.values()),
        artifacts=storage.chain_artifacts(call, was, until=last.seq),
    )
    if own.seq != row.changed_seq:
        call.add_notice(f"This is {row.code} as it was. It is now {row.state}, at version {row.version}.")
    return PastState(was, chain)


def _standing(event: EventRow, messages: dict[int, Message]) -> ChainStatus:
    state = State(event.to_state or "")
    standing = news_of(event, messages) or ChainStatus(cursor=event.seq, state=state, at=to_time(event.at))
    if state is State.WAITING:
        standing.message = next((said for said in reversed(messages.values()) if said.kind == "question"), None)
    return standing


def _row_after(call: Call, row: HandoffRow, event: EventRow, written: Packet) -> HandoffRow:
    """Leases and deadlines leave no history, so an earlier row has none."""
    if event.seq == row.changed_seq:
        return row
    changes = storage.header_columns(written)
    changes.update(due_at=None, deadline=None, holder=None, holder_session=None, successor_id=None)
    changes |= {"state": event.to_state, "version": event.version, "changed_seq": event.seq, "updated_at": event.at}
    was: HandoffRow = type(row)(**vars(row) | changes)
    for turn in turns(call, was):
        if turn.action == Action.RESUME:
            was.holder, was.holder_agent = turn.subject, turn.agent
        elif turn.to_state in (State.OPEN, State.DRAFT):
            was.holder = None
    return was
