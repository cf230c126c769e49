"""A2A 0.3's JSON to and from 1.0's. The SDK's converters pass through protobuf, which rounds large integers."""

from collections.abc import Mapping
from typing import Any

from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from handoff.adapters.a2a.params import Json
from handoff.agent_card.signing import with_legacy_fields

METHODS: Mapping[str, str] = {
    "message/send": "SendMessage",
    "message/stream": "SendStreamingMessage",
    "tasks/get": "GetTask",
    "tasks/cancel": "CancelTask",
    "tasks/resubscribe": "SubscribeToTask",
    "tasks/pushNotificationConfig/set": "CreateTaskPushNotificationConfig",
    "tasks/pushNotificationConfig/get": "GetTaskPushNotificationConfig",
    "tasks/pushNotificationConfig/list": "ListTaskPushNotificationConfigs",
    "tasks/pushNotificationConfig/delete": "DeleteTaskPushNotificationConfig",
    "agent/getAuthenticatedExtendedCard": "GetExtendedAgentCard",
}

_FILE_FIELDS = {"bytes": "raw", "uri": "url", "mimeType": "mediaType", "name": "filename"}
_WRAPPED = "data_part_compat"  # The SDK's mark on data that is not an object, which 0.3 cannot carry bare.
_INTERRUPTED = ("input-required", "auth-required")
_ENDED = ("completed", "failed", "canceled", "rejected")


def upgrade(method: str, params: Json) -> Json:
    """Return 0.3 params as 1.0's. What is malformed is passed on as it is, for the service to refuse."""
    if method == "CreateTaskPushNotificationConfig":
        config = _upgrade_push(params.get("pushNotificationConfig"))
        return (config if isinstance(config, dict) else {}) | {"taskId": params.get("taskId")}
    if "PushNotification" in method:
        return {"taskId": params.get("id"), "id": params.get("pushNotificationConfigId")}
    params = dict(params)
    if isinstance(message := params.get("message"), dict):
        params["message"] = message = dict(message)
        if message.get("role") in ("user", "agent"):
            message["role"] = f"ROLE_{message['role'].upper()}"
        if isinstance(message.get("parts"), list):
            message["parts"] = [upgrade_part(part) for part in message["parts"]]
    if isinstance(configuration := params.get("configuration"), dict):
        blocking = configuration.get("blocking")
        params["configuration"] = configuration | {
            "returnImmediately": None if blocking is None else blocking is False,
            "taskPushNotificationConfig": _upgrade_push(configuration.get("pushNotificationConfig")),
        }
    return params


def downgrade(method: str, result: Json) -> Any:
    """Return a 1.0 result as 0.3's. `method` is the 1.0 name."""
    if method == "GetExtendedAgentCard":
        return with_legacy_fields(ParseDict(result, AgentCard()))
    if method == "DeleteTaskPushNotificationConfig":
        return None
    if method == "ListTaskPushNotificationConfigs":
        return [_push(config) for config in result.get("configs", ())]
    if "PushNotification" in method:
        return _push(result)
    if method in ("GetTask", "CancelTask"):
        return _task(result)
    [(kind, content)] = result.items()
    if kind == "statusUpdate":
        status = _status(content["status"])
        final = status["state"] in _ENDED or (status["state"] in _INTERRUPTED and method != "SubscribeToTask")
        return {**content, "kind": "status-update", "status": status, "final": final}
    if kind == "artifactUpdate":
        return {**content, "kind": "artifact-update", "artifact": _with_parts(content["artifact"])}
    return _task(content) if kind == "task" else _message(content)


def downgrade_params(params: Json) -> Json:
    """Return a request's params as a 0.3 agent takes them."""
    old = params | ({"message": _message(params["message"])} if "message" in params else {})
    if "returnImmediately" in params.get("configuration", {}):
        old["configuration"] = configuration = dict(params["configuration"])
        configuration["blocking"] = not configuration.pop("returnImmediately")
    return old


def upgrade_part(part: Any) -> Any:
    match part:
        case {"file": dict(file)}:
            return part | {new: file[old] for old, new in _FILE_FIELDS.items() if old in file}
        case {"data": {"value": value}, "metadata": dict(metadata)} if metadata.get(_WRAPPED):
            return {"data": value, "metadata": {key: metadata[key] for key in metadata if key != _WRAPPED} or None}
    return part


def _upgrade_push(config: Any) -> Any:
    match config:
        case {"authentication": {"schemes": list(schemes)} as given}:
            chosen = {"scheme": schemes[0], "credentials": given.get("credentials")} if schemes else None
            return config | {"authentication": chosen}
    return config


def _push(config: Json) -> Json:
    old: Json = {name: config[name] for name in ("id", "url", "token") if name in config}
    if given := config.get("authentication"):
        old["authentication"] = {name: given[name] for name in given if name != "scheme"}
        old["authentication"]["schemes"] = [given["scheme"]]
    return {"taskId": config["taskId"], "pushNotificationConfig": old}


def _task(task: Json) -> Json:
    old = task | {"kind": "task", "status": _status(task["status"])}
    if "history" in task:
        old["history"] = [_message(message) for message in task["history"]]
    if "artifacts" in task:
        old["artifacts"] = [_with_parts(artifact) for artifact in task["artifacts"]]
    return old


def _status(status: Json) -> Json:
    old = status | {"state": status["state"].removeprefix("TASK_STATE_").lower().replace("_", "-")}
    if "message" in status:
        old["message"] = _message(status["message"])
    return old


def _message(message: Json) -> Json:
    return _with_parts(message) | {"kind": "message", "role": message["role"].removeprefix("ROLE_").lower()}


def _with_parts(holder: Json) -> Json:
    return holder | {"parts": [_part(part) for part in holder["parts"]]}


def _part(part: Json) -> Json:
    kept = {"metadata": part["metadata"]} if "metadata" in part else {}
    if "text" in part:
        return kept | {"kind": "text", "text": part["text"]}
    if "data" not in part:
        return kept | {"kind": "file", "file": {old: part[new] for old, new in _FILE_FIELDS.items() if new in part}}
    if isinstance(part["data"], dict):
        return kept | {"kind": "data", "data": part["data"]}
    return {"kind": "data", "data": {"value": part["data"]}, "metadata": part.get("metadata", {}) | {_WRAPPED: True}}
