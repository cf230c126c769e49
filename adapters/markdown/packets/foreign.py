"""Tell JSON that another tool wrote from a packet, and read it as one."""

from typing import Any, get_args

from handoff.adapters.markdown.headings import is_status_word, key_as_heading, topic_of
from handoff.adapters.markdown.packets.structured import as_markdown
from handoff.gateway.base.json_input import screen
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.api import CreateRequest
from handoff.gateway.handoffs.fields import FIELDS
from handoff.gateway.handoffs.packet import Status

_ADDRESSING = ("target_agent", "assignee", "visibility", "source_agent", "project_id", "idempotency_key", "expires_at")
_STATUSES = (*get_args(Status), "in_progress", "completed", "done")  # The gateway takes the last three too.


def as_packet(given: dict[str, Any], *, has_goal: bool) -> dict[str, Any]:
    """The fields of a new handoff. A packet is returned as it is."""
    names = {key: _field(key) for key in given}
    if "message" in given or "packet" in given or ("handoff_id" in given and "goal" in given):
        return given
    has_goal = has_goal or any(names[key] in ("goal", "summary") and not isinstance(given[key], dict) for key in given)
    known = {*CreateRequest.model_fields, *CreateRequest.ignored_arguments(), "verified", "inferred", "refuted"}
    telling = [key for key in given if names[key] not in known and _is_telling(key, given[key])]
    status = given.get("status")
    odd_status = isinstance(status, str) and _field(status) not in _STATUSES and bool(telling or is_status_word(status))
    if not telling and not odd_status:
        return given
    screen(given, Settings.max_nesting)
    if not has_goal:
        kept = {key: value for key, value in given.items() if names[key] in _ADDRESSING}
        return _read({key: value for key, value in given.items() if key not in kept}) | kept
    # A packet with more in it. Its unknown keys stay, and also fill the lists that it leaves out.
    read = _read({key: given[key] for key in telling})
    filled = {name: read[name] for name in read if name in FIELDS and name not in (*names.values(), "notes")}
    packet = given | filled
    if odd_status and isinstance(extra := packet.get("extra", {}), dict):
        packet["extra"] = extra | {"status": packet.pop("status")}
    return packet


def _is_telling(key: str, value: Any) -> bool:
    """Whether a key, or one just below it, names a part of a handoff."""
    return any(topic_of(key_as_heading(each)) for each in (key, *(value if isinstance(value, dict) else ())))


def _read(given: dict[str, Any]) -> dict[str, Any]:
    # A packet need not wait for the parser to load.
    from handoff.adapters.markdown.packets.importing import from_markdown

    return from_markdown(as_markdown(list(given.items())))


def _field(key: str) -> str:
    name = key_as_heading(key).lower().replace(" ", "_")
    return CreateRequest.aliases.get(name, name)
