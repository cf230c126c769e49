"""Sharing out deliveries. Every process asks, and the store leases each to one at a time."""

from collections.abc import Iterator
from uuid import uuid4

from sqlalchemy import bindparam, exists, func, select, text

from handoff.gateway.auth.agents import instances, remotes
from handoff.gateway.auth.agents.instances import Instance
from handoff.gateway.auth.tables import AgentRow, DeliveryRow
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.models import SECOND, WaitRequest
from handoff.gateway.delivery import placement
from handoff.gateway.delivery.api import CLAIM_DUE, DeliveryLease, DeliveryState, DueDeliveries
from handoff.gateway.delivery.attempts import HANDOFF, LEASES, deliveries, note_period, open_state, seal_state
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.feed import AGENTS, inbox
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.leases import Leases
from handoff.gateway.handoffs import conversations
from handoff.gateway.handoffs.policy import TASK
from handoff.gateway.handoffs.records import audience, handoffs, parameters_for, readable
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow

MOST_AT_ONCE = 50
"""Of the work that has queued for one agent. Handoffs that wait for an answer do not count."""
_LOOK_AGAIN = SECOND
"""The feed tells of new work at once, but not of a lease that has ended."""
_CARD_LEASES = Leases(AgentRow, "card_due_at")

_is_delivery = deliveries.c.handoff_id == handoffs.c.id
_is_open = text("handoffs.state = 'open'")  # As a parameter, it would make SQLite plan the query anew each time.
_SOONEST = Query(
    lambda: select(deliveries).where(deliveries.c.due_at <= bindparam("until")).order_by(deliveries.c.due_at).limit(100)
)
_UNDER_WAY = Query(
    lambda: (
        select(func.count())
        .select_from(deliveries.join(handoffs, _is_delivery))
        .where(deliveries.c.subject == bindparam("subject"))
        .where(text("handoffs.state IN ('open', 'accepted')"))
    )
)
_UNDELIVERED = Query(
    lambda: (
        select(handoffs)
        .where(readable(), handoffs.c.target_key == bindparam("key"), _is_open)
        .where(handoffs.c.approval.is_distinct_from(TASK))
        .where(handoffs.c.assignee_key.is_(None), ~exists().where(_is_delivery))
        .order_by(handoffs.c.queued_at, handoffs.c.seq)
        .limit(MOST_AT_ONCE)
    )
)
_WITHOUT_CONVERSATION = Query(
    lambda: select(handoffs).where(
        handoffs.c.id == bindparam("id"),
        handoffs.c.deleted_at.is_(None),
        ~exists().where(conversations.table.c.handoff_id == handoffs.c.id),
    )
)


@handles(CLAIM_DUE)
def claim_due(call: Call, request: WaitRequest) -> DueDeliveries:
    now, found = call.tx.now, DueDeliveries()
    agents = {row.subject: row for row in call.tx.rows(AgentRow, remotes.ALL)}
    soonest = call.tx.rows(DeliveryRow, _SOONEST, until=now + _LOOK_AGAIN) if agents else []
    due = [delivery for delivery in soonest if LEASES.is_due(call, delivery)]
    if due:
        call.writing()
    for agent in agents.values():
        if _CARD_LEASES.is_due(call, agent):
            _CARD_LEASES.claim(call.writing(), agent, call.settings.worker_lease)
            found.cards += [remotes.address(call, agent, each) for each in instances.of(agent)]
        due += _take_from_queue(call, agent)
    for delivery in due:
        found.deliveries.append(_lease(call.writing(), agents[delivery.subject], delivery))
    if not found.cards and not found.deliveries:
        inboxes = (inbox(key) for agent in agents.values() for key in addresses(agent.key))
        call.wait_for(AGENTS, *inboxes, until=soonest[0].due_at if soonest else now + _LOOK_AGAIN)
    return found


def enqueue(write: Write, agent: AgentRow, handoff_id: str, after: int) -> DeliveryRow:
    """Make the handoff's delivery, which is due at once. What was sent `after` this event follows the first message."""
    place = seal_state(write, DeliveryState(message_id=str(uuid4()), forwarded=after))
    delivery = new_row(
        DeliveryRow, handoff_id=handoff_id, subject=agent.subject, place=place, failures=0, due_at=write.tx.now
    )
    write.tx.insert(DeliveryRow, delivery)
    return delivery


def _lease(write: Write, agent: AgentRow, delivery: DeliveryRow) -> DeliveryLease:
    place, state, listed = delivery.place, open_state(write, delivery), instances.of(agent)
    if delivery.turn:  # Its process died, perhaps just after sending.
        state.unsure = True
        place = seal_state(write, state)
    if row := write.tx.row(HandoffRow, _WITHOUT_CONVERSATION, id=delivery.handoff_id):
        conversations.begin(write, row, agent)
    chosen = _place(write, agent, listed, delivery, state)
    lease = LEASES.claim(write, delivery, write.settings.worker_lease, place=place, instance=chosen)
    remote = remotes.address(write, agent, instances.find(listed, chosen) or listed[0])  # Opening ends it, if removed.
    return DeliveryLease(remote=remote, handoff_id=delivery.handoff_id, lease=lease)


def _place(write: Write, agent: AgentRow, listed: list[Instance], delivery: DeliveryRow, state: DeliveryState) -> str:
    conversation = conversations.find(write, delivery.handoff_id) if listed[1:] else None
    chosen, before = placement.choose(write, listed, delivery, state, conversation), delivery.instance
    if conversation and not state.task_id and not state.unsure:  # The rest of its context follows it there.
        write.tx.update(ConversationRow, conversation, instance=chosen)
    if before not in (None, chosen) and (row := write.tx.row(HandoffRow, HANDOFF, id=delivery.handoff_id)):
        about = {"handoff.instance": chosen, "handoff.failed_instance": before}
        note_period(write, agent, row, "handoff.failover", write.tx.now, about)
    return chosen


def _take_from_queue(call: Call, agent: AgentRow) -> Iterator[DeliveryRow]:
    as_agent = parameters_for(agent.subject or "", audience(call, agent.project_id, agent.key))
    for key in addresses(agent.key):
        waiting = call.tx.rows(HandoffRow, _UNDELIVERED, key=key, **as_agent)
        room = MOST_AT_ONCE - call.tx.value(_UNDER_WAY, subject=agent.subject) if waiting else 0
        for row in waiting[: max(room, 0)]:
            write, earlier = call.writing(), conversations.find(call, row.id)
            if earlier and earlier.agent != agent.subject:  # What was sealed was for another agent.
                conversations.erase(write, row)
            elif earlier and earlier.remote_context:  # It was taken away and put back, and so is a new task there.
                conversations.start_over(write, row, earlier)
            was_never_sent = earlier and earlier.agent == agent.subject and earlier.relayed
            yield enqueue(write, agent, row.id, row.seq if was_never_sent else row.changed_seq)
