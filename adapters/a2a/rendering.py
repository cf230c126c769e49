"""A handoff's progress as A2A tasks and events, in ProtoJSON."""

from collections.abc import Iterator, Mapping, Sequence

from handoff.adapters.a2a.conversation import AUTH_REQUIRED
from handoff.adapters.a2a.params import Json
from handoff.gateway.handoffs.api import ChainStatus, Header, Progress, Step
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.messages import Artifact, Chunks, Message, Part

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
    progress: Progress,
    history_length: int | None = None,
    *,
    remark: str | None = None,
    extended: Json | None = None,
    as_agent: bool = False,
) -> Json:
    """Return the task. `remark` is the gateway's own word on the status, and `extended` an extension's metadata.

    `as_agent` shows a remote agent's task without the result that the gateway made for other readers.
    """
    handoff, standing = progress.handoff, progress.standing
    history = progress.messages
    if history_length is not None:
        history = history[-history_length:] if history_length else []
    artifacts, last_words = _shown(progress.artifacts, as_agent)
    theirs = progress.conversation.task_metadata if as_agent and progress.conversation else None
    return _present(
        id=handoff.handoff_id,
        contextId=handoff.thread_id,
        status=_status(handoff, standing, [{"text": remark}] if remark else last_words),
        artifacts=[_artifact(artifact) for artifact in artifacts],
        history=[_message(handoff, message) for message in history],
        metadata=own_metadata(progress) | (theirs or {}) | (extended or {}),
    )


def own_metadata(progress: Progress) -> Json:
    handoff = progress.handoff
    return _present(
        code=handoff.code, projectId=handoff.project_id, reason=progress.standing.reason, notices=progress.notices
    )


def queued(progress: Progress) -> str:
    """Return what to tell a sender whose blocking send ends with nobody on the work."""
    code = progress.latest.code
    return " ".join(
        [
            f"Queued as handoff {code}; no agent has taken it yet. Do not send it again.",
            *(notice for notice in progress.notices if notice.startswith("target_agent:")),
            f"To collect the result, get or subscribe to task {progress.handoff.handoff_id}, or send the text:",
            f"/get {code}",
        ]
    )


def events(handoff: Header, step: Step, extended: Json | None = None, *, as_agent: bool = False) -> Iterator[Json]:
    ids = {"taskId": handoff.handoff_id, "contextId": handoff.thread_id}
    chunks, last_words = _shown(step.artifacts, as_agent)
    for chunk in chunks:
        update = {"artifact": _artifact(chunk), "append": chunk.append, "lastChunk": chunk.last_chunk}
        yield {"artifactUpdate": ids | update}
    if standing := step.standing:
        metadata = _present(reason=standing.reason) | (extended or {})
        yield {"statusUpdate": ids | _present(status=_status(handoff, standing, last_words), metadata=metadata)}


def _shown(artifacts: Sequence[Artifact], as_agent: bool) -> tuple[list[Artifact], list[Json]]:
    """The artifacts to show, and the parts of a remote agent's last words if those go in the status instead."""
    shown, last_words = [], []
    for artifact in artifacts:
        source = artifact.derived_from if isinstance(artifact, Chunks) else None
        if source == "message" and as_agent:
            last_words = [part(each) for each in artifact.parts]
        elif source != "shown artifacts" and not (source and as_agent):
            shown.append(artifact)
    return shown, last_words


def reply(handoff: Header, message: Message) -> Json:
    """A plain answer, for a sender who has been shown no task."""
    return {name: value for name, value in _message(handoff, message).items() if name != "taskId"}


def _status(handoff: Header, standing: ChainStatus, parts: list[Json]) -> Json:
    """`parts` take the place of the standing's own message."""
    said = None if standing.awaits_approval else standing.message or standing.reply
    state = AUTH_REQUIRED if standing.state is State.WAITING and said and said.authorization else None
    status: Json = {
        "state": state or TASK_STATES[standing.state],
        "timestamp": standing.at.isoformat().replace("+00:00", "Z"),
    }
    if said and not parts:
        status["message"] = _message(handoff, said)
    elif parts or standing.reason:
        status["message"] = {
            "messageId": f"{handoff.handoff_id}-{standing.cursor}",
            "taskId": handoff.handoff_id,
            "contextId": handoff.thread_id,
            "role": "ROLE_AGENT",
            "parts": parts or [{"text": standing.reason}],
        }
    return status


def _message(handoff: Header, message: Message) -> Json:
    return _present(
        messageId=message.message_id,
        taskId=handoff.handoff_id,
        contextId=handoff.thread_id,
        role="ROLE_USER" if message.side == "sender" else "ROLE_AGENT",
        parts=[part(each) for each in message.parts],
        metadata=message.metadata,
        extensions=message.extensions,
        referenceTaskIds=message.references,
    )


def _artifact(artifact: Artifact) -> Json:
    return _present(
        artifactId=artifact.artifact_id,
        name=artifact.name,
        description=artifact.description,
        parts=[part(each) for each in artifact.parts],
        metadata=artifact.metadata,
        extensions=artifact.extensions,
    )


def part(given: Part) -> Json:
    return {
        "mediaType" if name == "media_type" else name: value for name, value in vars(given).items() if value is not None
    }


def _present(**fields: object) -> Json:
    """ProtoJSON leaves out what is empty."""
    return {name: value for name, value in fields.items() if value}
