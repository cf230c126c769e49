"""Messages that call an operation, by a data part or a slash command, and the Message that answers them."""

import re
import uuid
from typing import Any, NamedTuple

from handoff.adapters.a2a.delegation import idempotency_key
from handoff.adapters.a2a.params import Json, MessageParams, Send
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import check_values_in_text, dump_json, parse_json
from handoff.gateway.base.models import Reply
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.handoffs.api import CREATE, GET, UPDATE, Handoff, Header, Hit, Page, Resumed
from handoff.gateway.handoffs.ids import as_code
from handoff.gateway.memory.api import Recalled, Saved
from handoff.gateway.registry import SKILLS
from handoff.gateway.sessions.api import Greeting

_COMMAND = re.compile(r"\s*/(\w+)(?:\s+|\Z)")
_REFERENCE_THEN_WORDS = re.compile(r'(?:"([^"]*)"|(\S+))\s*(.*)', re.DOTALL)
_MEMORY_WORDS = {
    "memory_remember": ("content",),
    "memory_get": ("memory_id",),
    "memory_update": ("memory_id", "content"),
    "memory_review": ("memory_id", "decision", "content"),
    "memory_forget": ("memory_id",),
    "memory_trace": ("trace_id",),
    "memory_feedback": ("trace_id", "helpful", "correction"),
    "memory_resolve_conflict": ("conflict_id", "resolution", "content"),
}
"""Each field takes one word, and the last takes the rest."""


class SkillCall(NamedTuple):
    operation: Operation[Any, Any]
    arguments: Json


def called(send: Send, max_values: int) -> SkillCall | None:
    message = send.message
    if not (call := _in_data(message) or _in_text(message, max_values)):
        return None
    operation, arguments = call
    implied = send.routing("project_id") if "project" not in arguments else {}
    if message.task_id and "handoff_id" in operation.request.model_fields:
        implied["handoff_id"] = message.task_id
    if message.task_id and "task_id" in operation.request.model_fields:
        implied["task_id"] = message.task_id
    if operation is CREATE:
        implied |= send.routing("target_agent", "parent_handoff_id")
        if message.context_id and not arguments.get("supersedes_handoff_id"):
            implied["thread_id"] = message.context_id
        implied["idempotency_key"] = idempotency_key(message.message_id, implied | arguments)
    return SkillCall(operation, implied | arguments)


def collects(send: Send) -> SkillCall | None:
    """All that is said at an agent's endpoint is for that agent, except the `/get CODE` that a queued task offers."""
    match send.message.text.split():
        case ["/get", code] if as_code(code):
            return SkillCall(GET, {"handoff_id": code})
    return None


def answer(message: MessageParams, reply: Reply) -> Json:
    if len(message.parts) > 1:
        reply.notices.append("Only the part that names the operation was used.")
    data = reply.model_dump(mode="json", exclude_none=True)
    return {
        "messageId": str(uuid.uuid4()),
        "contextId": redact_text(message.context_id or "") or data.get("thread_id") or str(uuid.uuid4()),
        "role": "ROLE_AGENT",
        "parts": [{"text": _in_words(reply) or dump_json(data)}, {"data": data, "mediaType": "application/json"}],
    }


def _in_data(message: MessageParams) -> SkillCall | None:
    for part in message.parts:
        if isinstance(part.data, dict) and "operation" in part.data:
            arguments = dict(part.data)
            if operation := SKILLS.get(str(arguments.pop("operation")).strip().lower()):
                return SkillCall(operation, arguments)
            if len(message.parts) == 1:
                raise InvalidInput(
                    f"operation must be one of {', '.join(SKILLS)}. "
                    "To send data that has its own `operation`, add a text part that says what is wanted.",
                    field="operation",
                )
    return None


def _in_text(message: MessageParams, max_values: int) -> SkillCall | None:
    text = next((part.text for part in message.parts if part.text), "")
    command = _COMMAND.match(text)
    if not command or not (operation := SKILLS.get(command[1].lower())):
        return None
    words = text[command.end() :].strip()
    if words.startswith("{") and not message.task_id:
        check_values_in_text(words, max_values)
        return SkillCall(operation, parse_json(words))
    return SkillCall(operation, _arguments_in(words, operation, message) if words else {})


def _arguments_in(words: str, operation: Operation[Any, Any], message: MessageParams) -> Json:
    fields = operation.request.model_fields
    if operation is CREATE:
        return {"summary": words}
    if names := _MEMORY_WORDS.get(operation.name):
        return dict(zip(names, words.split(maxsplit=len(names) - 1), strict=False))
    if "query" in fields:
        return {"query": words}
    if "handoff_id" not in fields:
        raise InvalidInput(f"/{operation.name} takes no words. Give any arguments as a JSON object.")
    said = "summary" if operation is UPDATE else next((name for name in ("text", "result") if name in fields), None)
    if not said:
        return {"handoff_id": words.strip('"')}
    if message.task_id:
        return {said: words}
    match = _REFERENCE_THEN_WORDS.fullmatch(words)
    assert match
    return {"handoff_id": match[1] or match[2], said: match[3] or None}


def _in_words(reply: Reply) -> str | None:
    """For a caller that reads only text. None if nothing shorter than the JSON would be complete."""
    if isinstance(reply, Resumed):
        lines = [reply.brief, *([f"Your lease on {reply.code}: {reply.lease}"] if reply.lease else [])]
        lines += [f"Also waiting: {_line(other)}" for other in reply.others]
    elif isinstance(reply, Greeting):
        lines = [reply.text]
    elif isinstance(reply, Recalled):
        lines = [reply.pack or "Nothing is known about that.", f"Trace: {reply.trace_id}"]
    elif isinstance(reply, Saved) and not (reply.similar or reply.conflict_id):
        lines = [f"{reply.memory_id} is {reply.status}: {reply.content}"]
    elif isinstance(reply, Page):
        lines = [_line(item) for item in reply.items] or ["No handoffs found."]
        lines += [f"There are more; the next cursor is {reply.next_cursor}."] if reply.next_cursor else []
    elif isinstance(reply, Header) and not isinstance(reply, Handoff):
        lines = [_line(reply)]
    else:
        return None
    return "\n".join([*lines, *reply.notices])


def _line(handoff: Header) -> str:
    line = f"{handoff.code} is {handoff.state}: {' '.join(handoff.goal.split())}"
    matched = handoff.matched if isinstance(handoff, Hit) else None
    return f"{line} ({matched})" if matched and matched.text not in line else line
