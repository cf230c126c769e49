"""Between the JSON of A2A 1.0 and of 0.3. The gateway uses the SDK's converters, so these tests do not."""

METHODS = {
    "SendMessage": "message/send",
    "SendStreamingMessage": "message/stream",
    "GetTask": "tasks/get",
    "CancelTask": "tasks/cancel",
}
_KINDS = {"task": "task", "message": "message", "statusUpdate": "status-update", "artifactUpdate": "artifact-update"}
_FILE_FIELDS = {"raw": "bytes", "url": "uri", "mediaType": "mimeType", "filename": "name"}
_ENUM_PREFIXES = {"role": "ROLE_", "state": "TASK_STATE_"}
PAYLOADS = ("metadata", "data")


def to_0_3(value):
    if isinstance(value, list):
        return [to_0_3(item) for item in value]
    if not isinstance(value, dict):
        return value
    old = {"kind": "message"} if "messageId" in value else {}
    for key, item in value.items():
        if key in _ENUM_PREFIXES:
            old[key] = item.removeprefix(_ENUM_PREFIXES[key]).lower().replace("_", "-")
        elif key == "parts":
            old[key] = [_part_to_0_3(part) for part in item]
        elif key == "returnImmediately":
            old["blocking"] = not item
        else:
            old[key] = item if key in PAYLOADS else to_0_3(item)
    return old


def event_to_0_3(event):
    [(name, body)] = event.items()
    old = to_0_3(body) | {"kind": _KINDS[name]}
    if name == "statusUpdate":
        old["final"] = old["status"]["state"] not in ("submitted", "working")
    return old


def _part_to_0_3(part):
    """0.3 has a media type and a name for files only."""
    old = {key: item for key, item in part.items() if key not in _FILE_FIELDS}
    if "raw" in part or "url" in part:
        return old | {"kind": "file", "file": {name: part[key] for key, name in _FILE_FIELDS.items() if key in part}}
    return old | {"kind": "text" if "text" in part else "data"}


def from_0_3(value):
    """Fields that 1.0 lacks, such as `final`, are kept."""
    if isinstance(value, list):
        return [from_0_3(item) for item in value]
    if not isinstance(value, dict):
        return value
    new = {}
    for key, item in value.items():
        if key in _ENUM_PREFIXES:
            new[key] = _ENUM_PREFIXES[key] + item.upper().replace("-", "_")
        elif key == "file":
            new |= {field: item[name] for field, name in _FILE_FIELDS.items() if name in item}
        elif key == "blocking":
            new["returnImmediately"] = not item
        elif key != "kind":
            new[key] = item if key in PAYLOADS else from_0_3(item)
    return new


def event_from_0_3(event):
    [name] = [name for name, kind in _KINDS.items() if kind == event["kind"]]
    return {name: from_0_3(event)}
