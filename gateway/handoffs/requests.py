"""What the handoff operations take, in every door."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from handoff.gateway.handoffs.content import Artifact, Envelope, Part
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.packet import Packet, Status
from handoff.gateway.model import Label, Moment, Seconds, Time
from handoff.gateway.request import Conversational, Limit, Patient, Request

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


class CreateRequest(Conversational, Packet):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, **_PACKET_ALIASES, "from_agent": "source_agent"}

    source_agent: Label | None = None
    thread_id: Label | None = Field(default=None, description="The line of work; the A2A context id.")
    session_id: Label | None = None
    supersedes_handoff_id: Label | None = Field(
        default=None, description="The handoff that this one passes on or replaces."
    )
    lease: Label | None = Field(default=None, description="The lease on the handoff that this one supersedes.")
    force: bool = Field(default=False, description="Supersede as its sender, though you lost the work as its holder.")
    save_intent: Literal["explicit", "auto"] = Field(default="explicit", description="'auto' saves a private draft.")
    expires_at: Moment | None = Field(default=None, description="A deadline, as a time or a span such as '3h'.")
    idempotency_key: Label | None = Field(
        default=None, description="A repeat with the same key returns the first handoff."
    )
    message: Envelope | None = Field(default=None, description="Text, data and files that the recipient gets whole.")

    def claimed_agent(self) -> str | None:
        return self.source_agent or self.agent


class About(Request):
    aliases: ClassVar[Mapping[str, str]] = _REFERENCE_ALIASES

    handoff_id: Reference


class GetRequest(About, Patient):
    """`wait` waits for the end or a question; for a holder who has asked, it waits for the answer."""

    lease: Label | None = None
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
    lease_seconds: Lease | None = None
    session_id: Label | None = None
    idempotency_key: Label | None = None
    warnings: Warnings = Field(default_factory=list)


class Change(About, Packet):
    """Any write to a handoff may save progress with it: the packet fields that it names are replaced."""

    aliases: ClassVar[Mapping[str, str]] = {**_REFERENCE_ALIASES, **_PACKET_ALIASES}

    lease: Label | None = Field(default=None, description="From resume.")
    version: int | None = Field(
        default=None, ge=1, description="Refuse the write unless the packet is at this version."
    )
    append: bool = Field(default=False, description="Add to the lists instead of replacing them.")
    force: bool = Field(default=False, description="Write as sender or admin, though you lost the work as its holder.")
    expires_at: Moment | None = Field(default=None, description="A new deadline.")
    supersedes_handoff_id: SkipJsonSchema[Label | None] = None  # Never changed; read only to refuse a cycle.


class AttachRequest(Change):
    artifacts: list[Artifact] = Field(min_length=1)
    idempotency_key: Label | None = Field(default=None, description="A prompt repeat with this key adds nothing.")


class RenewRequest(Change, Patient):
    """`wait` delays the reply, so that a holder hears at once when the work is cancelled or taken over."""


class CompleteRequest(Change):
    aliases: ClassVar[Mapping[str, str]] = {**Change.aliases, "text": "result"}

    result: JsonValue = Field(default=None, description="What was delivered: text, or any JSON.")
    artifacts: list[Artifact] = Field(default_factory=list)
    reply: bool = Field(default=False, description="Answer a waiting sender with a plain message.")


class SayRequest(Change, Conversational):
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
    status: Status | None = None
    file: str | None = Field(
        default=None, max_length=4096, description="A changed file: its path, the end of it, or a folder."
    )
    agent: Label | None = Field(default=None, description="Sent by, meant for or held by this agent.")
    source_agent: Label | None = None
    target_agent: Label | None = None
    assignee: Label | None = None
    held_by: Label | None = Field(default=None, description="Held by this agent, now or earlier.")
    thread_id: Label | None = None
    task_id: Label | None = Field(default=None, description="An A2A task: its handoff and the successors.")
    remote_task_id: Label | None = Field(default=None, description="The task that a remote agent made of it.")
    message_id: Label | None = None
    trace_id: Label | None = Field(default=None, description="Changed within this trace; a traceparent will do.")
    since: Moment | None = Field(
        default=None, description="Changed at or after this time, or this long ago, such as '2d'."
    )
    until: Moment | None = Field(default=None, description="Changed before this time.")
    limit: Limit | None = None
    cursor: Label | None = None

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


class StepsRequest(About, Patient):
    after: Cursor
    conversation: bool = Field(default=False, description="Give a sender its entries in place of the masked steps.")
