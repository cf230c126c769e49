"""Erasing what is old, a small batch to a transaction: ended sign-ins, and under `retention` handoffs and events."""

import asyncio
import logging
from functools import partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, bindparam, delete, exists, or_, select

from handoff.gateway.actions.delete import erase
from handoff.gateway.admin.api import ERASE_OLD, FORGET_ENDED, PRUNE_OLD, SweepRequest, Swept
from handoff.gateway.audit import chain
from handoff.gateway.auth.tables import GrantRow, LoginRow
from handoff.gateway.base.caller import CLOCK
from handoff.gateway.base.models import SECOND, Batched, Request
from handoff.gateway.base.settings import Settings
from handoff.gateway.delivery.outbox.records import ACTIVE, subscriptions
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.dispatcher import Dispatcher
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.jobs import SERVER, BackgroundJob, in_batches, require_server
from handoff.gateway.handoffs.records import handoffs, is_live
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, TokenRow, table_of

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 3600
_LOOKED_AT_ONCE, _ERASED_AT_ONCE = 200, 20

_in_chain, _sub = handoffs.c.chain_id == bindparam("chain_id"), subscriptions.c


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
_KEPT = 7 * 86_400 * SECOND
"""After it expires. A stream goes on under the access token that opened it, for as long as its sign-in lasts."""
_AT_ONCE = 500

_tokens, _grants, _logins = (table_of(row) for row in (TokenRow, GrantRow, LoginRow))
_pushes_with = table_of(SubscriptionRow).c.token_id


def _is_owed() -> ColumnElement[bool]:
    """A push config or a webhook has yet to be told of the chain's last change."""
    follows = or_(_sub.chain_id.is_(None), _sub.chain_id == handoffs.c.chain_id)
    behind = and_(_sub.project_id == handoffs.c.project_id, follows, _sub.cursor < handoffs.c.changed_seq)
    return exists().where(_sub.state == ACTIVE, behind)


def job(settings: Settings) -> BackgroundJob:
    run = partial(enforce, trusts_clock=False)
    return BackgroundJob(run, every=min(_PAUSE_SECONDS, settings.retention or _PAUSE_SECONDS))


async def enforce(dispatcher: Dispatcher, *, trusts_clock: bool = True) -> None:
    """Erase what is old. Unless it `trusts_clock`, it stops for an hour of running time after the clock has jumped."""

    async def settled() -> None:
        await dispatcher.sweep()
        while not trusts_clock and (seconds := dispatcher.seconds_to_settle()):
            logger.warning("The clock has jumped, so retention waits for %d minutes.", seconds / 60)
            await asyncio.sleep(seconds)

    await settled()
    await in_batches(FORGET_ENDED)(dispatcher)
    for operation in (ERASE_OLD, PRUNE_OLD) if dispatcher.settings.retention else ():
        after: int | None = 0
        while after is not None:
            await settled()
            after = (await dispatcher.call(operation, SERVER, {"after": after})).next_after


@handles(ERASE_OLD)
def erase_handoffs(call: Call, request: SweepRequest) -> Swept:
    cut_off, erased = _cut_off(call), 0
    rows = call.tx.rows(HandoffRow, _HANDOFFS_AFTER, after=request.after)
    for row in rows:
        if row.created_at >= cut_off:
            return Swept(removed=erased, next_after=None)
        if not row.deleted_at and not call.tx.value(_NEEDS_CONTENT, chain_id=row.chain_id, cut_off=cut_off):
            erase(call.writing().acting_as(CLOCK), row, {"retention": True})
            erased += 1
        if erased == _ERASED_AT_ONCE:
            return Swept(removed=erased, next_after=row.seq)
    return Swept(removed=erased, next_after=rows[-1].seq if rows else None)


@handles(PRUNE_OLD)
def prune_events(call: Call, request: SweepRequest) -> Swept:
    """Replace one batch of old events by checkpoints. A handoff keeps its whole trail for as long as any of its chain
    is stored."""
    cut_off = _cut_off(call)
    looked_at = call.tx.rows(EventRow, chain.EVENTS_AFTER, after=request.after, limit=_LOOKED_AT_ONCE)
    old = [event for event in looked_at if event.at < cut_off]
    chains = {event.chain_id for event in old if event.chain_id}
    needed = {chain_id for chain_id in chains if call.tx.value(_NEEDS_EVENTS, chain_id=chain_id)}
    runs = _sound_runs(call, [event for event in old if event.chain_id not in needed])
    pruned = sum(map(len, runs))
    if runs:
        write = call.writing().acting_as(CLOCK)
        for each in runs:
            chain.prune(write, each)
        write.record("prune", None, {"events": pruned, "first_seq": runs[0][0].seq, "last_seq": runs[-1][-1].seq})
    # Older events may follow those that a wrong clock dated in the future.
    passed = [event for event in looked_at if not cut_off <= event.at <= call.tx.now]
    return Swept(removed=pruned, next_after=passed[-1].seq if passed else None)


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
    require_server(call)
    return max(0, call.tx.now - int(call.settings.retention * SECOND)) if call.settings.retention else 0


# Erasing ended sign-ins. Each refresh leaves two tokens behind, and a login may hold a provider's credential.


class _Step(NamedTuple):
    find: Query
    erase: Query


def _step(table: Table, *is_ended: ColumnElement[bool]) -> _Step:
    return _Step(
        Query(lambda: select(table.c.id).where(*is_ended).limit(_AT_ONCE)),
        Query(lambda: delete(table).where(table.c.id == bindparam("id"))),
    )


_STEPS = (
    _step(
        _tokens,
        _tokens.c.grant_id.is_not(None),
        _tokens.c.expires_at < bindparam("before"),
        _tokens.c.id.not_in(select(_pushes_with).where(_pushes_with.is_not(None))),
    ),
    _step(_grants, ~exists().where(_tokens.c.grant_id == _grants.c.id)),
    _step(_logins, _logins.c.confirmed_at < bindparam("before"), ~exists().where(_grants.c.login_id == _logins.c.id)),
)


@handles(FORGET_ENDED)
def forget_sign_ins(call: Call, request: Request) -> Batched:
    """One batch. What has ended cannot come back, so the search needs no write lock."""
    for step in _STEPS:
        if ended := [row_id for (row_id,) in call.tx.tuples(step.find, before=call.tx.now - _KEPT)]:
            call.defer(partial(_erase, step.erase, ended))
            return Batched(more=True)
    return Batched(more=False)


def _erase(erase: Query, ended: list[str], write: Write) -> None:
    for row_id in ended:
        write.tx.run(erase, id=row_id)
