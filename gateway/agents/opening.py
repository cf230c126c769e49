"""The first message that a remote agent gets for a handoff."""

from uuid import UUID

from pydantic import JsonValue

from handoff.gateway.call import Call
from handoff.gateway.handoffs import citing, contents, reading
from handoff.gateway.handoffs.brief import write_brief
from handoff.gateway.handoffs.content import Envelope, Part
from handoff.gateway.store.tables import HandoffRow

HOPS = "handoff_hops"
MOST_HOPS = 8
_BRIEF_TOKENS = 8000
# Another gateway would act on these, though they mean something only here.
_LOCAL_FIELDS = {"name", "status", "target_agent", "assignee", "visibility", "project_id"}


def message(call: Call, row: HandoffRow, message_id: str) -> Envelope:
    """A delegation goes as its sender wrote it. Anything else is the brief and the packet, then any parts."""
    packet, _ = citing.for_outsiders(contents.load_packet(call, row))
    asked = next((said for said in contents.own_messages(call, row) if said.kind == "request"), None)
    parts = asked.parts if asked else []
    if not (asked and row.version == 1 and (row.door == "a2a" or packet.summary == asked.text)):
        brief = Part(text=write_brief(reading.whole(call, row), _BRIEF_TOKENS))
        data = packet.model_dump(mode="json", exclude_defaults=True, exclude=_LOCAL_FIELDS)
        parts = [brief, Part(data=data, media_type="application/json"), *parts]
    given = asked.metadata or {} if asked else {}
    metadata = {name: value for name, value in given.items() if name not in _LOCAL_FIELDS}
    return Envelope(message_id=message_id, parts=parts, metadata=metadata | {HOPS: [*_hops(call, row), _own_hop(call)]})


def context_id(call: Call, row: HandoffRow) -> str:
    """One thread is one conversation over there too. It is derived, so that a sender cannot name another's."""
    return str(UUID(call.key.digest("remote contexts", f"{call.caller.subject}\0{row.thread_id}")[:32], version=4))


def loops(call: Call, row: HandoffRow) -> bool:
    hops = _hops(call, row)
    return _own_hop(call) in hops or len(hops) >= MOST_HOPS


def _own_hop(call: Call) -> str:
    """Stands for this gateway's entry for this agent, and tells an outsider nothing."""
    return call.key.digest("hops", call.caller.subject)[:16]


def _hops(call: Call, row: HandoffRow) -> list[JsonValue]:
    """Of the whole chain, since work that is passed on has still come that way."""
    requests = (said for said in contents.chain_messages(call, row).values() if said.kind == "request")
    lists = ((said.metadata or {}).get(HOPS) for said in requests)
    return [hop for hops in lists if isinstance(hops, list) for hop in hops]
