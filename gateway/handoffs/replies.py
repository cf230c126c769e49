"""What the handoff operations return, in every door."""

from typing import Literal

from pydantic import Field, JsonValue

from handoff.gateway.handoffs.content import Artifact, Message
from handoff.gateway.handoffs.ids import is_remote_subject
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.packet import Packet, Status
from handoff.gateway.model import Model, Time


class Reply(Model):
    notices: list[str] = Field(
        default_factory=list, description="What the caller should know: redactions, unknown fields, a takeover."
    )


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
    result: JsonValue = None
    reason: str | None = Field(default=None, description="Why it ended without a result.")
    messages: list[Message] = Field(default_factory=list)
    artifacts: list[Artifact] = Field(default_factory=list)


class Generated(Model):
    """A packet that the gateway put together and has not stored."""

    packet: Packet = Field(description="It cites its evidence. Pass it to create to save it.")
    confidence: Confidence


class Resumed(Receipt):
    """With `generated` there is no stored handoff, and so no id, code, state, thread, version or lease."""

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


class Deleted(Reply):
    handoff_id: str
    code: str
    deleted_at: Time


class Standing(Model):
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


class Entry(Model):
    """What one party to a conversation sent. It stands for the events from `seq` to `last_seq`."""

    seq: int
    last_seq: int
    content: str = Field(repr=False, description="JSON that only the relay reads.")


class Conversation(Model):
    """What is kept of a handoff's conversation with a remote agent."""

    reaches_agent: bool = Field(description="The caller is its sender, and the work is still the agent's.")
    relayed: bool = Field(description="The caller is shown the agent's events as they were sent.")
    passes_secrets: bool
    task_metadata: dict[str, JsonValue] | None = None
    entries: list[Entry] = Field(default_factory=list)


class Progress(Reply):
    """A handoff as its sender follows it: its own ids, and the outcome of its newest successor."""

    handoff: Header
    latest: Header
    standing: Standing
    messages: list[Message]
    artifacts: list[Artifact] = Field(description="The result comes first, under the id 'result'.")
    attended: bool = Field(default=False, description="For open work: its recipient has a live worker or an endpoint.")
    conversation: Conversation | None = None


class ProgressPage(Reply):
    items: list[Progress]
    next_cursor: str | None = None
    total: int


class Step(Model):
    """One event in a chain: its artifacts, then the standing that it led to, if that is news."""

    artifacts: list[Artifact]
    standing: Standing | None
    entry: Entry | None = Field(default=None, description="Then `standing` has only the state that it led to.")


class Steps(Reply):
    items: list[Step]
    cursor: int
