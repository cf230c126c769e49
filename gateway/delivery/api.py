"""The operations behind a conversation with a remote agent, and behind each delivery. No door offers these."""

from typing import Any, ClassVar, Literal

from pydantic import Field, JsonValue

from handoff.gateway.auth.agents.api import Remote
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Model, Reply, Request, WaitRequest
from handoff.gateway.base.operation import InternalOperation, Runs, Traced
from handoff.gateway.handoffs.api import About, ConversationEntry, CreateRequest, Progress, SayRequest
from handoff.gateway.handoffs.messages import Artifact, Envelope
from handoff.gateway.handoffs.parts import WithParts

Move = Literal["work", "ask", "authorize", "complete", "fail", "decline", "cancel"]
HOPS, CONSTRAINTS = "handoff_hops", "handoff_constraints"
AS_WRITTEN = "handoff_as_written"
"""In a stored message's metadata: a remote agent gets these parts, and no brief."""
SIGN_IN: dict[str, JsonValue] = {"handoff_needs": "sign_in"}
"""The metadata of the gateway's own question, when it has no token for an agent that acts as its caller."""


class RouteRequest(Request):
    target_agent: Label


class Recipient(Reply):
    remote: bool
    passes_secrets: bool = False


class RelayRequest(CreateRequest):
    """A sender's call to a remote agent. `message` and the packet describe, for other readers, what `sent` has word for
    word."""

    credentials: ClassVar[tuple[str, ...]] = ("sent",)
    masks_files: ClassVar[bool] = True

    sent: str = Field(repr=False)


class FollowUpRequest(SayRequest):
    credentials: ClassVar[tuple[str, ...]] = ("sent",)
    masks_files: ClassVar[bool] = True

    sent: str = Field(repr=False)


class CancelRequest(About):
    credentials: ClassVar[tuple[str, ...]] = ("sent",)

    sent: str = Field(repr=False)


class DeliveryState(Model):
    """How far a delivery has come. It is stored, and with the conversation's entries any process can carry on."""

    message_id: str
    forwarded: int = Field(description="What the sender sent up to this event has reached the agent.")
    task_id: str | None = None
    context_id: str | None = None
    groups: int = Field(default=0, description="How many updates have been stored.")
    chunks: int = Field(default=0, description="How many of the agent's artifact updates have been stored as such.")
    remarks: int = Field(default=0, description="The same for the messages that it sent while it worked.")
    unsure: bool = Field(default=False, description="The message that is due may have arrived already.")
    trouble: str | None = Field(default=None, description="The failure that the sender was last told of.")
    strikes: int = 0
    news_at: int = 0
    asked_to_sign_in: int = Field(default=0, description="The event of the gateway's own question, while it is open.")
    not_for_agent: list[int] = Field(default_factory=list, description="The events of the answers to such questions.")


class DeliveryLease(Model):
    """One process's right to carry out a delivery. It ends unless it is renewed."""

    remote: Remote
    handoff_id: str
    lease: str


class DueDeliveries(Reply):
    cards: list[Remote] = Field(default_factory=list, description="Agents whose cards are due to be read.")
    deliveries: list[DeliveryLease] = Field(default_factory=list)


class UnderLease(Request):
    handoff_id: str
    lease: str


class NextRequest(UnderLease, WaitRequest):
    """Asks for a delivery's next step. `wait` waits until there is something to send or to call off."""

    started: int = Field(default=0, description="What the sender sent up to this event is on its way.")


class RemoteUpdate(UnderLease, WithParts):
    """A group of the agent's events, and what they mean. The state commits with them, so none is stored twice."""

    credentials: ClassVar[tuple[str, ...]] = ("state", "entry", "message_id")
    messages_in, artifacts_in = ("message", "comments"), ("artifacts",)
    masks_files: ClassVar[bool] = True
    counted: ClassVar[bool] = False  # The gateway makes the groups, and a refusal would lose the agent's work.

    state: DeliveryState
    started: int = 0
    entry: str = Field(default="[]", repr=False, description="The events word for word.")
    message_id: str | None = Field(default=None, description="The id under which the agent got a message.")
    comments: list[Envelope] = Field(default_factory=list)
    artifacts: list[Artifact] = Field(default_factory=list)
    result_from: Literal["message", "artifacts"] | None = Field(
        default=None, description="If set, the last artifact is the result, which the gateway made of these."
    )
    move: Move | None = None
    message: Envelope | None = None
    task_metadata: dict[str, JsonValue] | None = None
    last_metadata: dict[str, JsonValue] | None = Field(default=None, description="Of the turn's last message.")


class DeliveryFailure(UnderLease):
    """Ends the lease."""

    kind: Literal["away", "faulty", "final", "sign_in"] = Field(
        description="An agent that is away is waited for, a faulty one gets a few tries, and a final error gets none. "
        "With `sign_in`, the caller is asked to."
    )
    reason: str
    detail: str | None = Field(default=None, description="The agent's own words. Only the handoff keeps them.")
    unsure: bool = False
    blames_agent: bool = Field(default=True, description="Whether the directory should show it.")
    is_up: bool = Field(default=False, description="The instance is not lost: it is busy, or lacks a credential.")


class CallerProof(Reply):
    """What can be exchanged for the caller's token at the agent. Empty if nothing can."""

    issuer: str | None = None
    token: str | None = Field(default=None, repr=False)
    login_id: str | None = None


class ExchangeReport(UnderLease):
    seconds: float
    outcome: Literal["exchanged", "refused", "failed"]


class Outgoing(Model):
    """The next thing for the agent: what an A2A sender sent, or else a message that the gateway wrote or was given."""

    seq: int
    sent: str | None = Field(default=None, repr=False)
    message: Envelope | None = Field(default=None, repr=False)
    is_brief: bool = Field(default=False, description="Its second part is the packet, which the first retells.")
    context_id: str | None = Field(default=None, description="The agent's own, or else the one to offer it.")
    context_is_new: bool = False
    references: dict[str, str] = Field(default_factory=dict, description="The agent's ids for the sender's tasks.")
    constraints: list[str] = Field(default_factory=list, repr=False)
    hops: list[JsonValue] = Field(default_factory=list)
    hidden: list[str] = Field(default_factory=list, repr=False, description="Answers that no other reader may see.")


class NextStep(Reply):
    step: Literal["send", "follow", "wait", "cancel", "done"]
    state: DeliveryState
    outgoing: Outgoing | None = None
    trace_context: dict[str, str] = Field(default_factory=dict)


class Opened(NextStep):
    """The first step, with all that a process needs to take a delivery up."""

    thread_id: str
    caller: dict[str, JsonValue] = Field(description="The claims of Handoff-Caller.")
    relayed: bool
    passes_secrets: bool
    card: dict[str, Any] | None = Field(repr=False, description="Absent if it should be read again.")
    entries: list[ConversationEntry]
    hidden: list[str] = Field(repr=False)


ROUTE = InternalOperation(
    "route", "Whether a name is a remote agent's.", RouteRequest, Recipient, Scope.HANDOFF_READ, Runs.READ
)
RELAY = InternalOperation(
    "relay", "Begin a conversation.", RelayRequest, Progress, Scope.HANDOFF_WRITE, traced=Traced.WITH_HANDOFF
)
FOLLOW_UP = InternalOperation(
    "follow_up", "Send more.", FollowUpRequest, Progress, Scope.HANDOFF_WRITE, traced=Traced.WITH_HANDOFF
)
ASK_TO_CANCEL = InternalOperation(
    "ask_to_cancel", "Ask the agent to cancel.", CancelRequest, Progress, Scope.HANDOFF_WRITE
)

CLAIM_DUE = InternalOperation(
    "delivery_claim", "Take what is due.", WaitRequest, DueDeliveries, Scope.HANDOFF_WRITE, Runs.READ_FIRST
)
OPEN = InternalOperation("delivery_open", "Take one up.", UnderLease, Opened, Scope.HANDOFF_WRITE, Runs.READ_FIRST)
NEXT_STEP = InternalOperation(
    "delivery_next", "What to do next.", NextRequest, NextStep, Scope.HANDOFF_WRITE, Runs.READ
)
RECORD = InternalOperation("delivery_record", "Store the agent's news.", RemoteUpdate, NextStep, Scope.HANDOFF_WRITE)
RENEW = InternalOperation("delivery_renew", "Extend both leases.", UnderLease, Reply, Scope.HANDOFF_WRITE)
RECORD_FAILURE = InternalOperation(
    "delivery_failure", "Try again later, or give up.", DeliveryFailure, Reply, Scope.HANDOFF_WRITE
)
CALLER_PROOF = InternalOperation(
    "delivery_proof", "What to exchange for a token.", UnderLease, CallerProof, Scope.HANDOFF_WRITE, Runs.READ
)
NOTE_EXCHANGE = InternalOperation("delivery_exchange", "Trace an exchange.", ExchangeReport, Reply, Scope.HANDOFF_WRITE)
RELEASE = InternalOperation("delivery_release", "Leave it to another.", UnderLease, Reply, Scope.HANDOFF_WRITE)
FINISH = InternalOperation("delivery_finish", "Forget one that is over.", UnderLease, Reply, Scope.HANDOFF_WRITE)
