"""What may differ between a direct conversation and a relayed one. Everything else is a difference."""

import json
import re

from tests.relay.legacy import PAYLOADS

ADDED_TO_TASKS = {"code", "projectId", "notices", "reason"}
ADDED_TO_MESSAGES = {"handoff_hops", "traceparent", "tracestate"}

_ID_FIELDS = {
    "id": "task",
    "taskId": "task",
    "referenceTaskIds": "task",
    "contextId": "context",
    "messageId": "message",
}
_RANDOM = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,32}")
_ABSENT = "(absent)"


class _Renaming:
    """Numbers ids in the order in which they appear, so that an id in the wrong place is still a difference."""

    def __init__(self, said_by_agent):
        self._numbers, self._said_by_agent = {}, said_by_agent

    def protocol(self, value, key=None):
        if key in PAYLOADS:
            return self.payload(value)
        if isinstance(value, list):
            return [self.protocol(item, key) for item in value]
        if isinstance(value, dict):
            fields = {name: self.protocol(item, name) for name, item in sorted(_without_additions(value).items())}
            return {name: item for name, item in fields.items() if not _is_default(name, item)}
        if key in _ID_FIELDS and value:
            return self._number(_ID_FIELDS[key], value)
        return None if key == "timestamp" else self.payload(value)

    def payload(self, value):
        """An agent makes up other ids on each run, as for artifacts. Only those that it really sent are renamed."""
        if isinstance(value, list):
            return [self.payload(item) for item in value]
        if isinstance(value, dict):
            return {self.payload(name): self.payload(item) for name, item in sorted(value.items())}
        return _RANDOM.sub(self._random, value) if isinstance(value, str) else value

    def _random(self, found):
        return self._number("random", found[0]) if found[0] in self._said_by_agent else found[0]

    def _number(self, kind, value):
        numbers = self._numbers.setdefault(kind, {})
        return f"({kind} {numbers.setdefault(value, len(numbers) + 1)})"


def _without_additions(holder):
    added = ADDED_TO_MESSAGES if "messageId" in holder else ADDED_TO_TASKS if {"id", "status"} <= {*holder} else ()
    metadata = {key: item for key, item in (holder.get("metadata") or {}).items() if key not in added}
    if (holder.get("status") or {}).get("state", "").endswith("_REQUIRED"):
        # In 0.3 this marks a stream's last event. Some agents leave it false on a question, though their stream ends.
        holder = holder | {"final": False}
    return holder | {"metadata": metadata}


def _is_default(name, value):
    """ProtoJSON may leave these out or spell them. A part's content is never a default."""
    return name not in ("text", "raw", "url", "data") and (value is False or value in (None, "", [], {}))


def comparable(record, said_by_agent):
    return _Renaming(said_by_agent).protocol(record)


def differences(direct, relayed, path=""):
    if isinstance(direct, dict) and isinstance(relayed, dict):
        for key in direct | relayed:
            yield from differences(direct.get(key, _ABSENT), relayed.get(key, _ABSENT), f"{path}.{key}")
    elif isinstance(direct, list) and isinstance(relayed, list):
        if len(direct) != len(relayed):
            yield f"{path}: direct {[*map(_outline, direct)]}, relayed {[*map(_outline, relayed)]}"
            return
        for index, pair in enumerate(zip(direct, relayed, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif direct != relayed or isinstance(direct, bool) != isinstance(relayed, bool):
        yield f"{path}: direct {_shown(direct)}, relayed {_shown(relayed)}"


def _outline(item):
    """Enough of a call, event or message to tell which one is missing."""
    return " ".join([*_telling(item)][:3]) or _shown(item)


def _telling(value):
    if isinstance(value, list):
        for item in value:
            yield from _telling(item)
    elif isinstance(value, dict):
        yield from (key for key in ("task", "statusUpdate", "artifactUpdate") if key in value)
        yield from (value[key][:40] for key in ("call", "method", "state", "artifactId", "text") if key in value)
        yield from _telling([item for key, item in value.items() if key not in PAYLOADS])


def _shown(value):
    return json.dumps(value, ensure_ascii=False)[:400]
