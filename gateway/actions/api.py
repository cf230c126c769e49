"""The operations for workers, and for whoever tends their queue."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, Field, JsonValue

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Limit, Model, Moment, Reply, Request, WaitRequest
from handoff.gateway.base.operation import Operation, Runs, Traced
from handoff.gateway.base.redaction import Redaction
from handoff.gateway.handoffs.api import About, Budget, Handoff, Header, Lease, Reference, Subtask
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.messages import Message
from handoff.gateway.handoffs.packet import Status

MOST_COMPLETIONS = 100


class ClaimTerms(Request):
    unaddressed: bool = Field(default=False, description="Also take work that names no agent.")
    budget: Budget = 2000
    lease_seconds: Lease | None = Field(default=None, description="How long the lease lasts; 60 seconds by default.")
    idempotency_key: Label | None = Field(
        default=None, description="A repeat with the same key gets the same handoff and lease."
    )


class ClaimRequest(ClaimTerms, WaitRequest):
    pass


class Claimed(Reply):
    """The work that a worker took. Every field is absent when there was nothing to do."""

    handoff: Handoff | None = None
    message: Message | None = Field(
        default=None, description="The delegation as it was sent, if it came as a message. `handoff` has the others."
    )
    brief: str | None = None
    lease: str | None = None
    lease_seconds: float | None = Field(default=None, description="Renew within this time.")
    trace_context: dict[str, str] | None = Field(
        default=None, description="W3C `traceparent` and `tracestate`, to put the work's spans in the handoff's trace."
    )


class GatherRequest(About, WaitRequest):
    """Asks where the parts of a handoff stand. `wait` waits until that is `done`."""

    until: Literal["all", "any"] = Field(default="all", description="How many must have ended.")
    parts: list[Reference] = Field(default_factory=list, description="Only these, by id or code.")
    lease: Label | None = None
    """Your lease, if you hold the work."""


class Gathered(Reply):
    handoff_id: str
    code: str
    done: bool = Field(description="Enough have ended, or one has a question. Until then a wait gives no results.")
    items: list[Subtask] = Field(description="Oldest first, or in the order in which they were named.")


class BulkClaimRequest(ClaimRequest):
    limit: int = Field(default=10, ge=1, description="The most to take. It never takes more than max_page (100).")


class Claims(Reply):
    items: list[Claimed] = Field(description="In their turn. There may be fewer than `limit` while more work waits.")


class Completion(Model):
    """The arguments of one `complete`."""

    model_config = ConfigDict(extra="forbid")

    handoff_id: Reference
    lease: Label | None = None
    """Your lease, if you hold the work."""
    result: JsonValue = Field(default=None, description="What was delivered: text, or any JSON.")

    @classmethod
    def coerce(cls, value: Any, as_usual: Callable[[Any], Any]) -> Any:
        """As usual, a `result` would be taken for a command's, and a number made text."""
        return value


class BulkCompleteRequest(ClaimTerms):
    items: list[Completion] = Field(min_length=1, max_length=MOST_COMPLETIONS)
    """The handoffs to finish, each with its result."""
    claim: int = Field(default=0, ge=0, description="Then take up to this many more, as `bulk_claim` does at once.")

    def redact(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Redaction]]:
        leases = [item.pop("lease", None) for item in given["items"]]  # They are only ever compared.
        clean, redactions = super().redact(given)
        for item, lease in zip(clean["items"], leases, strict=True):
            item["lease"] = lease
        return clean, redactions


class Refusal(Model):
    code: str
    detail: str
    details: dict[str, JsonValue] = Field(default_factory=dict, description="Such as `state`, `field` or `limit`.")


class Outcome(Model):
    """What `complete` would have answered: one of the two."""

    handoff: Header | None = None
    refusal: Refusal | None = None
    """It leaves the other items alone and the call succeeds, so check each."""


class Outcomes(Reply):
    items: list[Outcome] = Field(description="One for each item of the request, in its order.")
    claimed: list[Claimed] = Field(default_factory=list, description="What `claim` took.")


class Filter(Model):
    """Which handoffs a bulk action is for. Each field means what it does in `list`."""

    state: list[State] = Field(default_factory=list)
    """Only those in these states."""
    status: Status | None = None
    """Only those whose packet has this status."""
    name: Label | None = None
    """Only those with this name."""
    source_agent: Label | None = None
    """Only those sent by this agent."""
    target_agent: Label | None = None
    """Only those meant for this agent."""
    assignee: Label | None = None
    """Only those meant for this person."""
    thread_id: Label | None = None
    """Only those in this line of work."""
    since: Moment | None = None
    """Only those changed since this time, or this long ago (`2d`)."""
    until: Moment | None = None
    """Only those changed before this time."""


class BulkRequest(Request, Filter):
    dry_run: bool = Field(default=False, description="Say what would be done, and change nothing.")
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class BulkCancelRequest(BulkRequest):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "reason": "text"}

    text: str | None = Field(default=None, max_length=10_000, description="The reason.")


class Skipped(Model):
    code: str
    reason: str


class Affected(Reply):
    items: list[Header] = Field(description="The cancelled handoffs, or the new copies. In a dry run, the matches.")
    skipped: list[Skipped]
    """Not yours to cancel, retried before, or changed since the match. Each commits alone, so a call can be
    repeated."""
    dry_run: bool
    next_cursor: str | None = Field(default=None, description="More match: repeat the call with this cursor.")


CLAIM = Operation(
    "claim",
    "Take the oldest open handoff for your agent, or wait for one.",
    ClaimRequest,
    Claimed,
    Scope.HANDOFF_WRITE,
    Runs.READ_FIRST,
    traced=Traced.ON_MOVES,
)
BULK_CLAIM = Operation(
    "bulk_claim",
    "Take several of the oldest open handoffs for your agent, or wait for one.",
    BulkClaimRequest,
    Claims,
    Scope.HANDOFF_WRITE,
    Runs.READ_FIRST,
    traced=Traced.ON_MOVES,
)
BULK_COMPLETE = Operation(
    "bulk_complete",
    "Finish several handoffs that you hold, each with its result.",
    BulkCompleteRequest,
    Outcomes,
    Scope.HANDOFF_WRITE,
    traced=Traced.ON_MOVES,
)
BULK_CANCEL = Operation(
    "bulk_cancel", "Cancel every handoff that matches a filter.", BulkCancelRequest, Affected, Scope.HANDOFF_WRITE
)
BULK_RETRY = Operation(
    "bulk_retry", "Retry every handoff that matches a filter.", BulkRequest, Affected, Scope.HANDOFF_WRITE
)
GATHER = Operation(
    "gather", "Wait for all or any of a handoff's parts.", GatherRequest, Gathered, Scope.HANDOFF_READ, Runs.SCAN
)
