"""Which of an agent's instances a delivery goes to. Work moves to another only if none can have taken it."""

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth.agents import instances
from handoff.gateway.auth.agents.api import FIRST_INSTANCE
from handoff.gateway.auth.agents.instances import Instance
from handoff.gateway.auth.tables import DeliveryRow
from handoff.gateway.delivery.api import DeliveryState
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import conversations
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.store.sql import Query

_LOST = "lost"
"""In place of a conversation's instance, which went down with it. The context's next task starts afresh."""

_known = conversations.table.c
_IN_CONTEXT = Query(
    lambda: (
        select(_known.instance, _known.remote_context)
        .where(_known.context_key == bindparam("key"))
        .where(or_(_known.instance.is_not(None), _known.remote_context.is_not(None)))
        .order_by(_known.handoff_id.desc())
        .limit(100)
    )
)


def choose(
    call: Call,
    listed: list[Instance],
    delivery: DeliveryRow,
    state: DeliveryState,
    conversation: ConversationRow | None,
) -> str:
    """Return an instance's id. It may be one that has been removed, if the work is there."""
    if kept := home(call, listed, delivery, state, conversation):
        return kept
    draw = int(conversation.context_key, 16) if conversation else 0
    if healthy := [each for each in listed if not each.error]:
        return healthy[draw % len(healthy)].id
    return listed[(draw + delivery.failures) % len(listed)].id


def home(
    call: Call,
    listed: list[Instance],
    delivery: DeliveryRow,
    state: DeliveryState,
    conversation: ConversationRow | None,
) -> str | None:
    """Return the instance that has the task or its context, or may have."""
    if state.task_id or state.unsure:
        return delivery.instance or FIRST_INSTANCE
    for instance_id, was_taken in call.tx.tuples(_IN_CONTEXT, key=conversation.context_key) if conversation else ():
        if not (instance := instances.find(listed, instance_id)):
            return None
        if was_taken or not instance.error:  # Else it was only tried there.
            return instance.id
    return None


def give_up_context(write: Write, conversation: ConversationRow) -> None:
    write.tx.update(ConversationRow, conversation, instance=_LOST)
