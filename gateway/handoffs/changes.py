"""Uncommitted work that travels with a handoff: one file part of a message, which the gateway never opens.

So it is stored, encrypted, backed up and erased as messages are, and a link, which shows only the packet, lacks it.
"""

from collections.abc import Sequence
from typing import Any

from handoff.gateway.base.text import shorten
from handoff.gateway.handoffs.messages import Message, Part

MEDIA_TYPE = "application/vnd.handoff.changes+zip"
_COPIED_FROM = "copied_from"


def as_message(raw: str, *, is_empty: bool = False) -> dict[str, Any]:
    """The message for an archive in base64. An empty one only says that earlier changes no longer stand."""
    part = {"raw": raw, "filename": "changes.zip", "media_type": MEDIA_TYPE}
    return {"parts": [part | {"metadata": {"empty": True}} if is_empty else part]}


def is_changes(part: Part) -> bool:
    return part.media_type == MEDIA_TYPE and part.raw is not None


def attached(messages: Sequence[Message]) -> tuple[Message, Part] | None:
    """The newest changes, which replace all before them."""
    found = [(message, part) for message in messages for part in message.parts if is_changes(part)]
    return found[-1] if found and not (found[-1][1].metadata or {}).get("empty") else None


def source(message: Message, part: Part) -> str:
    """Who attached them, who need not be the handoff's author. Only the first name is the gateway's own word."""
    earlier = (part.metadata or {}).get(_COPIED_FROM)
    return message.subject + (f" (as a copy from {shorten(earlier, 100)})" if isinstance(earlier, str) else "")


def copied(message: Message, part: Part, by: str) -> Part:
    """The part for another handoff, where it must not pass for the work of whoever made the copy."""
    if by == message.subject:
        return part
    return part.model_copy(update={"metadata": {_COPIED_FROM: message.subject}})


def without_replaced(messages: Sequence[Message]) -> list[Message]:
    """Each set of changes can be megabytes, so only the newest is given out."""
    newest = attached(messages)
    kept = []
    for message in messages:
        parts = [part for part in message.parts if not is_changes(part) or (newest and part is newest[1])]
        if len(parts) == len(message.parts):
            kept.append(message)
        elif parts:
            kept.append(message.model_copy(update={"parts": parts}))
    return kept


def lifted(messages: Any) -> tuple[Any, str | None]:
    """The messages of a JSON export without any changes, and the newest of those in base64."""
    if not isinstance(messages, list):
        return messages, None
    kept, raw = [], None
    for message in messages:
        parts = message.get("parts") if isinstance(message, dict) else None
        parts = parts if isinstance(parts, list) else []
        found = [part for part in parts if isinstance(part, dict) and part.get("media_type") == MEDIA_TYPE]
        if not found:
            kept.append(message)
            continue
        raw = None if found[-1].get("metadata") == {"empty": True} else found[-1].get("raw")
        if others := [part for part in parts if part not in found]:
            kept.append(message | {"parts": others})
    return kept, raw
