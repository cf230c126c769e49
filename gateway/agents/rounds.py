"""Sharing out the couriers' work. Every process asks; the store gives each delivery to one at a time."""

import secrets
from collections.abc import Iterator
from uuid import uuid4

from sqlalchemy import bindparam, exists, func, or_, select

from handoff.gateway.access.agents import addresses
from handoff.gateway.agents import remotes
from handoff.gateway.agents.courier_models import Place, Round, Turn
from handoff.gateway.agents.deliveries import deliveries, seal_place, turn_end
from handoff.gateway.agents.tables import AgentRow, DeliveryRow
from handoff.gateway.call import Call
from handoff.gateway.feed import inbox
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.model import SECOND
from handoff.gateway.request import Patient
from handoff.gateway.store.sql import Query, new_row

MOST_AT_ONCE = 50
"""For each agent. Handoffs that wait for an answer do not count."""
_LOOK_AGAIN = SECOND
"""The feed tells of new work at once, but not of a new agent or of a turn that has ended."""

_is_delivery = deliveries.c.handoff_id == handoffs.c.id
_SOONEST = Query(
    lambda: select(deliveries).where(deliveries.c.due_at <= bindparam("until")).order_by(deliveries.c.due_at).limit(100)
)
_UNDER_WAY = Query(
    lambda: (
        select(func.count())
        .select_from(deliveries.join(handoffs, _is_delivery))
        .where(deliveries.c.subject == bindparam("subject"))
        .where(or_(handoffs.c.state == State.OPEN, handoffs.c.state == State.ACCEPTED))
    )
)
_UNDELIVERED = Query(
    lambda: (
        select(handoffs.c.id, handoffs.c.changed_seq)
        .where(readable(), handoffs.c.target_key == bindparam("key"), handoffs.c.state == State.OPEN)
        .where(handoffs.c.assignee_key.is_(None), ~exists().where(_is_delivery))
        .order_by(handoffs.c.seq)
        .limit(MOST_AT_ONCE)
    )
)


def next_round(call: Call, request: Patient) -> Round:
    now, found = call.tx.now, Round()
    agents = {row.subject: row for row in call.tx.rows(AgentRow, remotes.ALL)}
    soonest = call.tx.rows(DeliveryRow, _SOONEST, until=now + _LOOK_AGAIN) if agents else []
    due = [delivery for delivery in soonest if (delivery.due_at or 0) <= now]
    for agent in agents.values():
        if (agent.card_due_at or 0) <= now:
            call.writing().tx.update(AgentRow, agent, card_due_at=turn_end(call))
            found.cards.append(remotes.address(call, agent))
        due += _begin_deliveries(call, agent)
    for delivery in due:
        turn = secrets.token_hex(8)
        call.writing().tx.update(DeliveryRow, delivery, turn=turn, due_at=turn_end(call))
        remote = remotes.address(call, agents[delivery.subject])
        found.turns.append(Turn(remote=remote, handoff_id=delivery.handoff_id, turn=turn))
    if not found.cards and not found.turns:
        call.awaited = ("remote agents", *(inbox(key) for agent in agents.values() for key in addresses(agent.key)))
        call.awaited_until = soonest[0].due_at if soonest else now + _LOOK_AGAIN
    return found


def _begin_deliveries(call: Call, agent: AgentRow) -> Iterator[DeliveryRow]:
    for key in addresses(agent.key):
        waiting = call.tx.tuples(_UNDELIVERED, key=key, subject=agent.subject)
        room = MOST_AT_ONCE - call.tx.value(_UNDER_WAY, subject=agent.subject) if waiting else 0
        for handoff_id, seq in waiting[: max(room, 0)]:
            place = seal_place(call, Place(message_id=str(uuid4()), forwarded=seq))
            delivery = new_row(DeliveryRow, handoff_id=handoff_id, subject=agent.subject, place=place, failures=0)
            call.writing().tx.insert(DeliveryRow, delivery)
            yield delivery
