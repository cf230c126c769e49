"""Erasing what is old, a small batch to a transaction: ended sign-ins, and under `retention` handoffs and events."""

import asyncio
import logging

from sqlalchemy import ColumnElement, and_, bindparam, exists, or_, select

from handoff.gateway.access.caller import CLOCK, owner
from handoff.gateway.audit import chain
from handoff.gateway.audit.models import SweepRequest, Swept
from handoff.gateway.audit.operations import ERASE_OLD, PRUNE_OLD
from handoff.gateway.call import Call, Write
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import Forbidden
from handoff.gateway.handoffs.changing import erase
from handoff.gateway.handoffs.records import handoffs, is_live
from handoff.gateway.model import SECOND
from handoff.gateway.outbox.records import ACTIVE, subscriptions
from handoff.gateway.signin.operations import FORGET_ENDED
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 3600
_LOOKED_AT_ONCE, _ERASED_AT_ONCE = 200, 20

_in_chain, _sub = handoffs.c.chain_id == bindparam("chain_id"), subscriptions.c


def _is_owed() -> ColumnElement[bool]:
    """A push config or a webhook has yet to be told of the chain's last change."""
    follows = or_(_sub.chain_id.is_(None), _sub.chain_id == handoffs.c.chain_id)
    behind = and_(_sub.project_id == handoffs.c.project_id, follows, _sub.cursor < handoffs.c.changed_seq)
    return exists().where(_sub.state == ACTIVE, behind)


_HANDOFFS_AFTER = Query(
    lambda: select(handoffs).where(handoffs.c.seq > bindparam("after")).order_by(handoffs.c.seq).limit(_LOOKED_AT_ONCE)
)
_NEEDS_CONTENT = Query(
    lambda: (
        select(handoffs.c.seq)
        .where(_in_chain, or_(is_live(), handoffs.c.updated_at >= bindparam("cut_off"), _is_owed()))
        .limit(1)
    )
)
_NEEDS_EVENTS = Query(
    lambda: select(handoffs.c.seq).where(_in_chain, or_(handoffs.c.deleted_at.is_(None), _is_owed())).limit(1)
)


async def run(gateway: Gateway) -> None:
    while True:
        await enforce(gateway)
        await asyncio.sleep(min(_PAUSE_SECONDS, gateway.settings.retention or _PAUSE_SECONDS))


async def enforce(gateway: Gateway) -> None:
    """One pass. Replicas may make theirs at the same time."""
    while (forgotten := await gateway.call(FORGET_ENDED, owner("server"), {})).more and not forgotten.notices:
        pass  # A notice says that the store cannot be written.
    for operation in (ERASE_OLD, PRUNE_OLD) if gateway.settings.retention else ():
        after: int | None = 0
        while after is not None:
            after = (await gateway.call(operation, owner("server"), {"after": after})).next_after


def erase_handoffs(call: Call, request: SweepRequest) -> Swept:
    cut_off, erased = _cut_off(call), 0
    rows = call.tx.rows(HandoffRow, _HANDOFFS_AFTER, after=request.after)
    for row in rows:
        if row.created_at >= cut_off:
            return Swept(removed=erased, next_after=None)
        if not row.deleted_at and not call.tx.value(_NEEDS_CONTENT, chain_id=row.chain_id, cut_off=cut_off):
            erase(_as_the_clock(call), row, {"retention": True})
            erased += 1
        if erased == _ERASED_AT_ONCE:
            return Swept(removed=erased, next_after=row.seq)
    return Swept(removed=erased, next_after=rows[-1].seq if rows else None)


def prune_events(call: Call, request: SweepRequest) -> Swept:
    """A handoff keeps its whole trail for as long as any of its chain is stored."""
    cut_off = _cut_off(call)
    looked_at = call.tx.rows(EventRow, chain.EVENTS_AFTER, after=request.after, limit=_LOOKED_AT_ONCE)
    old = [event for event in looked_at if event.at < cut_off]
    chains = {event.chain_id for event in old if event.chain_id}
    needed = {chain_id for chain_id in chains if call.tx.value(_NEEDS_EVENTS, chain_id=chain_id)}
    runs = _sound_runs(call, [event for event in old if event.chain_id not in needed])
    pruned = sum(map(len, runs))
    if runs:
        write = _as_the_clock(call)
        for each in runs:
            chain.prune(write, each)
        write.record("prune", None, {"events": pruned, "first_seq": runs[0][0].seq, "last_seq": runs[-1][-1].seq})
    return Swept(removed=pruned, next_after=old[-1].seq if old else None)


def _sound_runs(call: Call, events: list[EventRow]) -> list[list[EventRow]]:
    """An event whose link is broken stays, or pruning would put a seal on the tampering."""
    runs: list[list[EventRow]] = []
    for event in events:
        continues = bool(runs) and runs[-1][-1].seq == event.seq - 1
        if not chain.follows(call.key, runs[-1][-1].hash if continues else chain.hash_at(call, event.seq - 1), event):
            logger.error("The audit chain is broken at event %s, which is kept. Run `handoff audit verify`.", event.seq)
        elif continues:
            runs[-1].append(event)
        else:
            runs.append([event])
    return runs


def _cut_off(call: Call) -> int:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself applies retention.")
    return max(0, call.tx.now - int(call.settings.retention * SECOND)) if call.settings.retention else 0


def _as_the_clock(call: Call) -> Write:
    return Write(call.writing().tx, CLOCK, call.settings, call.key, call.trace)
