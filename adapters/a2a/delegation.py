"""From a message that names no operation to the arguments that create its handoff."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter, ValidationError

from handoff.adapters.a2a.context import Context
from handoff.adapters.a2a.params import Json, PartParams, Send
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import Deadline, resolve, system_clock
from handoff.gateway.base.redaction import redact_seams, redact_text
from handoff.gateway.base.settings import Settings
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.validation import validate_and_redact
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.handoffs.api import CreateRequest, extract_packet
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.visibility import KINDS

_CONTENT_FIELDS = set(Packet.model_fields) - {"status", "visibility", "target_agent", "assignee"}
_DEADLINE: TypeAdapter[Any] = TypeAdapter(Deadline)
_GOAL_LENGTH = 300
_RELAYED_SUMMARY_LENGTH = 2000
_ROOM_FOR_GOAL = 2048
_LONGEST_SECRET = 16_384
_SHORTENED = "\n\n[Shortened. The handoff's message has the whole text.]"


def arguments(send: Send, context: Context, settings: Settings, *, relayed: bool = False) -> Json:
    """Return the arguments that create the message's handoff. Nothing is read as a packet if it is `relayed`.

    The project and agent whose endpoint was called outrank whatever the message names.
    """
    message, address, max_packet_bytes = send.message, context.routing, settings.max_packet_bytes
    packets = filter(None, (extract_packet(part.data) for part in (() if relayed else message.parts)))
    if address and not context.extensions:
        packets = filter(None, (_content_of(packet, settings) for packet in packets))
    packet = next(packets, {})
    if address:
        packet = {name: value for name, value in packet.items() if CreateRequest.aliases.get(name, name) not in address}
    fields = packet | send.routing("project_id", "target_agent") | urgency(send)[0] | address
    if isinstance(parent := send.routing("parent_handoff_id").get("parent_handoff_id"), str):
        fields["parent_handoff_id"] = parent
    text = "\n".join(redact_seams([part.text for part in message.parts if part.text]))
    if text.strip() and relayed:  # The message has the whole text already.
        fields["goal"] = _cut(text.strip().partition("\n")[0], _GOAL_LENGTH, "…")
        fields["summary"] = _cut(text, _RELAYED_SUMMARY_LENGTH, _SHORTENED)
    elif text.strip():
        if not packet.get("summary"):
            # Reshaping can make a packet longer than it came.
            room = max_packet_bytes - _ROOM_FOR_GOAL - (2 * _size(packet) if packet else 0)
            too_big = 6 * len(text) > room and _size(text) > room
            fields["summary"] = _cut(text, max(room // 8, _GOAL_LENGTH), _SHORTENED) if too_big else text
        elif not packet.get("goal"):
            fields["goal"] = _cut(text.strip().partition("\n")[0], _GOAL_LENGTH, "…")
    elif (
        not packet.get("goal")
        and not packet.get("summary")
        and (address or not packet)
        and (attached := [part for part in message.parts if part.text is None])
    ):
        more = f" and {len(attached) - 3} more" if len(attached) > 3 else ""
        fields["goal"] = f"Handle the attached {', '.join(map(_describe, attached[:3]))}{more}"
    if relayed and not any(char.isprintable() and not char.isspace() for char in fields.get("goal", "")):
        fields["goal"] = "Answer a message that has no text"
    if message.context_id:
        fields["thread_id"] = message.context_id
    fields |= {"message": message.envelope(), "save_intent": "explicit"}  # A draft is not a task.
    content = fields | {"summary": None}  # The message has it too.
    return fields | {"idempotency_key": idempotency_key(message.message_id, content)}


def urgency(send: Send) -> tuple[Json, list[str]]:
    """Return the priority and the deadline in a send's metadata, and a notice for each that is none. The keys may be
    meant for the agent, so no value is refused."""
    given, fields = send.routing("priority", "expires_at", "deadline"), dict[str, Any]()
    if type(given.get("priority")) in (int, float):
        fields["priority"] = given.pop("priority")
    for name in ("deadline", "expires_at"):
        with suppress(ValidationError):
            if (
                isinstance(given.get(name), str)
                and resolve(_DEADLINE.validate_python(given[name]), now := system_clock()) > now
            ):
                fields["expires_at"] = given.pop(name)
    wanted = {"priority": "a number"}
    return fields, [
        f"metadata.{name} is not {wanted.get(name, 'a later time or a span such as 3h')}, so Handoff did not act on it."
        for name in given
    ]


def _content_of(packet: Json, settings: Settings) -> Json | None:
    """The fields of a valid packet that say what the work is, without those that would end, hide or re-route it."""
    try:
        given = validate_and_redact(CreateRequest, packet, settings).request.original
    except InvalidInput:
        return None
    content = given.model_dump(mode="json", include=_CONTENT_FIELDS, exclude_unset=True)
    if given.citations:  # Citing a record hides the handoff from all who cannot read that.
        cited = zip(handoffs.packet_fields(given)["citations"], content["citations"], strict=True)
        content["citations"] = [written for citation, written in cited if citation.kind not in KINDS]
    return content if given.goal.strip() or given.summary or content.keys() - {"goal", "summary"} else None


def idempotency_key(message_id: str, content: Json) -> str:
    """Return the key by which a repeated send is known. Clients reuse message ids, so only the same id with the same
    content is a repeat."""
    return hashlib.sha256(json.dumps([message_id, content], sort_keys=True).encode()).hexdigest()


def _describe(part: PartParams) -> str:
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
    return shorten(head, length, mark)
