"""What a server asks of the store in order to send: what is due, a lease on it, and a record of each try."""

import json
from collections import Counter

from sqlalchemy import and_, bindparam, case, exists, or_, select

from handoff.gateway.auth import tokens
from handoff.gateway.base.backoff import backoff
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Forbidden, NotFound, Unauthenticated
from handoff.gateway.base.models import SECOND, Reply, Request, to_time
from handoff.gateway.delivery.outbox.api import (
    OUTBOX_DUE,
    OUTBOX_TIDY,
    OUTBOX_TURN,
    Announcement,
    DueRequest,
    DueSubscriptions,
    Notification,
    OutboxLease,
    OutboxLeaseRequest,
    SubscriptionKind,
)
from handoff.gateway.delivery.outbox.records import (
    ACTIVE,
    DEAD,
    DONE,
    HEALTHY,
    IS_CHANGE,
    MAY_ANNOUNCE,
    destination_of,
    erase,
    events,
    subscriptions,
)
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import ANY_CHANGE, SUBSCRIBED
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.jobs import require_server
from handoff.gateway.engine.leases import Leases
from handoff.gateway.handoffs import conversations, disclosure, policy, progress, records, storage
from handoff.gateway.handoffs.api import Step
from handoff.gateway.handoffs.lifecycle import APPROVAL_GRANT, APPROVAL_REQUEST, LIVE, State
from handoff.gateway.handoffs.messages import Artifact, Message
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import chain_end, handoffs, header, open_to_its_project
from handoff.gateway.handoffs.telemetry import onward_context
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, HandoffRow, MessageRow, VersionRow, table_of

_AT_ONCE, _AT_ONCE_TO_ONE_RECEIVER = 256, 16
_ASSURED_TO_A_PROJECT, _AT_ONCE_WITH_THOSE = 4, 512
_LONGEST_DELAY_SECONDS = 600
_LEASE_MARGIN_SECONDS = 10
_LEASES = Leases(SubscriptionRow, "due_at", "lease")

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
        select(_sub.id, _sub.project_id, _sub.receiver, _sub.due_at)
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
_versions, _message = table_of(VersionRow), table_of(MessageRow).c

_NEXT = select(events).where(events.c.seq > bindparam("after")).order_by(events.c.seq).limit(1)
_NEXT_IN_CHAIN = Query(lambda: _NEXT.where(events.c.chain_id == bindparam("chain_id"), IS_CHANGE))
_NEXT_IN_PROJECT = Query(lambda: _NEXT.where(events.c.project_id == bindparam("project_id"), MAY_ANNOUNCE))
_SHARED = Query(
    lambda: select(handoffs).where(
        handoffs.c.id == bindparam("id"),
        open_to_its_project(),
        handoffs.c.deleted_at.is_(None),
    )
)
_MASKED_MESSAGE = Query(
    lambda: select(_message.message).where(_message.handoff_id == bindparam("id"), _message.seq == bindparam("seq"))
)
_VERSION_MADE_BY = Query(
    lambda: select(_versions.c.version).where(
        _versions.c.handoff_id == bindparam("id"), _versions.c.seq == bindparam("seq")
    )
)


@handles(OUTBOX_DUE)
def due(call: Call, request: DueRequest) -> DueSubscriptions:
    """List the subscriptions that have something to send. No receiver gets more than its share of a process's sends, so
    a slow one cannot hold up the rest. A project has a few places even when another's receivers have taken all."""
    require_server(call)
    busy, chosen = set(request.busy), list[str]()
    behind = call.tx.tuples(_BEHIND)
    load = Counter((project, receiver) for subscription_id, project, receiver, _ in behind if subscription_id in busy)
    by_project = Counter(project for project, _ in load.elements())
    for subscription_id, project, receiver, due_at in behind:
        if due_at > call.tx.now:
            break
        most = _AT_ONCE_WITH_THOSE if by_project[project] < _ASSURED_TO_A_PROJECT else _AT_ONCE
        has_room = load[project, receiver] < _AT_ONCE_TO_ONE_RECEIVER and len(busy) + len(chosen) < most
        if has_room and subscription_id not in busy:
            load[project, receiver] += 1
            by_project[project] += 1
            chosen.append(subscription_id)
    if not chosen:
        next_due = next((due_at for *_, due_at in behind if due_at > call.tx.now), None)
        call.wait_for(ANY_CHANGE if call.tx.value(_ANY_ACTIVE) else SUBSCRIBED, until=next_due)
    return DueSubscriptions(subscription_ids=chosen)


@handles(OUTBOX_TURN)
def lease_next(write: Write, request: OutboxLeaseRequest) -> OutboxLease:
    require_server(write)
    tx, settings = write.tx, write.settings
    row = tx.row(SubscriptionRow, _BY_ID, id=request.subscription_id)
    if row is None or row.state != ACTIVE or not (row.lease == request.lease or _LEASES.is_due(write, row)):
        return OutboxLease()
    if request.error:
        _fail(write, row, request)
        return OutboxLease()
    if request.delivered:
        tx.update(SubscriptionRow, row, **HEALTHY, cursor=max(row.cursor, request.delivered))
    try:
        found, goes_on = (None, True) if request.renew_only else next_for(write, row)
    except (Unauthenticated, Forbidden, NotFound):
        _mark_dead(write, row, "Its creator's token or access has ended. Add it again with one that is in force.")
        return OutboxLease()
    if found or request.renew_only:
        _LEASES.claim(write, row, settings.outbound_timeout + _LEASE_MARGIN_SECONDS, request.lease)
        return OutboxLease(destination=destination_of(write, row), notification=found)
    # A finished config is kept for a while, for clients that read it back.
    _LEASES.release(write, row, 0 if goes_on else settings.push_lifetime, **HEALTHY, state=ACTIVE if goes_on else DONE)
    return OutboxLease()


@handles(OUTBOX_TIDY)
def tidy(call: Call, request: Request) -> Reply:
    require_server(call)
    for (subscription_id,) in call.tx.tuples(_SPENT, now=call.tx.now):
        erase(call.writing(), subscription_id)
    return Reply()


def _fail(write: Write, row: SubscriptionRow, request: OutboxLeaseRequest) -> None:
    now, settings, since = write.tx.now, write.settings, row.failing_since or write.tx.now
    longest = max(_LONGEST_DELAY_SECONDS, settings.retry_delay)
    delay = max(backoff(row.attempts, settings.retry_delay, longest, jitter=0.25), min(request.retry_after, longest))
    _LEASES.release(write, row, delay, attempts=row.attempts + 1, failing_since=since, last_error=request.error)
    if request.gone or now - since >= settings.push_lifetime * SECOND:
        _mark_dead(write, row, request.error)


def _mark_dead(write: Write, row: SubscriptionRow, error: str | None) -> None:
    _LEASES.release(write, row, write.settings.open_lifetime, state=DEAD, last_error=error)
    write.record("outbox_dead", None, {"subscription_id": row.id}, project_id=row.project_id)


def next_for(write: Write, row: SubscriptionRow) -> tuple[Notification | None, bool]:
    """Return a subscription's next notification, also whether more can ever come. Moves the cursor past what is not
    news. Raises if a push config's creator lost access."""
    if row.handoff_id is None:  # A webhook acts for nobody: it tells only what the whole project may read.
        found, goes_on = _next_announcement(write, row), True
    else:
        creator = Caller(row.subject, frozenset(Scope), write.caller.door, row.token_id)
        tokens.confirm(write.tx, creator)
        call = write.acting_as(creator)
        task = records.find(call, row.handoff_id, Request(), or_deleted=True)
        found, goes_on = _next_step(call, row, task), not task.deleted_at and chain_end(call, task).state in LIVE
    write.tx.update(SubscriptionRow, row, cursor=found.cursor - 1 if found else write.tx.last_seq)
    return found, goes_on


def _next_step(call: Call, row: SubscriptionRow, task: HandoffRow) -> Notification | None:
    after = row.cursor
    while event := call.tx.row(EventRow, _NEXT_IN_CHAIN, chain_id=task.chain_id, after=after):
        after = event.seq
        standing = progress.news_of(event, storage.chain_messages(call, task, after - 1, after))
        told = Notification(cursor=after, handoff=header(task), trace_context=onward_context(call, task))
        told.as_agent = bool((conversation := conversations.find(call, task.id)) and conversation.relayed)
        if row.kind == SubscriptionKind.PUSH:
            chunks: list[Artifact] = [chunk for _, chunk in storage.chain_chunks(call, task, after - 1, after)]
            if chunks or standing:
                return told.model_copy(update={"step": Step(artifacts=chunks, standing=standing)})
        elif standing:  # A 0.3 receiver expects the whole task.
            whole = progress.describe(call, task).model_copy(update={"standing": standing})
            return told.model_copy(update={"progress": whole})
    return None


def _next_announcement(call: Call, row: SubscriptionRow) -> Notification | None:
    after = row.cursor
    while event := call.tx.row(EventRow, _NEXT_IN_PROJECT, project_id=row.project_id, after=after):
        after = event.seq
        work = call.tx.row(HandoffRow, _SHARED, id=event.handoff_id)
        if work and (told := _announce(call, event, work)):
            return told
    return None


def _announce(call: Call, event: EventRow, work: HandoffRow) -> Notification | None:
    """It tells of the recipient and the state as they were at the event, however late it is sent."""
    packet = storage.load_packet(call, work, event.version)
    if packet.visibility == "private" or event.seq < disclosure.for_others(call, work).seq:
        return None
    at = to_time(event.at)
    if event.action == APPROVAL_REQUEST:
        news = Announcement(type="handoff.approval", at=at)
    elif event.to_state == State.WAITING:
        asked = call.tx.value(_MASKED_MESSAGE, id=work.id, seq=event.seq)
        news = Announcement(type="handoff.question", at=at, question=asked and Message.model_validate_json(asked).text)
    elif _reaches_a_recipient(call, event, work, packet):
        addressed = packet.target_agent or packet.assignee
        news = Announcement(type="handoff.assigned" if addressed else "handoff.opened", at=at)
    else:
        return None
    then = {"state": State(event.to_state or ""), "target_agent": packet.target_agent, "assignee": packet.assignee}
    handoff = header(work).model_copy(update=then | {"awaits_approval": event.action == APPROVAL_REQUEST or None})
    return Notification(cursor=event.seq, handoff=handoff, announcement=news, trace_context=onward_context(call, work))


def _reaches_a_recipient(call: Call, event: EventRow, work: HandoffRow, packet: Packet) -> bool:
    """Whether the event, which left the work open, gave it to somebody who could not take it before."""
    detail = json.loads(event.detail or "{}")
    if event.action == APPROVAL_GRANT:
        return bool(detail.get("granted") == policy.TASK)
    if detail.get("awaits_approval"):
        return False
    if event.from_state != State.OPEN:
        return True
    version = call.tx.value(_VERSION_MADE_BY, id=work.id, seq=event.seq)
    before = storage.load_packet(call, work, version - 1) if version else packet
    return any(getattr(before, name) != getattr(packet, name) for name in ("target_agent", "assignee", "visibility"))
