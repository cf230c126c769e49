"""A2A, through the official client: skills as data parts, and a sender's verbs as the protocol's own methods."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import httpx2
from a2a.client import ClientConfig, create_client
from a2a.helpers import get_message_text, new_data_part, new_text_part
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    Message,
    Part,
    Role,
    SendMessageConfiguration,
    SendMessageRequest,
    StreamResponse,
    TaskState,
)
from a2a.utils.errors import A2AError
from google.protobuf.json_format import MessageToDict

from conformance.doors.door import TIMEOUT, Door, Json, Nonconforming, Standing
from handoff import HandoffError

_STATES = {
    TaskState.TASK_STATE_SUBMITTED: "open",
    TaskState.TASK_STATE_WORKING: "accepted",
    TaskState.TASK_STATE_INPUT_REQUIRED: "waiting",
    TaskState.TASK_STATE_COMPLETED: "completed",
    TaskState.TASK_STATE_FAILED: "failed",
    TaskState.TASK_STATE_REJECTED: "declined",
    TaskState.TASK_STATE_CANCELED: "cancelled",
}


class A2aDoor(Door):
    name = "a2a"

    async def _connect(self) -> None:
        self.http = await self._resources.enter_async_context(
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {self.token}"}, timeout=TIMEOUT)
        )
        self.client = await create_client(self.url, ClientConfig(streaming=False, httpx_client=self.http))

    async def call(self, operation: str, /, **arguments: Any) -> Json:
        reply = await self.send(new_data_part({"operation": operation, **arguments}))
        data = [_content(part) for part in reply.message.parts if part.HasField("data")]
        if len(data) != 1 or not get_message_text(reply.message):
            raise Nonconforming(f"The skill {operation} did not answer with a message of text and data: {reply}")
        return dict(data[0])

    async def send(self, *parts: Part, **fields: Any) -> StreamResponse:
        """Sends a message with these parts and other fields, and does not wait for the work."""
        message = Message(**{"message_id": str(uuid4())} | fields, role=Role.ROLE_USER, parts=parts)
        request = SendMessageRequest(message=message, configuration=SendMessageConfiguration(return_immediately=True))
        with refusals():
            (reply,) = [event async for event in self.client.send_message(request)]
        return reply

    async def delegate(self, goal: str) -> str:
        return str((await self.send(new_text_part(goal))).task.id)

    async def follow(self, handoff_id: str) -> Standing:
        with refusals():
            task = await self.client.get_task(GetTaskRequest(id=handoff_id))
        state = _STATES[task.status.state]
        question = get_message_text(task.status.message) if state == "waiting" else None
        results = (_content(artifact.parts[0]) for artifact in task.artifacts if artifact.artifact_id == "result")
        return Standing(state, question, next(results, None))

    async def answer(self, handoff_id: str, text: str) -> None:
        await self.send(new_text_part(text), task_id=handoff_id)

    async def cancel(self, handoff_id: str) -> None:
        with refusals():
            await self.client.cancel_task(CancelTaskRequest(id=handoff_id))


@contextmanager
def refusals() -> Iterator[None]:
    """Raises an A2A error as the `HandoffError` that its ErrorInfo names. The A2A error is its cause."""
    try:
        yield
    except A2AError as error:
        details = dict(error.data or {})
        if "code" not in details:
            raise Nonconforming(f"An A2A error carries no code: {error!r}") from error
        raise HandoffError.from_code(details.pop("code"), error.message, **details) from error


def _content(part: Part) -> Any:
    return _with_whole_numbers(MessageToDict(part.data)) if part.HasField("data") else part.text


def _with_whole_numbers(value: Any) -> Any:
    """Protobuf holds every number as a float."""
    if isinstance(value, dict):
        return {name: _with_whole_numbers(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_with_whole_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
