"""One claimed handoff, as a worker's function sees it, and how its calls reach the gateway."""

import hashlib
import logging
import queue
import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from contextvars import copy_context
from itertools import count
from typing import Any, Literal, Protocol, Self
from uuid import uuid4

from pydantic_core import to_json

from handoff.gateway.actions.api import GATHER, Claimed
from handoff.gateway.base.backoff import backoff
from handoff.gateway.base.errors import (
    HandoffError,
    IllegalTransition,
    Internal,
    KeyReused,
    LeaseLost,
    RateLimited,
    Unavailable,
)
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.handoffs.api import Created, Handoff, Subtask
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.messages import Message, Part

_LONGEST_WORD = 4096
Chunk = dict[str, Any]

_MOST_WAITING = 500
_LARGEST_GROUP = 64 * 1024  # In characters, which leaves a request far below max_request_bytes.
logger = logging.getLogger("handoff.worker")

WAIT_SECONDS = 20
"""For each waiting call: shorter than the idle timeout of common proxies."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5


class GatewayConnection(Protocol):
    """What a worker calls operations on. A `Client` is one."""

    def call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied: ...


class Job:
    """One claimed handoff. Its methods wait out a gateway that is away, and raise a `HandoffError` once the work is no
    longer yours."""

    def __init__(self, link: GatewayConnection, claimed: Claimed) -> None:
        assert claimed.handoff and claimed.brief and claimed.lease and claimed.lease_seconds
        self.handoff: Handoff = claimed.handoff
        """The packet, with the messages and artifacts of earlier holders."""
        self.message: Message | None = claimed.message
        """The delegation as it was sent, if it came as a message."""
        self.brief: str = claimed.brief
        self.lease: str = claimed.lease
        self.trace_context: dict[str, str] = claimed.trace_context or {}
        """W3C `traceparent` and `tracestate`: send them as headers to keep other services in the handoff's trace."""
        self.stopped = threading.Event()
        """Set when more work would be wasted: after a cancel, a lost lease or the end, or when the worker stops."""
        self.outcome: State | None = None
        """The state that this worker left the handoff in."""
        self.is_ending = False
        """Its outcome is on its way to the gateway, or has arrived."""
        self.renew_every = min(claimed.lease_seconds / 3, WAIT_SECONDS)
        self._link = link
        self._streaming = threading.local()
        self._alike: defaultdict[str, Iterator[int]] = defaultdict(count)
        self._keys: set[str] = set()

    @property
    def text(self) -> str:
        """What the sender wrote, else the goal."""
        return (self.message.text if self.message else "") or self.handoff.goal

    @property
    def parts(self) -> list[Part]:
        return self.message.parts if self.message else []

    def ask(self, question: str) -> Message:
        """Returns the sender's answer, however long that takes."""
        try:
            self._call(handoffs.ASK, text=question)
        except IllegalTransition as refusal:
            if refusal.details.get("state") != State.WAITING:  # Else it arrived, and only the reply was lost.
                raise
        while (now := self._call(handoffs.GET, wait=WAIT_SECONDS)).state is State.WAITING and not self.stopped.is_set():
            pass
        self._call(handoffs.RENEW)  # Refused if the wait ended with anything but an answer.
        return next(message for message in reversed(now.messages) if message.kind == "answer")

    def comment(self, text: str) -> None:
        """Tell the sender how it is going."""
        self._call(handoffs.COMMENT, text=text)

    def save(self, **fields: Any) -> None:
        """Save progress in the packet, for whoever carries on if this worker dies."""
        self._call(handoffs.UPDATE, **fields)

    def attach(self, *parts: str | Mapping[str, Any] | Part, **artifact: Any) -> None:
        """Deliver one artifact or chunk. `artifact` may give `artifact_id`, `name`, `append` and `last_chunk`."""
        given = [part.model_dump() if isinstance(part, Part) else part for part in parts]
        self._attach([{"parts": given, **artifact}])

    def stream(self, pieces: Iterable[str], artifact_id: str = "result") -> None:
        """Deliver text as it is made. By default it becomes the result."""
        about = {"artifact_id": artifact_id, "name": artifact_id}
        with GroupSender(self._attach) as sender:
            self._streaming.sender = sender
            for index, (text, last) in enumerate(_whole_words(pieces)):
                sender.add({"parts": [text], **about, "append": index > 0, "last_chunk": last})

    def delegate(self, text: str | None = None, /, *, key: str | None = None, **packet: Any) -> Created:
        """Send off a part of this work. `text` reaches its `target_agent` as it is written.

        A part that an earlier holder sent is returned, and not sent again. It is known by its `key`, or else by its
        content and by how many like it came before.
        """
        packet = packet if text is None else {"summary": text, "message": text} | packet
        if key is None:
            content = hashlib.sha256(to_json(sorted(packet.items()))).hexdigest()
            key = f"{content}-{next(self._alike[content])}"
        link = {"parent_handoff_id": self.handoff.handoff_id, "lease": self.lease, "idempotency_key": key}
        place, is_repeated = {"project_id": self.handoff.project_id}, key in self._keys
        self._keys.add(key)
        try:
            return persist(self._link, handoffs.CREATE, packet | link | place, self.stopped)
        except KeyReused as reused:
            if is_repeated:  # Two parts with one key: the second would be lost.
                raise
            return persist(self._link, handoffs.GET, {"handoff_id": reused.details["handoff_id"]} | place, self.stopped)

    def gather(
        self,
        parts: Iterable[Created | Subtask | str] | None = None,
        *,
        until: Literal["all", "any"] = "all",
        on_question: Callable[[Subtask], str] | None = None,
    ) -> list[Subtask]:
        """Wait until all or any of the parts have ended, and return where each stands. By default that is every part.

        A part's question is answered by `on_question`, or else by this job's own sender.
        """
        named = None if parts is None else [each if isinstance(each, str) else each.code for each in parts]
        while named != []:
            gathered = self._call(GATHER, parts=named, until=until, wait=WAIT_SECONDS)
            items = [self._whole(part) if part.state is State.WAITING else part for part in gathered.items]
            asking = [part for part in items if part.question is not None]
            if gathered.done and not asking and (all if until == "all" else any)(map(_has_ended, items)):
                return [self._whole(part) for part in items]
            if not items:
                break
            for part in asking:
                if on_question:
                    answer: dict[str, Any] = {"text": on_question(part)}
                else:
                    said = self.ask(f"About {part.goal!r}: {part.question}")
                    answer = {"message": {"parts": [each.model_dump() for each in said.parts]}}
                with suppress(IllegalTransition):  # It has ended meanwhile, or another has answered.
                    about = {"handoff_id": part.handoff_id, "project_id": self.handoff.project_id}
                    persist(self._link, handoffs.ANSWER, about | answer, self.stopped)
        return []

    def complete(self, result: Any = None, **fields: Any) -> None:
        self._end(handoffs.COMPLETE, State.COMPLETED, result=result, **fields)

    def reply(self, result: Any) -> None:
        """Complete the work, and answer a sender who still waits with a plain message."""
        self.complete(result, reply=True)

    def decline(self, reason: str | None = None) -> None:
        self._end(handoffs.DECLINE, State.DECLINED, text=reason)

    def fail(self, reason: str) -> None:
        self._end(handoffs.FAIL, State.FAILED, text=reason)

    def pass_on(self, **packet: Any) -> Created:
        """End this job with a successor, whose result the sender will get."""
        link = {"supersedes_handoff_id": self.handoff.handoff_id, "lease": self.lease, "idempotency_key": uuid4().hex}
        place = {"project_id": self.handoff.project_id}
        successor = persist(self._link, handoffs.CREATE, packet | link | place, self.stopped)
        self.outcome = State.SUPERSEDED
        self.stopped.set()
        return successor

    def release(self) -> None:
        """Put the work back. It is tried once: if that fails, the lease lapses to the same effect."""
        self.stopped.set()
        with suppress(HandoffError):
            self.outcome = self.outcome or self._link.call(handoffs.RELEASE, self._about()).state

    def hold(self) -> None:
        """Renews the lease until the job stops. Each renewal waits at the gateway, and so hears of a cancel at once."""
        while not self.stopped.is_set():
            try:
                self._call(handoffs.RENEW, wait=self.renew_every)
            except Internal:
                self.stopped.wait(1)
            except Exception:
                self.stopped.set()

    def _whole(self, part: Subtask) -> Subtask:
        """One reply has room for only so many results."""
        return self._call(GATHER, parts=[part.code]).items[0] if part.cut and part.result is None else part

    def _about(self) -> dict[str, Any]:
        return {"handoff_id": self.handoff.handoff_id, "project_id": self.handoff.project_id, "lease": self.lease}

    def _attach(self, artifacts: list[dict[str, Any]]) -> None:
        self._call(handoffs.ATTACH, artifacts=artifacts, idempotency_key=uuid4().hex)

    def _call(self, operation: Operation[Any, Replied], **arguments: Any) -> Replied:
        if sender := getattr(self._streaming, "sender", None):  # What a generator does comes after what it has yielded.
            sender.flush()
        if self.stopped.is_set():
            raise LeaseLost(f"{self.handoff.code} has ended, or this worker no longer holds it. Nothing was written.")
        try:
            return persist(self._link, operation, arguments | self._about(), self.stopped)
        except (LeaseLost, IllegalTransition) as refusal:
            if isinstance(refusal, LeaseLost) or refusal.details.get("state") not in HELD:
                self.stopped.set()
            raise

    def _end(self, operation: Operation[Any, Any], state: State, **arguments: Any) -> None:
        self.is_ending = True
        try:
            self._call(operation, **arguments)
        except Exception as refusal:
            if not (isinstance(refusal, IllegalTransition) and refusal.details.get("state") == state):
                self.is_ending = False
                raise
            # Else it arrived, and only the reply was lost.
        self.outcome = state
        self.stopped.set()


def _has_ended(part: Subtask) -> bool:
    return part.state not in LIVE


def _whole_words(pieces: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each chunk, and whether it is the last. None ends inside a word, so not even the start of a token is streamed."""
    held = ""
    for piece in pieces:
        held += piece
        word = re.match(r"[!-~]*", held[: -_LONGEST_WORD - 1 : -1])
        if cut := len(held) - (word.end() if word else 0):
            yield held[:cut], False
            held = held[cut:]
    yield held, True


class GroupSender:
    """Sends chunks in groups. Each call of `send` gets all that was added during the one before. Leaving the block
    sends the rest."""

    def __init__(self, send: Callable[[list[Chunk]], object]) -> None:
        self._send = send
        self._waiting: queue.Queue[Chunk | None] = queue.Queue(_MOST_WAITING)
        self._error: Exception | None = None
        self._thread = threading.Thread(target=copy_context().run, args=(self._run,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._error and not error:
            raise self._error

    def add(self, chunk: Chunk) -> None:
        """Queue a chunk. Raises whatever stopped an earlier one."""
        if self._error:
            raise self._error
        self._waiting.put(chunk)

    def flush(self) -> None:
        self._waiting.join()

    def _run(self) -> None:
        taken: list[Chunk | None] = []
        while None not in taken:
            taken, size = [], 0
            while not taken or (size < _LARGEST_GROUP and not self._waiting.empty()):
                taken.append(chunk := self._waiting.get())
                size += len(chunk["parts"][0]) + 100 if chunk else 0
            try:
                if (group := [chunk for chunk in taken if chunk]) and not self._error:
                    self._send(group)
            except Exception as error:
                self._error = error
            for _ in taken:
                self._waiting.task_done()


def persist(
    link: GatewayConnection, operation: Operation[Any, Replied], arguments: Mapping[str, Any], until: threading.Event
) -> Replied:
    """Repeats the call while the gateway is away. Once `until` is set, the error is raised instead."""
    failures = 0
    while True:
        try:
            return link.call(operation, arguments)
        except (Unavailable, RateLimited) as absence:
            if not failures and not until.is_set():
                logger.warning("%s Trying `%s` again until it answers.", absence.message, operation.name)
            if until.wait(backoff(failures, _FIRST_PAUSE / 2, _LONGEST_PAUSE, jitter=1)):
                raise
            failures += 1
