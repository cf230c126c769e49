"""Between the SDK's messages and the gateway's, and from a remote agent's events to what is new in them."""

import hashlib
from collections.abc import Iterable
from typing import Any

from a2a import types
from google.protobuf.json_format import MessageToDict, ParseDict

from handoff.adapters.a2a.params import Json, whole_numbers
from handoff.adapters.outbound.delivery.setbacks import Trouble
from handoff.gateway.agents.courier_models import Errand, Place

_MOST_ARTIFACTS = 1000
_LONGEST_LABEL = 255
_MOVES = {
    types.TaskState.TASK_STATE_COMPLETED: ("complete", None),
    types.TaskState.TASK_STATE_INPUT_REQUIRED: ("ask", "The agent needs more input, and did not say what."),
    types.TaskState.TASK_STATE_AUTH_REQUIRED: ("ask", "The agent needs authorization. Grant it, then answer."),
    types.TaskState.TASK_STATE_FAILED: ("fail", "The agent failed, and gave no reason."),
    types.TaskState.TASK_STATE_CANCELED: ("fail", "The task was cancelled at the agent's end."),
    types.TaskState.TASK_STATE_REJECTED: ("decline", "The agent refused the task, and gave no reason."),
}


def request(errand: Errand) -> types.SendMessageRequest:
    assert errand.message
    message = errand.message.model_dump(mode="json", include={"message_id", "parts", "metadata"}, exclude_none=True)
    message |= {"role": "ROLE_USER", "task_id": errand.place.task_id, "context_id": errand.context_id}
    if errand.trace_context:  # As well as in the headers, which an agent's framework may not show it.
        message["metadata"] = message.get("metadata", {}) | errand.trace_context
    sent: types.SendMessageRequest = ParseDict({"message": message}, types.SendMessageRequest())
    return sent


def news(event: types.StreamResponse, place: Place) -> Json:
    """Moves `place` on, and returns the rest of the arguments that record the event."""
    match event.WhichOneof("payload"):
        case "message":
            _note_task(place, event.message.task_id, event.message.context_id, needed=False)
            return {"move": "complete", "message": _envelope(event.message)}
        case "task":
            task = event.task
            _note_task(place, task.id, task.context_id)
            is_bare = not (task.artifacts or place.artifacts or task.status.message.parts)
            if is_bare and task.history and task.status.state == types.TaskState.TASK_STATE_COMPLETED:
                task.status.message.CopyFrom(task.history[-1])
            changed = [each for each in task.artifacts if place.artifacts.get(_id(each)) != _digest("", each.parts)]
            return _artifacts(place, changed, append=False, last=True) | _status(place, task.status)
        case "status_update":
            _note_task(place, event.status_update.task_id, event.status_update.context_id)
            return _status(place, event.status_update.status)
        case "artifact_update":
            update = event.artifact_update
            _note_task(place, update.task_id, update.context_id)
            return _artifacts(place, [update.artifact], append=update.append, last=update.last_chunk)
    raise Trouble("faulty", "It sent an event with nothing in it.")


def is_asking(task: types.Task) -> bool:
    return task.status.state in _MOVES and _MOVES[task.status.state][0] == "ask"


def _note_task(place: Place, task_id: str, context_id: str, *, needed: bool = True) -> None:
    if needed and (not task_id or place.task_id not in (None, task_id)):
        raise Trouble("faulty", "It answered about another task, or about none.")
    place.task_id, place.context_id = place.task_id or task_id or None, context_id or place.context_id


def _status(place: Place, status: types.TaskStatus) -> Json:
    """After an answer, an agent may still show the question for a while, with or without its words."""
    message = _envelope(status.message)
    stamp = f"{status.state} {status.timestamp.seconds}.{status.timestamp.nanos}"
    said = _digest(f"{status.state} {status.message.message_id}", status.message.parts) if message else None
    is_new = said != place.said if message else stamp != place.status
    place.status, place.said = stamp, said or (None if is_new else place.said)
    move, otherwise = _MOVES.get(status.state, ("comment", None))
    if move in ("ask", "comment") and not is_new:
        return {}
    return {"move": move, "message": message or ({"parts": [{"text": otherwise}]} if otherwise else None)}


def _artifacts(place: Place, artifacts: Iterable[types.Artifact], *, append: bool, last: bool) -> Json:
    mirrored = []
    for artifact in artifacts:
        if parts := _parts(artifact.parts):
            own_id = _id(artifact)
            place.artifacts[own_id] = _digest(place.artifacts.get(own_id, "") if append else "", artifact.parts)
            about = {"name": artifact.name[:_LONGEST_LABEL] or None, "description": artifact.description or None}
            chunk = {"artifact_id": own_id, "parts": parts, "append": append, "last_chunk": last}
            mirrored.append(chunk | about | {"metadata": _plain(artifact.metadata) or None})
    if len(place.artifacts) > _MOST_ARTIFACTS:
        raise Trouble("final", f"It sent more than {_MOST_ARTIFACTS:,} artifacts.")
    return {"artifacts": mirrored}


def _id(artifact: types.Artifact) -> str:
    given = artifact.artifact_id
    fits = 0 < len(given) <= _LONGEST_LABEL
    return given if fits else hashlib.sha256(f"{given}\0{artifact.name}".encode()).hexdigest()[:16]


def _envelope(message: types.Message) -> Json | None:
    parts = _parts(message.parts) if message.role != types.Role.ROLE_USER else []
    return {"parts": parts, "metadata": _plain(message.metadata) or None} if parts else None


def _parts(parts: Iterable[types.Part]) -> list[Json]:
    plain = (_plain(part) for part in parts)
    return [part for part in plain if any(part.get(kind) is not None for kind in ("text", "data", "raw", "url"))]


def _plain(message: Any) -> Any:
    return whole_numbers(MessageToDict(message, preserving_proto_field_name=True))


def _digest(earlier: str, parts: Iterable[types.Part]) -> str:
    """Rolls part by part, so that chunks come to the same digest as the whole."""
    for part in parts:
        earlier = hashlib.sha256(earlier.encode() + part.SerializeToString(deterministic=True)).hexdigest()[:24]
    return earlier
