"""A relayed conversation, and the A2A task that its entries add up to.

An entry is a JSON list of items, each of which has one of these keys. Ids in them are the sender's, not the agent's.

| Key | Is |
|---|---|
| `send`, `cancel` | The sender's request: its `params`, whether it is a `stream`, and its `headers` |
| `task`, `message`, `statusUpdate`, `artifactUpdate` | The agent's event, as a StreamResponse has it |
| `snapshot` | The task as the agent's GetTask gave it, without its artifacts if those are known |
| `reply` | The task with which the agent answered a cancel, or began its answer to a follow-up |
| `error` | The agent's refusal: `code`, `message` and `data` |
| `extensions` | The extensions that the agent's reply header named |
| `closed` | The agent has said all that it will in reply to the request with this event number |
| `notice` | What the gateway has to tell the sender |

`message`, `reply`, `error` and `extensions` come with `about`, the event number of the request that they answer.
"""

import json
from collections.abc import Iterable, Iterator

from handoff.adapters.a2a.params import Json
from handoff.gateway.handoffs.api import ConversationEntry

WORKING, COMPLETED = "TASK_STATE_WORKING", "TASK_STATE_COMPLETED"
INPUT_REQUIRED, AUTH_REQUIRED = "TASK_STATE_INPUT_REQUIRED", "TASK_STATE_AUTH_REQUIRED"
ACTIVE = ("TASK_STATE_SUBMITTED", WORKING)
INTERRUPTED = (INPUT_REQUIRED, AUTH_REQUIRED)
EVENTS = ("artifactUpdate", "statusUpdate", "task", "message")


def encode(items: list[Json]) -> str:
    return json.dumps(items, separators=(",", ":"))


def items_of(entries: Iterable[ConversationEntry]) -> Iterator[tuple[int, Json]]:
    """Yield each item with its entry's event number."""
    for entry in entries:
        for item in json.loads(entry.content):
            yield entry.seq, item


class Conversation:
    """Adds items up as the A2A SDKs' servers do. It never changes an item."""

    def __init__(self, task_id: str, context_id: str, entries: Iterable[ConversationEntry] = ()) -> None:
        self.ids = {"taskId": task_id, "contextId": context_id}
        self.status: Json | None = None
        """As the agent last gave it. None until it has answered."""
        self.artifacts: dict[str, Json] = {}
        self.history: list[Json] = []
        self.metadata: Json = {}
        self.notices: list[str] = []
        self.reply: Json | None = None
        """Set if the agent answered with a plain message, and made no task."""
        self._answered = False  # The status message has moved to the history.
        self._seen: set[str] = set()
        for _, item in items_of(entries):
            self.add(item)

    @property
    def state(self) -> str | None:
        return self.status["state"] if self.status else None

    def task(self, status: Json | None = None) -> Json:
        """Return the task. If it is given another status, the message of the agent's own goes to the history."""
        assert self.status
        history = [*self.history, *self._to_retire()] if status else self.history
        status = status or {
            name: value for name, value in self.status.items() if name != "message" or not self._answered
        }
        parts = {"artifacts": list(self.artifacts.values()), "history": history, "metadata": self.metadata}
        return {"id": self.ids["taskId"], "contextId": self.ids["contextId"], "status": status} | {
            name: value for name, value in parts.items() if value
        }

    def add(self, item: Json) -> list[Json]:
        """Take an item in, and return the artifact and status updates that say what it changed."""
        if update := item.get("artifactUpdate"):
            self._add_chunk(update)
            return [item]
        if update := item.get("statusUpdate"):
            self._retire_status_message()
            self._set_status(update["status"])
            self.metadata = self.metadata | update.get("metadata", {})
            return [item]
        if task := item.get("task") or item.get("snapshot"):
            changes = self.changes(task) if "task" in item else []
            self._replace(task, with_artifacts="task" in item or "artifacts" in task)
            return changes
        if "message" in item and self.status is None:
            self.reply = item["message"]
            return self.add(self.status_update({"state": COMPLETED, "message": item["message"] | self.ids}))
        if "send" in item:
            self._retire_status_message()
            self.history.append(item["send"]["params"]["message"] | self.ids)
        elif "notice" in item:
            self.notices.append(item["notice"])
        return []

    def changes(self, task: Json) -> list[Json]:
        """Return the updates that lead from what is known to this later form of the task."""
        status = task["status"]
        shown = status.get("message", {}).get("messageId")
        missed = [
            self.status_update({"state": WORKING, "message": said})
            for said in task.get("history", ())
            if said["role"] == "ROLE_AGENT" and said["messageId"] != shown and said["messageId"] not in self._seen
        ]
        chunks = [update for artifact in task.get("artifacts", ()) for update in self._new_in(artifact, status)]
        return [*missed, *chunks, *([self.status_update(status)] if self._is_news(status) else [])]

    def status_update(self, status: Json) -> Json:
        return {"statusUpdate": self.ids | {"status": status}}

    def _is_news(self, status: Json) -> bool:
        """After an answer, an agent may still show the question for a while, with or without its words."""
        if not self.status or status["state"] != self.status["state"]:
            return True
        if "message" in status:
            return bool(status["message"] != self.status.get("message"))
        return status["state"] in INTERRUPTED and status.get("timestamp") != self.status.get("timestamp")

    def _new_in(self, artifact: Json, status: Json) -> list[Json]:
        known = self.artifacts.get(artifact["artifactId"])
        more = _parts_after(known["parts"], artifact["parts"]) if known else None
        if more == []:
            return []
        pieces = [artifact["parts"]] if more is None else [[part] for part in more]
        updates: list[Json] = [self.ids | {"artifact": artifact | {"parts": parts}} for parts in pieces]
        for update in updates if more else ():
            update["append"] = True
        if status["state"] not in ACTIVE:
            updates[-1]["lastChunk"] = True
        return [{"artifactUpdate": update} for update in updates]

    def _add_chunk(self, update: Json) -> None:
        chunk = update["artifact"]
        if update.get("append") and (known := self.artifacts.get(chunk["artifactId"])):
            known["parts"] += chunk["parts"]
            if "metadata" in chunk:
                known["metadata"] = known.get("metadata", {}) | chunk["metadata"]
        else:
            self.artifacts[chunk["artifactId"]] = chunk | {"parts": list(chunk["parts"])}

    def _replace(self, task: Json, *, with_artifacts: bool) -> None:
        self.history, self.metadata = list(task.get("history", ())), task.get("metadata", {})
        self._seen.update(said["messageId"] for said in self.history)
        self._set_status(task["status"])
        if with_artifacts:
            self.artifacts = {}
            for artifact in task.get("artifacts", ()):
                self._add_chunk({"artifact": artifact})

    def _set_status(self, status: Json) -> None:
        self.status, self._answered = status, False
        if "message" in status:
            self._seen.add(status["message"]["messageId"])

    def _retire_status_message(self) -> None:
        self.history += self._to_retire()
        self._answered = True

    def _to_retire(self) -> list[Json]:
        said = self.status.get("message") if self.status and not self._answered else None
        return [said] if said and said not in self.history[-1:] else []


def _parts_after(known: list[Json], now: list[Json]) -> list[Json] | None:
    """The parts that were added, or None if it has changed otherwise. Some agents store their chunks as one text."""
    if now[: len(known)] == known:
        return now[len(known) :]
    if all("text" in part for part in (*known, *now)):
        before, after = ("".join(part["text"] for part in parts) for parts in (known, now))
        if after.startswith(before):
            return [now[-1] | {"text": after[len(before) :]}] if after != before else []
    return None
