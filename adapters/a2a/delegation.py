"""From a message that names no operation to the arguments that create its handoff."""

import hashlib
import json
from typing import Any

from handoff.adapters.a2a.params import Json, Part, Send
from handoff.gateway.handoffs.recognising import packet_in
from handoff.gateway.handoffs.requests import CreateRequest
from handoff.gateway.json_input import dump_json
from handoff.gateway.redaction import redact_text

_GOAL_LENGTH = 300
_ROOM_FOR_GOAL = 2048
_LONGEST_SECRET = 16_384
_SHORTENED = "\n\n[Shortened. The handoff's message has the whole text.]"


def arguments(send: Send, address: Json, max_packet_bytes: int) -> Json:
    """`address` is the project and agent whose endpoint was called. It outranks whatever the message names."""
    message = send.message
    packet = next(filter(None, (packet_in(part.data) for part in message.parts)), {})
    if address:
        packet = {name: value for name, value in packet.items() if CreateRequest.aliases.get(name, name) not in address}
    fields = packet | send.routing("project_id", "target_agent") | address
    text = message.text
    if text.strip():
        if not packet.get("summary"):
            # Reshaping can make a packet longer than it came.
            room = max_packet_bytes - _ROOM_FOR_GOAL - (2 * _size(packet) if packet else 0)
            too_big = 6 * len(text) > room and _size(text) > room
            fields["summary"] = _cut(text, max(room // 8, _GOAL_LENGTH), _SHORTENED) if too_big else text
        elif not packet.get("goal"):
            fields["goal"] = _cut(text.strip().partition("\n")[0], _GOAL_LENGTH, "…")
    elif not packet and (attached := [part for part in message.parts if part.text is None]):
        more = f" and {len(attached) - 3} more" if len(attached) > 3 else ""
        fields["goal"] = f"Handle the attached {', '.join(map(_describe, attached[:3]))}{more}"
    if message.context_id:
        fields["thread_id"] = message.context_id
    fields |= {"message": message.envelope(), "save_intent": "explicit"}  # A draft is not a task.
    content = fields | {"summary": None}  # The message has it too.
    return fields | {"idempotency_key": idempotency_key(message.message_id, content)}


def idempotency_key(message_id: str, content: Json) -> str:
    """Clients reuse message ids, so only the same id with the same content is a repeat."""
    return hashlib.sha256(json.dumps([message_id, content], sort_keys=True).encode()).hexdigest()


def _describe(part: Part) -> str:
    if part.data is None:
        return f"file {part.filename}" if part.filename else "file"
    if isinstance(part.data, dict) and part.data:
        return f"data ({_cut(', '.join(list(part.data)[:5]), 80, '…')})"
    return "data"


def _size(value: Any) -> int:
    return len(dump_json(value).encode())


def _cut(text: str, length: int, mark: str) -> str:
    """Redacts first, as half of a secret would no longer be recognised."""
    text = text.strip()
    head = redact_text(text[: length + _LONGEST_SECRET])
    if len(text) > length + _LONGEST_SECRET:
        return head[:-_LONGEST_SECRET][:length].rstrip() + mark
    return head if len(head) <= length else head[:length].rstrip() + mark
