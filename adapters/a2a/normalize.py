"""Others' A2A JSON as plain 1.0 ProtoJSON: 0.3's spelling and near misses are read, and unknown fields dropped."""

import hashlib
import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from a2a.types import TaskState
from pydantic.alias_generators import to_snake

from handoff.adapters.a2a.legacy import upgrade_part
from handoff.adapters.a2a.params import Json
from handoff.gateway.handoffs.messages import standard_base64

_CONTENTS = ("text", "data", "raw", "url")
_PART_LABELS = ("mediaType", "filename")
_SNAKE = {
    name: to_snake(name)
    for name in ["mediaType", "messageId", "taskId", "contextId", "referenceTaskIds", "artifactId", "lastChunk"]
}
_STATES: dict[Any, str] = {spelling: name for name, number in TaskState.items() for spelling in (name, number)}
_STATES["TASK_STATE_CANCELLED"] = "TASK_STATE_CANCELED"
_STATES |= dict.fromkeys((0, None, "TASK_STATE_UNSPECIFIED", "TASK_STATE_UNKNOWN"), "TASK_STATE_WORKING")
_KINDS = {"task": "task", "message": "message", "status-update": "statusUpdate", "artifact-update": "artifactUpdate"}


class Malformed(Exception):
    """Names the field and what it should be, and quotes nothing."""

    def __init__(self, field: str, problem: str) -> None:
        self.field, self.problem = field, problem

    def __str__(self) -> str:
        return f"`{self.field}` {self.problem}"


def event(given: Any) -> Json:
    """Return a reply or a stream's event as a StreamResponse."""
    if isinstance(given, dict):
        for kind, read in _READERS.items():
            if isinstance(content := given.get(kind) or given.get(to_snake(kind)), dict):
                return {kind: _within(kind, read, content)}
        if kind := _KINDS.get(str(given.get("kind")), "") or _kind_by_fields(given):
            return {kind: _within(kind, _READERS[kind], given)}
    raise Malformed("result", "is not a task, a message or an update to a task")


def task(given: Any) -> Json:
    _require_object(given)
    if not (task_id := _text(given, "id")):
        raise Malformed("id", "is missing")
    return {"id": task_id} | _present(
        contextId=_text(given, "contextId"),
        status=_within("status", _status, given.get("status")),
        artifacts=_each(given, "artifacts", _artifact),
        history=_each(given, "history", message),
        metadata=_metadata(given),
    )


def message(given: Any) -> Json:
    _require_object(given)
    parts = _each(given, "parts", _part)
    return {
        "messageId": _text(given, "messageId") or _digest(parts),
        "role": "ROLE_USER" if given.get("role") in ("ROLE_USER", "user", 1) else "ROLE_AGENT",
        "parts": parts,
    } | _present(
        taskId=_text(given, "taskId"),
        contextId=_text(given, "contextId"),
        metadata=_metadata(given),
        extensions=_each(given, "extensions", _string),
        referenceTaskIds=_each(given, "referenceTaskIds", _string),
    )


def _status_update(given: Json) -> Json:
    return _ids(given) | _present(status=_within("status", _status, given.get("status")), metadata=_metadata(given))


def _artifact_update(given: Json) -> Json:
    return _ids(given) | _present(
        artifact=_within("artifact", _artifact, given.get("artifact")),
        append=given.get("append") is True,
        lastChunk=_field(given, "lastChunk") is True,
        metadata=_metadata(given),
    )


_READERS: dict[str, Callable[[Json], Json]] = {
    "artifactUpdate": _artifact_update,
    "statusUpdate": _status_update,
    "task": task,
    "message": message,
}


def _kind_by_fields(given: Json) -> str:
    """Before 0.2.2 nothing had a `kind`."""
    if "status" in given:
        return "task" if "id" in given and "final" not in given else "statusUpdate"
    return "artifactUpdate" if "artifact" in given else "message" if "parts" in given else ""


def _ids(given: Json) -> Json:
    return _present(taskId=_text(given, "taskId") or _text(given, "id"), contextId=_text(given, "contextId"))


def _status(given: Any) -> Json:
    _require_object(given)
    state = given.get("state")
    if isinstance(state, str) and state not in _STATES:
        state = "TASK_STATE_" + state.upper().replace("-", "_")
    if not isinstance(state, str | int | None) or state not in _STATES:
        raise Malformed("state", "is not one of A2A's task states")
    said = given.get("message")
    return {"state": _STATES[state]} | _present(
        message=said and _within("message", message, said), timestamp=_timestamp(given.get("timestamp"))
    )


def _timestamp(given: Any) -> str | None:
    """A time with no zone is taken for UTC, and one that cannot be read is left out."""
    try:
        time = datetime.fromisoformat(given)
        if given.endswith("Z") and given[10:11] == "T" and given[16:17] == ":":
            return str(given)
        return (time.astimezone(UTC) if time.tzinfo else time).replace(tzinfo=None).isoformat() + "Z"
    except (TypeError, ValueError, OverflowError):
        return None


def _artifact(given: Any) -> Json:
    _require_object(given)
    name, parts = _text(given, "name"), _each(given, "parts", _part)
    return {"artifactId": _text(given, "artifactId") or _digest([name, given.get("index")]), "parts": parts} | _present(
        name=name,
        description=_text(given, "description"),
        metadata=_metadata(given),
        extensions=_each(given, "extensions", _string),
    )


def _part(given: Any) -> Json:
    _require_object(given)
    if len(given) == 1 and type(given.get("text")) is str:  # As nearly all of a stream's are.
        return {"text": given["text"]}
    given = upgrade_part(given)
    kind = next((kind for kind in _CONTENTS if given.get(kind) is not None), "data" if "data" in given else None)
    if kind is None:
        raise Malformed("", "has none of text, data, raw and url")
    part = {kind: given[kind] if kind == "data" else _within(kind, _string, given[kind])}
    if kind == "raw":
        try:
            standard_base64(part[kind])
        except ValueError:
            raise Malformed(kind, "is not base64") from None
    return part | _present(**{name: _text(given, name) for name in _PART_LABELS}, metadata=_metadata(given))


def _field(given: Json, name: str) -> Any:
    found = given.get(name)
    return given.get(_SNAKE[name]) if found is None and name in _SNAKE else found


def _text(given: Json, name: str) -> str | None:
    found = _field(given, name)
    return found if found is None or type(found) is str else _within(name, _string, found)


def _string(given: Any) -> str:
    if not isinstance(given, str):
        raise Malformed("", "must be a string")
    return given


def _metadata(given: Json) -> Any:
    if (found := given.get("metadata")) and not isinstance(found, dict):
        raise Malformed("metadata", "must be an object")
    return found


def _each(given: Json, name: str, read: Callable[[Any], Any]) -> list[Any]:
    items = _field(given, name) or []
    if not isinstance(items, list):
        raise Malformed(name, "must be a list")
    found: list[Any] = []
    try:
        for item in items:
            found.append(read(item))
    except Malformed as fault:
        raise _beneath(f"{name}[{len(found)}]", fault) from None
    return found


def _within(name: str, read: Callable[[Any], Any], given: Any) -> Any:
    try:
        return read(given)
    except Malformed as fault:
        raise _beneath(name, fault) from None


def _beneath(name: str, fault: Malformed) -> Malformed:
    return Malformed(f"{name}.{fault.field}" if fault.field else name, fault.problem)


def _require_object(given: Any) -> None:
    if not isinstance(given, dict):
        raise Malformed("", "is missing" if given is None else "must be an object")


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _present(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value}
