"""A handoff's progress as A2A tasks and events, in ProtoJSON."""

from collections.abc import Iterator, Mapping

from handoff.adapters.a2a.params import Json
from handoff.gateway.handoffs.content import Artifact, Message, Part
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.replies import Header, Progress, Standing, Step

TASK_STATES: Mapping[State, str] = {
    State.DRAFT: "TASK_STATE_SUBMITTED",  # A draft is no task, but a task's successor can be one.
    State.OPEN: "TASK_STATE_SUBMITTED",
    State.ACCEPTED: "TASK_STATE_WORKING",
    State.WAITING: "TASK_STATE_INPUT_REQUIRED",
    State.COMPLETED: "TASK_STATE_COMPLETED",
    State.EXPIRED: "TASK_STATE_FAILED",
    State.FAILED: "TASK_STATE_FAILED",
    State.DECLINED: "TASK_STATE_REJECTED",
    State.CANCELLED: "TASK_STATE_CANCELED",
    State.SUPERSEDED: "TASK_STATE_CANCELED",  # Only if no successor can be followed.
}


def task(
    progress: Progress, history_length: int | None = None, *, remark: str | None = None, extended: Json | None = None
) -> Json:
    """`remark` is the gateway's own word on the status, and `extended` is an extension's metadata."""
    handoff, standing = progress.handoff, progress.standing
    history = progress.messages
    if history_length is not None:
        history = history[-history_length:] if history_length else []
    return _present(
        id=handoff.handoff_id,
        contextId=handoff.thread_id,
        status=_status(handoff, standing, remark),
        artifacts=[_artifact(artifact) for artifact in progress.artifacts],
        history=[_message(handoff, message) for message in history],
        metadata=_present(
            code=handoff.code, projectId=handoff.project_id, reason=standing.reason, notices=progress.notices
        )
        | (extended or {}),
    )


def events(handoff: Header, step: Step, extended: Json | None = None) -> Iterator[Json]:
    ids = {"taskId": handoff.handoff_id, "contextId": handoff.thread_id}
    for chunk in step.artifacts:
        update = {"artifact": _artifact(chunk), "append": chunk.append, "lastChunk": chunk.last_chunk}
        yield {"artifactUpdate": ids | update}
    if standing := step.standing:
        news = _present(status=_status(handoff, standing), metadata=_present(reason=standing.reason) | (extended or {}))
        yield {"statusUpdate": ids | news}


def reply(handoff: Header, message: Message) -> Json:
    """A plain answer, for a sender who has been shown no task."""
    return {name: value for name, value in _message(handoff, message).items() if name != "taskId"}


def _status(handoff: Header, standing: Standing, remark: str | None = None) -> Json:
    status: Json = {"state": TASK_STATES[standing.state], "timestamp": standing.at.isoformat().replace("+00:00", "Z")}
    if (said := standing.message or standing.reply) and not remark:
        status["message"] = _message(handoff, said)
    elif words := remark or standing.reason:
        status["message"] = {
            "messageId": f"{handoff.handoff_id}-{standing.cursor}",
            "taskId": handoff.handoff_id,
            "contextId": handoff.thread_id,
            "role": "ROLE_AGENT",
            "parts": [{"text": words}],
        }
    return status


def _message(handoff: Header, message: Message) -> Json:
    return _present(
        messageId=message.message_id,
        taskId=handoff.handoff_id,
        contextId=handoff.thread_id,
        role="ROLE_USER" if message.side == "sender" else "ROLE_AGENT",
        parts=[_part(part) for part in message.parts],
        metadata=message.metadata,
        referenceTaskIds=message.references,
    )


def _artifact(artifact: Artifact) -> Json:
    return _present(
        artifactId=artifact.artifact_id,
        name=artifact.name,
        description=artifact.description,
        parts=[_part(part) for part in artifact.parts],
        metadata=artifact.metadata,
    )


def _part(part: Part) -> Json:
    return {
        "mediaType" if name == "media_type" else name: value for name, value in vars(part).items() if value is not None
    }


def _present(**fields: object) -> Json:
    """ProtoJSON leaves out what is empty."""
    return {name: value for name, value in fields.items() if value}
