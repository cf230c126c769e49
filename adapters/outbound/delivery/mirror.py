"""The gateway's copy of a remote task: the agent's events under the sender's ids, gathered for the next commit."""

import hashlib
from collections.abc import Iterator
from copy import deepcopy
from typing import Any
from uuid import UUID

from handoff.adapters.a2a import masking
from handoff.adapters.a2a.conversation import (
    ACTIVE,
    AUTH_REQUIRED,
    COMPLETED,
    INPUT_REQUIRED,
    INTERRUPTED,
    Conversation,
    encode,
    items_of,
)
from handoff.adapters.a2a.params import Json
from handoff.adapters.common.tracing import TRACE_FIELDS
from handoff.adapters.outbound.delivery.client import Nonsense
from handoff.adapters.outbound.delivery.errors import DeliveryError, Refusal
from handoff.adapters.outbound.delivery.summary import Summary, text_of
from handoff.gateway.base.redaction import redact
from handoff.gateway.base.settings import Settings
from handoff.gateway.delivery.api import CONSTRAINTS, HOPS, Opened, Outgoing
from handoff.gateway.handoffs.messages import RESULT_ID

_MOST_ARTIFACTS = 1000
_ADDED = (HOPS, CONSTRAINTS, *TRACE_FIELDS)
_FAILED = "TASK_STATE_FAILED"
_MOVES = {
    COMPLETED: ("complete", ""),
    INPUT_REQUIRED: ("ask", "The agent needs more input, and did not say what."),
    AUTH_REQUIRED: ("authorize", "The agent needs authorization. Grant it, then answer."),
    _FAILED: ("fail", "The agent failed, and gave no reason."),
    "TASK_STATE_CANCELED": ("cancel", "The task was cancelled at the agent's end."),
    "TASK_STATE_REJECTED": ("decline", "The agent refused the task, and gave no reason."),
}


class Mirror:
    def __init__(self, handoff_id: str, opened: Opened, settings: Settings) -> None:
        self.state = opened.state
        self.waiting = opened.step == "wait"
        """The agent has asked, and has not been answered."""
        self.ended = False
        self.replied_in_words = False
        """The agent has answered with a plain message, though it has a task."""
        self.size = 0
        """About how many bytes wait for the next commit."""
        self.conversation = Conversation(handoff_id, opened.thread_id)
        self.summary = Summary(settings.max_attachment_bytes)
        self._masker = None if opened.passes_secrets else masking.Masker()
        self._items: list[Json] = []
        self._stop: Json | None = None  # The status that the next commit moves the handoff for.
        self._arrived: str | None = None
        self._whole_artifact = False
        self._refused: list[Json] = []
        self._metadata: Json = {}
        self._own_messages: dict[str, Json] = {}  # What the sender sent, by the id that the agent got.
        self._own_tasks: dict[str, str] = {}
        self._read_until = opened.entries[-1].seq if opened.entries else 0
        for seq, item in items_of(opened.entries):
            if "send" in item:
                self.remote_message_id(seq, item["send"]["params"]["message"])
            self._apply(item)
        self.summary.skip(self.state.chunks, self.state.remarks)
        self.summary.hide(opened.hidden)
        self._stop, self.waiting, self._whole_artifact = None, opened.step == "wait", False

    @property
    def has_news(self) -> bool:
        return bool(self._items or self._stop or self._arrived)

    @property
    def ends_with_artifact(self) -> bool:
        """Whether the next commit would show an artifact that may be whole, of a task that is still at work."""
        return self._whole_artifact and not (self._stop or self._arrived)  # A receipt is stored at once.

    def remote_message_id(self, seq: int, message: Json) -> str:
        """Return the id that the agent gets for a sender's message. Two senders may have chosen the same one."""
        given = message["messageId"]
        digest = hashlib.sha256(f"{self.state.message_id} {seq}".encode()).hexdigest()
        try:
            remote = str(UUID(digest[:32], version=4)) if UUID(given) else ""
        except ValueError:
            remote = f"{given}-{digest[:12]}"
        self._own_messages[remote] = message
        return remote

    def sending(self, outgoing: Outgoing, item: Json | None) -> None:
        """Note what is about to go to the agent. `item` is the sender's own entry for it."""
        self._own_tasks |= {remote: own for own, remote in outgoing.references.items()}
        self.summary.hide(outgoing.hidden)
        if item and outgoing.seq > self._read_until:
            self.conversation.add(item)

    def arrived(self, seq: int, message: Json | None, extensions: list[str]) -> None:
        """Note that the agent has answered the request, so that it is never sent again."""
        self.state.forwarded, self.state.unsure = max(self.state.forwarded, seq), False
        if message:
            self._arrived, self.waiting = message["messageId"], False
            self.state.context_id = self.state.context_id or message.get("contextId")
        if extensions:
            self._items.append({"extensions": extensions, "about": seq})

    def add_event(self, event: Json, about: int) -> None:
        if not self.ended:
            event = self._own(event)
            self._add(event | {"about": about} if "message" in event else event)

    def add_reply(self, task: Json, about: int) -> None:
        """Keep the task with which the agent answered a cancel, or began its answer to a follow-up."""
        self._items.append({"reply": self._own({"task": deepcopy(task)})["task"], "about": about})

    def add_snapshot(self, task: Json) -> bool:
        """Take in what is new in the task as the agent has it now, and return whether anything was."""
        if self.ended:
            return False
        task, first_sight = self._own({"task": task})["task"], self.conversation.status is None
        was_waiting = self.waiting
        if changes := self.conversation.changes(task):
            for change in changes:
                self._add(change)
            self._keep_snapshot(task)
        if first_sight and was_waiting and self.waiting:  # The release before kept no entries, and has told of it.
            self._stop = None
        return bool(changes)

    def add_stored_form(self, task: Json) -> None:
        """Keep how the agent itself shows the task, and describe whatever its events left out."""
        task = self._own({"task": task})["task"]
        if task["status"]["state"] == self.conversation.state:
            for change in self.conversation.changes(task):
                status = change.get("statusUpdate", {}).get("status")
                if not status or (status["state"] in ACTIVE and "message" in status):
                    self._summarize([change])
            self._keep_snapshot(task)

    def refused(self, refusal: Refusal, about: int, agent_name: str, *, fails: bool) -> None:
        error = redact(refusal.as_json())[0] if self._masker else refusal.as_json()
        self._items.append({"error": error, "about": about})
        said = {"parts": [{"text": f"Delivery to {agent_name} failed. {refusal.reason} {refusal.detail}".strip()}]}
        if fails:
            self._stop, self.ended = {"state": _FAILED, "message": said}, True
        else:
            self._refused.append(said)

    def ask_again(self) -> None:
        """Ask the sender once more. The agent still shows its question after the answer, so that was not enough."""
        if self.conversation.state in INTERRUPTED and not self.waiting and not self.ended:
            self._stop, self.waiting = self.conversation.status, True
            self._items.append({"closed": self.state.forwarded})

    def close(self, seq: int) -> None:
        self._items.append({"closed": seq})

    def take(self, *, paused: bool) -> Json:
        """Return RECORD's arguments for all that has come since the last time."""
        stop, summary = self._stop, self.summary
        move, otherwise = _MOVES.get(stop["state"], ("work", "")) if stop else (None, "")
        stops = move not in (None, "work")
        update: Json = {"move": move, "artifacts": summary.artifacts(all_of_them=stops)}
        said, result, more = stop and stop.get("message"), None, self._refused
        if move == "complete" and RESULT_ID in self.conversation.artifacts:
            more += [said] if said else []
        elif move == "complete":
            result, source = summary.result(said, list(self.conversation.artifacts.values()))
            if result:
                update["artifacts"].append(result)
                update["result_from"] = source
        elif stops:
            given = summary.envelope(said) if said else None
            update["message"] = given if given and given["parts"] else {"parts": [{"text": otherwise}]}
        comments = summary.comments(all_of_them=stops, paused=paused, but_not=text_of(result) or None)
        update["comments"] = [each for each in (*comments, *map(summary.envelope, more)) if each["parts"]]
        last_words = result if update.get("result_from") == "message" else update.get("message")
        summary.mask_across([*update["comments"], *([last_words] if last_words else [])])
        if stops:
            summary.end_turn()
            update["last_metadata"] = summary.storable({"metadata": said and said.get("metadata")})["metadata"]
            if self.conversation.metadata != self._metadata:
                self._metadata = self.conversation.metadata
                update["task_metadata"] = summary.storable({"metadata": self._metadata})["metadata"]
        self.state.chunks, self.state.remarks, self.state.groups = (
            summary.chunks,
            summary.remarks,
            self.state.groups + 1,
        )
        update |= {"state": self.state.model_dump(), "entry": encode(self._items), "message_id": self._arrived}
        self._items, self._refused, self._stop, self._arrived, self.size = [], [], None, None, 0
        self._whole_artifact = False
        return update

    def _add(self, item: Json) -> None:
        self._items.append(item)
        self._apply(item)
        if len(self.conversation.artifacts) > _MOST_ARTIFACTS:
            raise DeliveryError("final", f"It sent more than {_MOST_ARTIFACTS:,} artifacts.", blames_agent=False)

    def _apply(self, item: Json) -> None:
        if "message" in item and self.conversation.status:
            self.replied_in_words = True
            self.summary.add_remark(item["message"])
        self._summarize(self.conversation.add(item))

    def _keep_snapshot(self, task: Json) -> None:
        if task.get("artifacts", []) == list(self.conversation.artifacts.values()):
            task = {name: value for name, value in task.items() if name != "artifacts"}
        self._add({"snapshot": task})

    def _summarize(self, changes: list[Json]) -> None:
        for change in changes:
            if update := change.get("artifactUpdate"):
                self.summary.add_chunk(update)
                self._whole_artifact = bool(update.get("lastChunk") or not update.get("append"))
                continue
            status = change["statusUpdate"]["status"]
            if status["state"] in ACTIVE and status.get("message", {}).get("role") == "ROLE_AGENT":
                self.summary.add_remark(status["message"])
            if not self.ended and (status["state"] not in ACTIVE or self.waiting):
                self._stop, self.waiting = status, status["state"] in INTERRUPTED
                self.ended = status["state"] not in (*ACTIVE, *INTERRUPTED)

    def _own(self, event: Json) -> Json:
        """The event under the sender's ids, and masked if need be. The agent's ids are noted on the way."""
        [(kind, content)] = event.items()
        ids, state = self.conversation.ids, self.state
        task_id = content.get("id" if kind == "task" else "taskId")
        if kind != "message":
            if not (task_id or state.task_id) or (task_id and state.task_id not in (None, task_id)):
                raise Nonsense(f"Its `{kind}` was about another task, or about none.")
            state.task_id = state.task_id or task_id
            content |= {"id": ids["taskId"], "contextId": ids["contextId"]} if kind == "task" else ids
        for said in _messages_in(kind, content):
            self._own_ids(said)
        if self._masker:
            found, event = self._masker.found, self._masker.mask(event)
            if self._masker.found and not found:
                self._add({"notice": masking.notice("the agent's reply")})
        return event

    def note_context(self, event: Json) -> None:
        """Keep the context id that the agent gives, which may be one of its own making."""
        self.state.context_id = next(iter(event.values())).get("contextId") or self.state.context_id

    def _own_ids(self, said: Json) -> None:
        said |= {name: value for name, value in self.conversation.ids.items() if name in said}
        if sent := self._own_messages.get(said["messageId"]):
            theirs = {name: value for name, value in said.pop("metadata", {}).items() if name not in _ADDED}
            given = {name: value for name, value in sent.get("metadata", {}).items() if name in _ADDED}
            said |= {"messageId": sent["messageId"]} | ({"metadata": theirs | given} if theirs or given else {})
            said |= {"referenceTaskIds": sent["referenceTaskIds"]} if "referenceTaskIds" in sent else {}
        elif said["messageId"].startswith(f"{self.state.message_id}-"):  # An answer, which an admin may have given.
            said |= self.summary.storable(masking.Masker().mask({"message": said})["message"])
        elif "referenceTaskIds" in said:
            own = self._own_tasks | {str(self.state.task_id): self.conversation.ids["taskId"]}
            said["referenceTaskIds"] = [own.get(each, each) for each in said["referenceTaskIds"]]


def _messages_in(kind: str, content: Json) -> Iterator[Any]:
    if kind == "message":
        yield content
    elif kind != "artifactUpdate":
        yield from content.get("history", ())
        if "message" in content["status"]:
            yield content["status"]["message"]
