"""What a remote agent is sent next, and under which of its own ids."""

from typing import Any
from uuid import UUID

from pydantic import JsonValue
from sqlalchemy import bindparam, func, select

from handoff.gateway.auth.agents.api import FIRST_INSTANCE
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.json_input import strings_in
from handoff.gateway.delivery import acting
from handoff.gateway.delivery.api import AS_WRITTEN, HOPS, DeliveryState, Outgoing
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import citations, conversations, external_ids, ids, reading, storage
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.messages import Envelope, Message, Part
from handoff.gateway.handoffs.records import handoffs, was_sent_as_task
from handoff.gateway.handoffs.tables import ConversationRow
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow

MOST_HOPS = 8
_BRIEF_TOKENS = 8000
# Another gateway would act on these, though they mean something only here.
_LOCAL_FIELDS = {"name", "status", "target_agent", "assignee", "visibility", "project_id"}

_known = conversations.table.c
_REMOTE_CONTEXT = Query(
    lambda: (
        select(_known.remote_context)
        .where(_known.context_key == bindparam("key"), _known.remote_context.is_not(None))
        .where(func.coalesce(_known.instance, bindparam("first")) == bindparam("instance"))
        .order_by(_known.handoff_id.desc())
        .limit(1)
    )
)
_SENT_BY = Query(
    lambda: select(handoffs).where(handoffs.c.id == bindparam("id"), handoffs.c.author == bindparam("sender"))
)


def first(
    call: Call, agent: AgentRow, row: HandoffRow, conversation: ConversationRow, instance: str | None
) -> Outgoing:
    """Return what opens the task. A delegation goes as it was written, and anything else as a brief and a packet."""
    messages = storage.chain_messages(call, row, unmasked=passes_secrets(agent, conversation))
    asked = messages.get(row.seq)
    sent = conversations.next_sent(call, row, row.seq - 1) if row.version == 1 else None
    if sent and sent.seq == row.seq:
        outgoing = Outgoing(seq=row.seq, sent=sent.content)
    else:
        outgoing = _from_packet(call, row, asked)
    outgoing.context_id, outgoing.context_is_new = _context(call, agent, row, conversation, instance or FIRST_INSTANCE)
    outgoing.references = _references(call, row, asked)
    if row.parent_id and not outgoing.is_brief:
        _add_constraints(outgoing, storage.load_packet(call, row).constraints)
    outgoing.hops = [*_hops(messages), _own_hop(call)]
    return outgoing


def following(
    call: Call, agent: AgentRow, row: HandoffRow, conversation: ConversationRow, state: DeliveryState, after: int
) -> Outgoing | None:
    """Return the oldest answer, follow-up or cancel that came after this event."""
    if conversation.last_sent <= after:
        return None
    messages = storage.chain_messages(call, row, after, unmasked=passes_secrets(agent, conversation))
    sent = conversations.next_sent(call, row, after)
    answers = [seq for seq, said in messages.items() if said.kind == "answer"]
    if not (seq := min([*answers, *([sent.seq] if sent else [])], default=0)):
        return None
    if seq in state.not_for_agent:
        return following(call, agent, row, conversation, state, seq)
    said = messages.get(seq)
    outgoing = Outgoing(seq=seq, context_id=state.context_id, references=_references(call, row, said))
    if sent and sent.seq == seq:
        outgoing.sent = sent.content
    elif said:
        outgoing.message = Envelope(parts=said.parts, metadata=said.metadata, extensions=said.extensions)
    outgoing.hidden = authorizations([said] if said else [])
    return outgoing


def passes_secrets(agent: AgentRow, conversation: ConversationRow) -> bool:
    """The setting counts both when the work was sent and when it is delivered."""
    return conversation.passes_secrets and agent.secrets == "pass"


def authorizations(messages: list[Message]) -> list[str]:
    """Return the texts in the answers that gave authorization, which the agent may repeat."""
    answers = [said for said in messages if said.kind == "answer" and said.authorization]
    given: list[Any] = [[part.text, part.data, part.url] for said in answers for part in said.parts]
    return [text for text in strings_in([*given, *(said.metadata for said in answers)]) if text]


def loops(call: Call, hops: list[JsonValue]) -> bool:
    """Whether the hops, of which the last is this one, have come round or are too many."""
    return _own_hop(call) in hops[:-1] or len(hops) > MOST_HOPS


def _from_packet(call: Call, row: HandoffRow, asked: Message | None) -> Outgoing:
    packet, _ = citations.for_outsiders(storage.load_packet(call, row))
    parts = asked.parts if asked else []
    masked = storage.own_messages(call, row)[0].text if asked else None
    given = dict(asked.metadata or {}) if asked else {}
    as_written = given.pop(AS_WRITTEN, False) or was_sent_as_task(row) or packet.summary == masked
    is_brief = not (asked and row.version == 1 and as_written)
    if is_brief:
        whole = reading.whole(call, row)
        whole.messages = acting.without_sign_ins(whole.messages)
        brief = Part(text=write_brief(whole, _BRIEF_TOKENS))
        data = packet.model_dump(mode="json", exclude_defaults=True, exclude=_LOCAL_FIELDS)
        parts = [brief, Part(data=data, media_type="application/json"), *parts]
    metadata = {name: value for name, value in given.items() if name not in _LOCAL_FIELDS}
    message = Envelope(parts=parts, metadata=metadata or None, extensions=asked.extensions if asked else [])
    return Outgoing(seq=row.changed_seq, message=message, is_brief=is_brief)


def _add_constraints(outgoing: Outgoing, constraints: list[str]) -> None:
    """A part's message goes without its packet. One that is relayed word for word gets them only as metadata."""
    outgoing.constraints = constraints
    if outgoing.message and constraints:
        listed = "".join(f"\n- {each}" for each in constraints)
        outgoing.message.parts = [*outgoing.message.parts, Part(text=f"Keep to these constraints:{listed}")]


def _context(
    call: Call, agent: AgentRow, row: HandoffRow, conversation: ConversationRow, instance: str
) -> tuple[str, bool]:
    """Return the remote context of this sender's thread, and whether it is only the gateway's offer.

    A new one is derived from the sender, so nobody can name another's.
    """
    sealed = call.tx.value(_REMOTE_CONTEXT, key=conversation.context_key, instance=instance, first=FIRST_INSTANCE)
    if sealed and (known := conversations.unseal(call, sealed)):
        return known, False
    if agent.shared_contexts_until:
        keys = addresses(agent.key)
        thread = {"thread_id": row.thread_id, "project_id": row.project_id, "until": agent.shared_contexts_until}
        if call.tx.value(_first_sender(len(keys)), **thread, **spread("key", keys)) == row.author:
            return _as_uuid(call.key.digest("remote contexts", f"{agent.subject}\0{row.thread_id}")), True
    return _as_uuid(conversation.context_key), True


@cached_query
def _first_sender(key_count: int) -> Any:
    column = handoffs.c
    return (
        select(column.author)
        .where(column.thread_id == bindparam("thread_id"), column.project_id == bindparam("project_id"))
        .where(any_of(column.target_key, "key", key_count), column.seq <= bindparam("until"))
        .order_by(column.seq)
        .limit(1)
    )


def _as_uuid(digest: str) -> str:
    return str(UUID(digest[:32], version=4))


def _references(call: Call, row: HandoffRow, said: Message | None) -> dict[str, str]:
    """Only the sender's own tasks at this agent are mapped. Any other id could name someone else's there."""
    mapped = {}
    for reference in said.references if said else ():
        earlier = call.tx.row(HandoffRow, _SENT_BY, id=ids.as_id(reference), sender=row.author)
        if not earlier or earlier.project_id != row.project_id:
            continue
        conversation = conversations.find(call, earlier.id)
        was_here = (conversation.agent if conversation else earlier.holder) == call.caller.subject
        if was_here and (tasks := external_ids.remote_tasks(call, earlier)):
            mapped[reference] = tasks[-1]
    return mapped


def _own_hop(call: Call) -> str:
    """Stands for this gateway's entry for this agent, and tells an outsider nothing."""
    return call.key.digest("hops", call.caller.subject)[:16]


def _hops(messages: dict[int, Message]) -> list[JsonValue]:
    """Of the whole chain, since work that is passed on has still come that way."""
    lists = ((said.metadata or {}).get(HOPS) for said in messages.values() if said.kind == "request")
    return [hop for hops in lists if isinstance(hops, list) for hop in hops]
