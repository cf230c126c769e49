"""What a server asks of the store in order to send: what is due, a lease on it, and a record of each attempt."""

import random
from collections import Counter

from sqlalchemy import and_, bindparam, case, exists, or_, select

from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden, NotFound, Unauthenticated
from handoff.gateway.feed import ANY_CHANGE, SUBSCRIBED
from handoff.gateway.handoffs.records import handoffs
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.model import SECOND
from handoff.gateway.outbox import notifications, records
from handoff.gateway.outbox.models import Due, DueRequest, Turn, TurnRequest
from handoff.gateway.outbox.records import ACTIVE, DEAD, DONE, HEALTHY, IS_CHANGE, events, subscriptions
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.request import Request
from handoff.gateway.store.sql import Query

_AT_ONCE, _AT_ONCE_TO_ONE_RECEIVER = 256, 16
_LONGEST_DELAY_SECONDS = 600
_LEASE_MARGIN_SECONDS = 10

_sub = subscriptions.c
_is_behind = case(
    (
        _sub.chain_id.is_(None),
        exists().where(handoffs.c.project_id == _sub.project_id, handoffs.c.changed_seq > _sub.cursor),
    ),
    else_=exists().where(events.c.chain_id == _sub.chain_id, events.c.seq > _sub.cursor, IS_CHANGE),
)
_ANY_ACTIVE = Query(lambda: select(_sub.id).where(_sub.state == ACTIVE).limit(1))
_BEHIND = Query(
    lambda: (
        select(_sub.id, _sub.receiver, _sub.due_at)
        .where(_sub.state == ACTIVE, or_(_sub.lease.is_not(None), _is_behind))
        .order_by(_sub.due_at, _sub.cursor)
    )
)
_BY_ID = Query(lambda: select(subscriptions).where(_sub.id == bindparam("id")))
_SPENT = Query(
    lambda: (
        select(_sub.id)
        .join_from(subscriptions, handoffs, and_(handoffs.c.id == _sub.handoff_id, _sub.state != ACTIVE))
        .where(or_(_sub.due_at <= bindparam("now"), handoffs.c.deleted_at.is_not(None)))
    )
)


def due(call: Call, request: DueRequest) -> Due:
    """No receiver gets more than its share of a process's sends, so a slow one cannot hold up the rest."""
    _require_server(call)
    busy, chosen = set(request.busy), list[str]()
    behind = call.tx.tuples(_BEHIND)
    load = Counter(receiver for subscription_id, receiver, _ in behind if subscription_id in busy)
    for subscription_id, receiver, due_at in behind:
        if due_at > call.tx.now:
            call.awaited_until = due_at
            break
        has_room = load[receiver] < _AT_ONCE_TO_ONE_RECEIVER and len(busy) + len(chosen) < _AT_ONCE
        if has_room and subscription_id not in busy:
            load[receiver] += 1
            chosen.append(subscription_id)
    if not chosen:
        call.awaited = (ANY_CHANGE if call.tx.value(_ANY_ACTIVE) else SUBSCRIBED,)
    return Due(subscription_ids=chosen)


def turn(write: Write, request: TurnRequest) -> Turn:
    _require_server(write)
    tx, settings = write.tx, write.settings
    row = tx.row(SubscriptionRow, _BY_ID, id=request.subscription_id)
    if row is None or row.state != ACTIVE or (row.lease != request.lease and row.due_at > tx.now):
        return Turn()
    if request.error:
        _fail(write, row, request)
        return Turn()
    if request.delivered:
        tx.update(SubscriptionRow, row, **HEALTHY, cursor=max(row.cursor, request.delivered))
    try:
        found, goes_on = (None, True) if request.renew_only else notifications.next_for(write, row)
    except (Unauthenticated, Forbidden, NotFound):
        _bury(write, row, "Its creator's token or access has ended. Add it again with one that is in force.")
        return Turn()
    if found or request.renew_only:
        lease_end = tx.now + int((settings.outbound_timeout + _LEASE_MARGIN_SECONDS) * SECOND)
        tx.update(SubscriptionRow, row, lease=request.lease, due_at=lease_end)
        return Turn(destination=records.destination_of(write, row), notification=found)
    # A finished config is kept for a while, for clients that read it back.
    due_at = tx.now if goes_on else tx.now + int(settings.push_lifetime * SECOND)
    tx.update(SubscriptionRow, row, **HEALTHY, state=ACTIVE if goes_on else DONE, lease=None, due_at=due_at)
    return Turn()


def tidy(call: Call, request: Request) -> Reply:
    _require_server(call)
    for (subscription_id,) in call.tx.tuples(_SPENT, now=call.tx.now):
        records.erase(call.writing(), subscription_id)
    return Reply()


def _fail(write: Write, row: SubscriptionRow, request: TurnRequest) -> None:
    now, settings, since = write.tx.now, write.settings, row.failing_since or write.tx.now
    backoff = settings.retry_delay * 2 ** min(row.attempts, 30) * random.uniform(1, 1.25)
    delay = min(max(backoff, request.retry_after), max(_LONGEST_DELAY_SECONDS, settings.retry_delay))
    failure = {"attempts": row.attempts + 1, "failing_since": since, "last_error": request.error}
    write.tx.update(SubscriptionRow, row, **failure, lease=None, due_at=now + int(delay * SECOND))
    if request.gone or now - since >= settings.push_lifetime * SECOND:
        _bury(write, row, request.error)


def _bury(write: Write, row: SubscriptionRow, error: str | None) -> None:
    kept_until = write.tx.now + int(write.settings.open_lifetime * SECOND)
    write.tx.update(SubscriptionRow, row, state=DEAD, lease=None, last_error=error, due_at=kept_until)
    write.record("outbox_dead", None, {"subscription_id": row.id}, project_id=row.project_id)


def _require_server(call: Call) -> None:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself sends notifications.")
