"""The operations on handoffs, with what they take and return in every door."""

import math
import re
from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, JsonValue, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.models import (
    Deadline,
    Label,
    Limit,
    Model,
    Moment,
    Reply,
    Request,
    Seconds,
    Time,
    WaitRequest,
)
from handoff.gateway.base.operation import Asked, InternalOperation, Operation, Runs, Traced
from handoff.gateway.handoffs import changes
from handoff.gateway.handoffs.ids import is_remote_subject
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.messages import Artifact, Envelope, Message, Part
from handoff.gateway.handoffs.packet import Citation, Packet, Status
from handoff.gateway.handoffs.parts import WithParts

Reference = Annotated[Label, StringConstraints(min_length=1), Field(description="A handoff's id, code or name.")]
Budget = Annotated[int, Field(ge=200, le=1_000_000, description="The brief's size in tokens of 3 UTF-8 bytes.")]
Version = Annotated[int, Field(ge=1, lt=2**31)]
Cursor = Annotated[int, Field(ge=0, lt=2**63)]
Lease = Annotated[Seconds, Field(ge=1, le=30 * 86_400, description="How long the lease lasts; 2 hours by default.")]
Warnings = Annotated[list[str], Field(description="What the caller's working tree shows to be stale, for the brief.")]

_REFERENCE_ALIASES = {**Request.aliases, "id": "handoff_id", "ref": "handoff_id", "code": "handoff_id"}
_PACKET_ALIASES = {
    "to_agent": "target_agent",
    "files_touched": "changed_files",
    "next": "next_steps",
    "next_step": "next_steps",
    "dead_ends": "rejected",
}
_ONLY_IN_PACKETS = {"goal", "done_when", "doneWhen", "next_steps", "nextSteps", "changed_files", "changedFiles"}
_USUAL_IN_PACKETS = {"summary", "constraints", "facts", "decisions", "rejected", "blockers", "open_questions"}
_USUAL_IN_PACKETS |= {"target_agent", "to_agent", "files_touched", "supersedes_handoff_id"}
MOST_URGENT = 100
KEPT_WHOLE = "The remote agent gets the message as it was written. Only it and the sender can read that form."
_PACKET_FIELDS = frozenset(Packet.model_fields)
_KIND_AND_REF = re.compile(r"\s*(handoff|memory|observation|url): *(\S.*)", re.IGNORECASE)


class PacketArguments(Packet):
    """A packet as the arguments of a request. One that was read with `get` may be sent back as it is."""

    @classmethod
    def ignored_arguments(cls) -> Collection[str]:
        return _set_by_gateway()

    @classmethod
    def coerce_argument(cls, name: str, value: Any) -> tuple[str, Any]:
        """The parts that `get` gave are dropped: their results have readers of their own."""
        if name == "parts" and isinstance(value, list) and all(map(_is_subtask, value)):
            return name, []
        if name == "messages":  # They are kept as an unknown field, which a link would show.
            return name, changes.lifted(value)[0]
        return super().coerce_argument(name, value)


def _is_subtask(item: Any) -> bool:
    return isinstance(item, dict) and item.keys() >= {"handoff_id", "code", "goal", "state"}


@cache
def _set_by_gateway() -> Collection[str]:
    kept = {"result", "reason", "question", "messages", "artifacts", "parts", "priority", "parent_handoff_id"}
    return Handoff.model_fields.keys() - kept


class CreateRequest(WithParts, PacketArguments, Confirmable):
    messages_in = ("message",)
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, **_PACKET_ALIASES, "from_agent": "source_agent"}

    source_agent: Label | None = None
    """The agent that sends it."""
    thread_id: Label | None = Field(default=None, description="The line of work; the A2A context id.")
    session_id: Label | None = None
    """The sending session. By default, the agent's session in the project that was observed last, within 30 minutes."""
    supersedes_handoff_id: Label | None = Field(
        default=None, description="The handoff that this one passes on or replaces."
    )
    lease: Label | None = Field(
        default=None, description="The lease on the handoff that this supersedes or is a part of."
    )
    force: bool = Field(default=False, description="Supersede as its sender, though you lost the work as its holder.")
    save_intent: Literal["explicit", "auto"] = Field(default="explicit", description="'auto' saves a private draft.")
    expires_at: Deadline | None = Field(default=None, description="A deadline, as a time or a span such as '3h'.")
    idempotency_key: Label | None = Field(
        default=None, description="A repeat with the same key returns the first handoff."
    )
    """A key lasts 24 hours, and other content under it is refused."""
    message: Envelope | None = Field(default=None, description="Text, data and files that the recipient gets whole.")
    parent_handoff_id: Label | None = Field(default=None, description="Work that you hold, of which this is a part.")
    priority: int | None = Field(default=None, description="From -100 to 100. Higher is claimed and delivered first.")
    from_export: SkipJsonSchema[bool] = False  # It may cite records of another store, which are then left out.

    @classmethod
    def implied_arguments(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """What `get` gave is an export, and brings its newest changes along."""
        if not given.keys() >= {"handoff_id", "code", "goal"}:
            return {}
        implied: dict[str, Any] = {"from_export": True} if given.get("citations") or given.get("project_id") else {}
        if not given.get("message") and (raw := changes.lifted(given.get("messages"))[1]):
            implied["message"] = changes.as_message(raw)
        return implied

    @classmethod
    def coerce_argument(cls, name: str, value: Any) -> tuple[str, Any]:
        """A program may have its own use for these two names, and what does not fit them is kept as unknown."""
        if name == "priority":
            is_number = type(value) is int or (type(value) is float and math.isfinite(value))
            return (name, max(-MOST_URGENT, min(round(value), MOST_URGENT))) if is_number else ("", value)
        if name == "parent_handoff_id" and not (isinstance(value, str) and len(value) <= 255):
            return "", value
        return super().coerce_argument(name, value)

    def claimed_agent(self) -> str | None:
        return self.source_agent or self.agent


class About(Request):
    aliases: ClassVar[Mapping[str, str]] = _REFERENCE_ALIASES

    handoff_id: Reference


class OnState(About):
    if_state_tag: Label | None = Field(
        default=None,
        description="The `state_tag` from get. Refuse if the question, the holder or the like has changed.",
    )
    """The state, goal, name, recipient and visibility count, but not progress. The error is `state_changed`."""


class DeleteRequest(OnState, Confirmable):
    pass


class GetRequest(About, WaitRequest):
    """Asks for a whole handoff. `wait` waits for the end or a question; for a holder who has asked, it waits for the
    answer."""

    lease: Label | None = None
    """Your lease, if you hold the work."""
    version: Version | None = Field(default=None, description="An earlier version of the packet.")
    as_of: Moment | None = Field(default=None, description="As it was at this time, or this long ago, such as '2h'.")


class ResumeRequest(Request):
    aliases: ClassVar[Mapping[str, str]] = {**_REFERENCE_ALIASES, "name": "handoff_id"}

    handoff_id: Label | None = Field(
        default=None, description="An id, code or name; else the newest work meant for you."
    )
    budget: Budget = 2000
    peek: bool = Field(default=False, description="Read the brief without taking the work.")
    force: bool = Field(default=False, description="Take work that is held by, or meant for, someone else.")
    lease: Label | None = None
    """Your lease, to resume what you already hold."""
    lease_seconds: Lease | None = None
    session_id: Label | None = None
    """Your session. It may resume again what it holds."""
    idempotency_key: Label | None = None
    """Work that you hold can be resumed again with the same key, as with its `lease` or `session_id`."""
    warnings: Warnings = Field(default_factory=list)


class Change(OnState, PacketArguments, Confirmable):
    """A write to an existing handoff. Any write to a handoff may save progress with it: the packet fields that it names
    are replaced."""

    aliases: ClassVar[Mapping[str, str]] = {**_REFERENCE_ALIASES, **_PACKET_ALIASES}

    lease: Label | None = Field(default=None, description="From resume.")
    version: int | None = Field(
        default=None, ge=1, description="Refuse the write unless the packet is at this version."
    )
    append: bool = Field(default=False, description="Add to the lists instead of replacing them.")
    force: bool = Field(default=False, description="Write as sender or admin, though you lost the work as its holder.")
    expires_at: Deadline | None = Field(default=None, description="A new deadline.")
    supersedes_handoff_id: SkipJsonSchema[Label | None] = None  # Never changed; read only to refuse a cycle.


class AttachRequest(Change, WithParts):
    artifacts_in = ("artifacts",)

    artifacts: list[Artifact] = Field(min_length=1)
    """The id `result` delivers the result in chunks. If another takes the work over, they become `earlier-result`."""
    idempotency_key: Label | None = Field(default=None, description="A prompt repeat with this key adds nothing.")


class RenewRequest(Change, WaitRequest):
    """Extends a lease. `wait` delays the reply, so that a holder hears at once when the work is cancelled or taken
    over."""


class CompleteRequest(Change, WithParts):
    artifacts_in, part_in = ("artifacts",), "result"
    aliases: ClassVar[Mapping[str, str]] = {**Change.aliases, "text": "result"}

    result: JsonValue = Field(default=None, description="What was delivered: text, or any JSON.")
    artifacts: list[Artifact] = Field(default_factory=list)
    """Files or data to deliver with the result."""
    reply: bool = Field(default=False, description="Answer a waiting sender with a plain message.")


class SayRequest(Change, WithParts):
    messages_in, part_in = ("message",), "text"
    aliases: ClassVar[Mapping[str, str]] = {
        **Change.aliases,
        **dict.fromkeys(("question", "answer", "reason", "comment", "error", "result"), "text"),
    }

    text: str | None = Field(
        default=None, description="The question, answer, comment or reason; each word is an alias."
    )
    message: Envelope | None = Field(default=None, description="Data and files to go with it.")

    @property
    def envelope(self) -> Envelope:
        """The text and the message as one."""
        envelope = self.message or Envelope()
        if self.text and self.text.strip():
            return envelope.model_copy(update={"parts": [Part(text=self.text), *envelope.parts]})
        return envelope


class SearchRequest(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "q": "query", "path": "file", "states": "state"}

    query: str | None = Field(
        default=None, max_length=10_000, description="Words, a question, a path or an id. Else newest first."
    )
    state: list[State] = Field(default_factory=list, description="Any of these states; 'live' for the four live ones.")
    name: Label | None = None
    """Only those with this name."""
    status: Status | None = None
    """Only those whose packet has this status."""
    file: str | None = Field(
        default=None, max_length=4096, description="A changed file: its path, the end of it, or a folder."
    )
    agent: Label | None = Field(default=None, description="Sent by, meant for or held by this agent.")
    source_agent: Label | None = None
    """Only those sent by this agent."""
    target_agent: Label | None = None
    """Only those meant for this agent."""
    assignee: Label | None = None
    """Only those meant for this person."""
    held_by: Label | None = Field(default=None, description="Held by this agent, now or earlier.")
    thread_id: Label | None = None
    """Only those in this line of work."""
    task_id: Label | None = Field(default=None, description="An A2A task: its handoff and the successors.")
    remote_task_id: Label | None = Field(default=None, description="The task that a remote agent made of it.")
    message_id: Label | None = None
    """Only the one with this message."""
    trace_id: Label | None = Field(default=None, description="Changed within this trace; a traceparent will do.")
    since: Moment | None = Field(
        default=None, description="Changed at or after this time, or this long ago, such as '2d'."
    )
    until: Moment | None = Field(default=None, description="Changed before this time.")
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""

    def claimed_agent(self) -> None:
        """Here `agent` is a filter."""


class ProgressRequest(About):
    conversation: bool = Field(default=False, description="Add what is kept of its conversation with a remote agent.")


class ProgressListRequest(Request):
    needs_authorization: bool | None = None
    conversation: bool = False
    thread_id: Label | None = None
    state: list[State] = Field(default_factory=list)
    since: Time | None = None
    target_agent: Label | None = None
    with_messages: bool = True
    with_artifacts: bool = False
    limit: Limit | None = None
    cursor: Label | None = None


class StepsRequest(About, WaitRequest):
    after: Cursor
    conversation: bool = Field(default=False, description="Give a sender its entries in place of the masked steps.")


class Actor(Model):
    subject: str
    agent: str | None = None

    def __str__(self) -> str:
        if self.agent and is_remote_subject(self.subject):
            return f"remote agent {self.agent}"
        return f"{self.agent} for {self.subject}" if self.agent else self.subject


class Origin(Model):
    """Who was authenticated when a handoff was made, apart from what they claimed."""

    subject: str
    agent: str | None = Field(default=None, description="The agent that the token names.")
    claimed_agent: str | None = None
    door: str


class Confidence(Model):
    score: float = Field(description="How complete the packet is, from 0 to 1. It says nothing of its truth.")
    reasons: list[str]


class Header(Model):
    """A handoff in a list or a receipt. A long goal is cut short here."""

    handoff_id: str
    code: str
    name: str | None = None
    goal: str
    state: State
    status: Status
    project_id: str
    thread_id: str
    source_agent: str | None = None
    target_agent: str | None = None
    assignee: str | None = None
    holder: Actor | None = Field(default=None, description="Who holds it, or held it when it ended.")
    version: int
    created_at: Time
    updated_at: Time
    expires_at: Time | None = None
    lease_expires_at: Time | None = None
    awaits_approval: bool | None = None
    parent_handoff_id: str | None = None
    priority: int | None = None


class Receipt(Reply, Header):
    pass


class Created(Receipt):
    confidence: Confidence
    supersedes_handoff_id: str | None = None
    retry_of_handoff_id: str | None = None


class InheritedItem(Model):
    text: str
    rationale: str | None = None
    author: Actor
    code: str = Field(description="The handoff that said it.")


class Inherited(Model):
    """What earlier packets said that still holds: the oldest packet's items, then the others', newest first."""

    constraints: list[InheritedItem] = Field(default_factory=list)
    decisions: list[InheritedItem] = Field(default_factory=list)
    rejected: list[InheritedItem] = Field(default_factory=list)
    open_questions: list[InheritedItem] = Field(default_factory=list)
    left_out: dict[str, int] = Field(
        default_factory=dict, description="How many of each list did not fit. Earlier handoffs show them."
    )
    unread_handoffs: int = Field(default=0, description="How many in the middle of a very long chain were not read.")


class Subtask(Model):
    """Where one part of a handoff stands. If it was passed on or retried, that is where its work stands now."""

    handoff_id: str
    code: str
    goal: str
    agent: str | None = Field(default=None, description="Who holds it, or else whom it is for.")
    state: State
    question: str | None = None
    result: JsonValue = None
    reason: str | None = None
    cut: bool | None = Field(default=None, description="It has artifacts, or more to say. `get` gives them.")


class Handoff(Created, Packet):
    """The whole record, flat."""

    created_by: Origin
    session_id: str | None = None
    holder_session_id: str | None = Field(default=None, description="Shown only to the holder.")
    save_intent: Literal["explicit", "auto"] = "explicit"
    superseded_by_handoff_id: str | None = None
    latest: Header | None = Field(default=None, description="The newest successor, whose outcome this handoff shares.")
    inherited: Inherited | None = Field(default=None, description="What earlier packets said that still holds.")
    question: str | None = Field(default=None, description="What the holder is waiting to hear.")
    answerers: list[str] | None = Field(default=None, description="Who may answer that, besides the project's admins.")
    state_tag: str | None = Field(
        default=None, description="Stands for its state, holder's turn, question, goal, name, recipient and visibility."
    )
    result: JsonValue = None
    reason: str | None = Field(default=None, description="Why it ended without a result, or waits for approval.")
    messages: list[Message] = Field(default_factory=list)
    artifacts: list[Artifact] = Field(default_factory=list)
    parts: list[Subtask] | None = Field(default=None, description="Those of its whole chain, oldest first.")


class Generated(Model):
    """A packet that the gateway put together and has not stored."""

    packet: Packet = Field(description="It cites its evidence. Pass it to create to save it.")
    confidence: Confidence


class Resumed(Receipt):
    """A handoff's brief. With `generated` there is no stored handoff, and so no id, code, state, thread, version or
    lease."""

    handoff_id: str | None = None  # type: ignore[assignment]
    code: str | None = None  # type: ignore[assignment]
    state: State | None = None  # type: ignore[assignment]
    thread_id: str | None = None  # type: ignore[assignment]
    version: int | None = None  # type: ignore[assignment]
    brief: str
    lease: str | None = Field(default=None, description="Proof of holding, for later writes. Absent after a peek.")
    others: list[Header] = Field(default_factory=list, description="With no reference: what else is waiting.")
    generated: Generated | None = Field(default=None, description="With no reference, when no saved handoff fits.")
    earlier_sessions: list[str] = Field(default_factory=list, description="Your own sessions whose work this took.")


class Page(Reply):
    items: list[Header]
    next_cursor: str | None = None


class Match(Model):
    field: str = Field(description="A packet's field, a message's kind, `result` or `artifact`.")
    text: str
    words: list[str] = Field(description="Those in `text` that matched.")

    def __str__(self) -> str:
        return f"{self.field.replace('_', ' ')}: {self.text}"


class Hit(Header):
    matched: Match | None = Field(default=None, description="Absent if an id or a filter found it.")


class Found(Page):
    items: list[Hit]  # type: ignore[assignment]


class Deleted(Reply):
    handoff_id: str
    code: str
    deleted_at: Time


class ChainStatus(Model):
    """Where a chain of handoffs stood after one event."""

    cursor: int
    state: State
    at: Time
    message: Message | None = Field(
        default=None, description="The question, reason or comment that goes with the state."
    )
    reason: str | None = Field(default=None, description="Why it ended without a result.")
    reply: Message | None = Field(
        default=None, description="The result as a plain message, if the holder asked to answer a waiting sender so."
    )
    awaits_approval: bool = Field(default=False, description="Then it counts as open, and `reason` says so.")


class ConversationEntry(Model):
    """What one party to a conversation sent. It stands for the events from `seq` to `last_seq`."""

    seq: int
    last_seq: int
    content: str = Field(repr=False, description="JSON that only the relay reads.")


class ConversationView(Model):
    """What is kept of a handoff's conversation with a remote agent."""

    reaches_agent: bool = Field(description="The caller is its sender, and the work is still the agent's.")
    relayed: bool = Field(description="The caller is shown the agent's events as they were sent.")
    passes_secrets: bool
    task_metadata: dict[str, JsonValue] | None = None
    entries: list[ConversationEntry] = Field(default_factory=list)


class Progress(Reply):
    """A handoff as its sender follows it: its own ids, and the outcome of its newest successor."""

    handoff: Header
    latest: Header
    standing: ChainStatus
    messages: list[Message]
    artifacts: list[Artifact] = Field(description="The result comes first, under the id 'result'.")
    attended: bool = Field(default=False, description="For open work: its recipient has a live worker or an endpoint.")
    conversation: ConversationView | None = None
    state_tag: str | None = None


class ProgressPage(Reply):
    items: list[Progress]
    next_cursor: str | None = None
    total: int


class Step(Model):
    """One event in a chain: its artifacts, then the standing that it led to, if that is news."""

    artifacts: list[Artifact]
    standing: ChainStatus | None
    entry: ConversationEntry | None = Field(
        default=None, description="Then `standing` has only the state that it led to."
    )


class Steps(Reply):
    items: list[Step]
    cursor: int


def _change(name: str, summary: str, request: type[Asked], traced: Traced | None = None) -> Operation[Asked, Receipt]:
    return Operation(name, summary, request, Receipt, Scope.HANDOFF_WRITE, traced=traced)


CREATE = Operation("create", "Save unfinished work as a handoff.", CreateRequest, Created, Scope.HANDOFF_WRITE)
GET = Operation(
    "get", "Read a whole handoff, or wait for its result.", GetRequest, Handoff, Scope.HANDOFF_READ, Runs.READ
)
SEARCH = Operation("search", "Find handoffs, best match first.", SearchRequest, Found, Scope.HANDOFF_READ, Runs.SCAN)
LIST = Operation("list", "List handoffs, newest first.", SearchRequest, Found, Scope.HANDOFF_READ, Runs.SCAN)
RESUME = Operation("resume", "Take a handoff and get its brief.", ResumeRequest, Resumed, Scope.HANDOFF_WRITE)
PEEK = Operation(
    "peek", "Read a handoff's brief without taking it.", ResumeRequest, Resumed, Scope.HANDOFF_READ, Runs.SCAN
)
UPDATE = _change("update", "Save progress as a new version of the packet.", CompleteRequest)
COMPLETE = _change("complete", "Finish the work that you hold, with its result.", CompleteRequest)
FAIL = _change("fail", "Give up the work that you hold, and say why.", SayRequest)
RELEASE = _change("release", "Put the work that you hold back for someone else.", SayRequest)
DECLINE = _change("decline", "Refuse work that is meant for you.", SayRequest)
CANCEL = _change("cancel", "Withdraw work that you sent.", SayRequest)
ASK = _change("ask", "Ask the sender a question; your lease pauses.", SayRequest)
ANSWER = _change("answer", "Answer the holder's question.", SayRequest)
COMMENT = _change("comment", "Tell the sender or the holder something.", SayRequest)
ATTACH = _change(
    "attach", "Deliver artifacts, or chunks of them, before the end.", AttachRequest, traced=Traced.ON_MOVES
)
KEEP = _change("keep", "Stop a handoff that you sent from expiring.", Change)
APPROVE = _change("approve", "Open your draft to the project.", Change)
RENEW = _change("renew", "Extend your lease.", RenewRequest)
RETRY = Operation("retry", "Open a linked copy of a handoff that has ended.", Change, Created, Scope.HANDOFF_WRITE)
DELETE = Operation(
    "delete", "Erase a handoff; its audit trail stays.", DeleteRequest, Deleted, Scope.HANDOFF_WRITE, erases=True
)

_ACTIONS: list[Any] = [
    COMPLETE,
    FAIL,
    RELEASE,
    DECLINE,
    CANCEL,
    ASK,
    ANSWER,
    COMMENT,
    ATTACH,
    KEEP,
    APPROVE,
    RENEW,
    RETRY,
]
ACTIONS: Mapping[str, Operation[Any, Any]] = {operation.name: operation for operation in _ACTIONS}
"""What `update` does instead when it is given an `action`."""


# A sender's view of a chain, for doors whose protocol has its own shape for it.
DELEGATE = InternalOperation(
    "delegate", "Create and start following.", CreateRequest, Progress, Scope.HANDOFF_WRITE, traced=Traced.WITH_HANDOFF
)
PROGRESS = InternalOperation(
    "progress",
    "Where a chain stands.",
    ProgressRequest,
    Progress,
    Scope.HANDOFF_READ,
    Runs.READ,
    traced=Traced.WITH_CALLER,
)
PROGRESS_LIST = InternalOperation(
    "progress_list",
    "Where each chain stands.",
    ProgressListRequest,
    ProgressPage,
    Scope.HANDOFF_READ,
    Runs.SCAN,
    traced=Traced.WITH_HANDOFF,
)
STEPS = InternalOperation(
    "steps", "What happened in a chain after a cursor.", StepsRequest, Steps, Scope.HANDOFF_READ, Runs.READ
)


def resolve_operation(
    operation: Operation[Any, Any], arguments: Mapping[str, Any]
) -> tuple[Operation[Any, Any], Mapping[str, Any]]:
    """Return the operation that the arguments ask for. `update` with an `action` and `resume` with `peek` are other
    operations, with their own rights."""
    if operation is RESUME and str(arguments.get("peek")).lower() in ("true", "1", "1.0", "yes", "y", "t", "on"):
        return PEEK, arguments
    if operation is not UPDATE or "action" not in arguments:
        return operation, arguments
    action = str(arguments["action"] or "update").strip().lower()
    if action not in (*ACTIONS, "update"):
        raise InvalidInput(f"action must be one of {', '.join(ACTIONS)}, or left out.", field="action")
    return ACTIONS.get(action, UPDATE), {name: value for name, value in arguments.items() if name != "action"}


# Less the newer arguments: a ticket with a `summary` and a `priority` has always been plain data.
_KNOWN = {*CreateRequest.model_fields, *CreateRequest.aliases} - {"priority", "parent_handoff_id", "confirmed_effects"}


def extract_packet(data: Any) -> dict[str, Any] | None:
    """Return the packet that a data part holds, if any. Other data may well have a `name` or a `status`, and must not
    be read as a packet for that."""
    if not isinstance(data, dict):
        return None
    if len(data) == 1 and isinstance(data.get("packet"), dict):
        data = data["packet"]
    names = data.keys()
    return data if names & _ONLY_IN_PACKETS or (names & _USUAL_IN_PACKETS and names <= _KNOWN) else None


def packet_fields(request: Packet) -> dict[str, Any]:
    """Return a request's packet fields, only those that the caller gave."""
    given = {name: getattr(request, name) for name in request.model_fields_set & _PACKET_FIELDS}
    if request.citations:
        given["citations"] = [_with_kind(citation) for citation in request.citations]
    return given


def _with_kind(citation: Citation) -> Citation:
    """A citation may be written as a brief shows it: `handoff: 7F3K-91QZ`."""
    said = None if "kind" in citation.model_fields_set else _KIND_AND_REF.fullmatch(citation.ref)
    return Citation(kind=said[1].lower(), ref=said[2]) if said else citation
