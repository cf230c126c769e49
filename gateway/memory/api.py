"""The operations on memory, with their requests and replies."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, StringConstraints

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.models import Batched, Deadline, Label, Limit, Model, Moment, Reply, Request, Time
from handoff.gateway.base.operation import InternalOperation, Operation, Runs
from handoff.gateway.handoffs.api import Actor, Budget, Generated, Header
from handoff.gateway.handoffs.packet import Citation

MemoryType = Literal["preference", "procedure", "fact", "tool_note", "lesson", "summary"]
MemoryScope = Literal["user", "project", "agent", "host", "tool"]
Trust = Literal["candidate", "verified", "rejected"]
Status = Literal["pending", "active", "expired", "superseded", "invalidated", "archived", "deleted"]
Source = Literal["explicit", "import", "sync", "reflection", "capture", "feedback", "inferred"]
Content = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=8000)]
Share = Annotated[float, Field(ge=0, le=1)]


class Memory(Model):
    memory_id: str
    content: str
    type: MemoryType
    scope: MemoryScope
    scope_id: str | None = Field(default=None, description="The agent, host or tool that it is about.")
    project_id: str | None = Field(default=None, description="Absent when it is its author's alone.")
    key: str | None = Field(default=None, description="What it states the value of. Two values for one key conflict.")
    tags: list[str] = Field(default_factory=list)
    author: Actor
    source: Source
    citations: list[Citation] = Field(default_factory=list)
    branch: str | None = None
    confidence: float
    importance: float
    trust: Trust
    status: Status
    do_not_answer_from: bool = False
    valid_from: Time | None = Field(default=None, description="When it became true.")
    valid_until: Time | None = None
    learned_at: Time = Field(description="When the gateway began to answer from it, or else was told it.")
    retired_at: Time | None = Field(default=None, description="When the gateway stopped answering from it.")
    supersedes_memory_id: str | None = None
    superseded_by_memory_id: str | None = None
    disputed_by_memory_id: str | None = Field(
        default=None, description="The other side of its open conflict. Given by recall, get and list."
    )
    deleted_by: str | None = Field(default=None, description="Who had it forgotten, at `updated_at`.")
    version: int
    updated_at: Time
    last_used_at: Time | None = None
    uses: int = 0


class AboutMemory(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "id": "memory_id"}

    memory_id: Annotated[Label, StringConstraints(min_length=1)]
    """The record's id."""


class Saved(Reply, Memory):
    """The record as a write left it."""

    outcome: Literal["saved", "merged", "pending", "conflict", "barred"] = "saved"
    """`merged`: the scope has these words already, apart from case, spacing and final punctuation. That record gains
    the tags and citations."""
    conflict_id: str | None = None
    similar: list[Memory] = Field(default_factory=list, description="What it may replace. Nothing was changed.")


MOST_LABELS = 20


class Statement(Model):
    content: Content = Field(description="One statement that will stay true.")
    type: MemoryType = "fact"
    """Guessed from the words if it is not given."""
    scope: MemoryScope | None = Field(default=None, description="By default user for a preference, else project.")
    scope_id: Label | None = Field(default=None, description="The agent, host or tool that it is about.")
    visibility: Literal["project", "private"] | None = Field(default=None, description="For agent, host and tool.")
    key: Label | None = Field(default=None, description="What it states the value of, such as 'db.port'.")
    tags: list[Label] = Field(default_factory=list, max_length=MOST_LABELS)
    """Labels for it."""
    citations: list[Citation] = Field(default_factory=list, max_length=MOST_LABELS)
    """Where it came from."""
    confidence: Share | None = None
    """How sure it is."""
    importance: Share = 0.5
    """At 0.7 or more it is never archived, unless its feedback or confidence is poor."""
    valid_from: Moment | None = None
    """When it became true."""
    valid_until: Deadline | None = None
    """When it stops being true: a time, or a span such as `30d`."""
    do_not_answer_from: bool = False
    """Keep it on record, but out of recall's answers."""


class RememberRequest(Request, Statement, Confirmable):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "text": "content"}

    source: Source = Field(default="explicit", description="Anything but explicit, import and sync waits for review.")
    skip_review: bool = Field(default=False, description="Needs the memory:skip_review scope.")
    """No role brings that scope: a token has it only if it was made with it. Each use is in the audit trail."""
    supersedes_memory_id: Label | None = None
    """Another record, which this one replaces."""


class UpdateRequest(AboutMemory, Confirmable):
    content: Content | None = None
    """New words make a new record, with a new id. Any other change keeps the id and raises `version`."""
    type: MemoryType | None = None
    """What kind of statement it is."""
    key: Label | None = None
    """What it states the value of."""
    tags: list[Label] | None = Field(default=None, max_length=MOST_LABELS)
    """Labels for it."""
    confidence: Share | None = None
    """How sure it is."""
    importance: Share | None = None
    """How much it matters."""
    valid_from: Moment | None = None
    """When it became true."""
    valid_until: Deadline | None = None
    """When it stops being true: a time, or a span such as `30d`."""
    do_not_answer_from: bool | None = None
    """Keep it on record, but out of recall's answers."""
    status: Literal["active", "invalidated", "archived"] | None = None
    """`invalidated` was found wrong, `archived` is out of use, and `active` restores it."""
    supersedes_memory_id: Label | None = Field(default=None, description="Another record, which this one replaces.")
    """Give no other change with it. Both records must have the same readers."""
    clear: list[Literal["key", "valid_from", "valid_until"]] = Field(default_factory=list)
    """The fields to unset."""
    version: int | None = Field(default=None, ge=1, description="Refuse unless it is at this version.")


class ForgetRequest(AboutMemory, Confirmable):
    version: int | None = Field(default=None, ge=1, description="Refuse unless it is at this version.")


class ReviewRequest(AboutMemory, Confirmable):
    decision: Literal["approve", "reject"]
    """Whether the candidate becomes a memory."""
    content: Content | None = Field(default=None, description="Approve it in these words instead.")
    replaces_memory_id: Label | None = Field(default=None, description="Refuse if it would now replace another record.")


class ListRequest(Request):
    status: list[Status] = Field(default_factory=list, description="By default, active.")
    type: MemoryType | None = None
    """Only records of this type."""
    scope: MemoryScope | None = None
    """Only records of this scope."""
    scope_id: Label | None = None
    """Only records about this agent, host or tool."""
    query: str | None = Field(default=None, max_length=10_000)
    """Only records with these words."""
    private: bool = Field(default=False, description="Only yours alone.")
    answerable: bool = Field(default=False, description="Only what recall could answer from, here and now.")
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class Memories(Reply):
    items: list[Memory]
    next_cursor: str | None = None


class MemoryDetails(Reply, Memory):
    pass


class Forgotten(Reply):
    memory_id: str
    deleted_at: Time
    erased: list[str] = Field(default_factory=list, description="It, its copies and its earlier wordings.")
    remaining: list[str] = Field(default_factory=list, description="Copies and other wordings that were not erased.")


MEMORY_REMEMBER = Operation(
    "memory_remember", "Save something that will stay true.", RememberRequest, Saved, Scope.MEMORY_WRITE
)
MEMORY_GET = Operation(
    "memory_get", "Read one memory, whatever its status.", AboutMemory, MemoryDetails, Scope.MEMORY_READ, Runs.READ
)
MEMORY_LIST = Operation(
    "memory_list", "List memories, newest first.", ListRequest, Memories, Scope.MEMORY_READ, Runs.SCAN
)
MEMORY_UPDATE = Operation(
    "memory_update", "Correct, archive or invalidate a memory.", UpdateRequest, Saved, Scope.MEMORY_WRITE
)
MEMORY_REVIEW = Operation("memory_review", "Approve or reject a candidate.", ReviewRequest, Saved, Scope.MEMORY_WRITE)
MEMORY_FORGET = Operation(
    "memory_forget", "Erase a memory for good.", ForgetRequest, Forgotten, Scope.MEMORY_WRITE, erases=True
)


class MemoryConflict(Model):
    conflict_id: str
    project_id: str | None = None
    old: Memory
    new: Memory
    reason: str
    resolution: str | None = None
    created_at: Time


class ConflictsRequest(Request):
    resolved: bool = False
    """List the settled conflicts instead of the open ones."""
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class Conflicts(Reply):
    items: list[MemoryConflict]
    next_cursor: str | None = None


class ResolveRequest(Request, Confirmable):
    conflict_id: Label
    """The conflict's id."""
    resolution: Literal["keep_old", "take_new", "keep_both", "merge", "narrow_scope", "drop_both"]
    """How to settle it."""
    content: Content | None = Field(default=None, description="For merge: the statement that replaces both.")
    scope: MemoryScope | None = Field(default=None, description="For narrow_scope: where the new one holds.")
    """`user` makes a private copy, which is returned as `merged`, and invalidates the shared record."""
    scope_id: Label | None = None
    """For narrow_scope: the agent, host or tool where the new one holds."""
    old_memory_id: Label | None = Field(default=None, description="Refuse unless this is still the old record.")
    old_version: int | None = Field(default=None, ge=1, description="Refuse unless the old record is at this version.")
    new_memory_id: Label | None = Field(default=None, description="Refuse unless this is still the new record.")
    new_version: int | None = Field(default=None, ge=1, description="Refuse unless the new record is at this version.")


class Resolved(Reply, MemoryConflict):
    merged: Memory | None = None


MEMORY_CONFLICTS = Operation(
    "memory_conflicts",
    "List contradictions between memories.",
    ConflictsRequest,
    Conflicts,
    Scope.MEMORY_READ,
    Runs.SCAN,
)
MEMORY_RESOLVE_CONFLICT = Operation(
    "memory_resolve_conflict", "Settle a contradiction.", ResolveRequest, Resolved, Scope.MEMORY_WRITE
)


class Situation(Request):
    host: Label | None = Field(default=None, description="Brings in what is known about this machine.")
    tools: list[Label] = Field(default_factory=list, max_length=50)
    """The tools in use. Notes on others are left out, and a bootstrap has notes only on these."""
    budget: Budget = 1000
    """Tokens for `pack`. Records go in whole, unless the best match is too long by itself."""


class RecallRequest(Situation):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "q": "query"}

    query: str = Field(default="", max_length=10_000, description="Words or a whole question.")
    type: list[MemoryType] = Field(default_factory=list)
    """Only records of these types."""
    scope: MemoryScope | None = None
    """Only records of this scope."""
    true_at: Moment | None = Field(default=None, description="What was true then.")
    known_at: Moment | None = Field(default=None, description="What the gateway would have answered then.")
    result_mode: Literal["items", "handoff"] = "items"
    """`handoff` adds up to three live handoffs that match, and a continuation made from your recent activity, which is
    not stored. Like `task_id`, it needs the handoff:read scope."""
    task_id: Label | None = Field(default=None, description="An A2A task whose provenance to point to.")
    limit: Limit | None = None


class RecalledMemory(Memory):
    score: float
    newer_memory_id: str | None = Field(default=None, description="A later record that may have outdated this one.")


class Provenance(Model):
    handoff: Header = Field(description="The handoff that the task is.")
    latest: Header = Field(description="Its newest successor, or itself.")
    trace: str = Field(description="The HTTP path of its whole lineage.")


class Recalled(Reply):
    items: list[RecalledMemory]
    pack: str = Field(description="The items as text for a model, within the budget.")
    trace_id: str
    generated: Generated | None = Field(default=None, description="For result_mode handoff. `pack` is then its brief.")
    provenance: Provenance | None = None
    handoffs: list[Header] | None = Field(default=None, description="For result_mode handoff: live ones that match.")


class BootstrapRequest(Situation):
    query: str = Field(default="", max_length=10_000, description="The task at hand, if it is known.")


class Bootstrap(Recalled):
    waiting: list[Header] = Field(default_factory=list, description="Handoffs that the caller could resume.")


MEMORY_RECALL = Operation(
    "memory_recall", "Find what is known about something.", RecallRequest, Recalled, Scope.MEMORY_READ, Runs.SCAN
)
CONTINUITY_BOOTSTRAP = Operation(
    "continuity_bootstrap",
    "Get the context for a new session.",
    BootstrapRequest,
    Bootstrap,
    Scope.MEMORY_READ,
    Runs.SCAN,
)
ARCHIVE_UNUSED = InternalOperation(
    "archive_unused", "Archive the next records that nobody uses.", Request, Batched, Scope.ADMIN, Runs.SCAN
)


class RecallTraceRequest(Request):
    trace_id: Label
    """From the reply to a recall."""


class Considered(Model):
    memory_id: str
    verdict: Literal["selected", "ignored", "excluded"]
    why: str
    score: float | None = None
    content: str | None = Field(default=None, description="Absent if forgotten, unapproved or withheld.")
    project_id: str | None = Field(default=None, description="Absent when it is yours alone.")


class RecallTrace(Model):
    trace_id: str
    project_id: str | None = None
    query: str
    created_at: Time
    considered: list[Considered] = Field(default_factory=list)
    helpful: bool | None = None


class Explained(Reply, RecallTrace):
    explanation: str


class TracesRequest(Request):
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class Traces(Reply):
    items: list[RecallTrace]
    next_cursor: str | None = None


class FeedbackRequest(RecallTraceRequest, Confirmable):
    helpful: bool
    """It counts for each selected record that you may change, and replaces earlier feedback on this trace."""
    memory_id: Label | None = Field(default=None, description="The one record that it is about.")
    correction: Content | None = Field(default=None, description="What is true instead. It goes to review.")
    """Once approved, it supersedes `memory_id`, or else the selected record that it contradicts. It also becomes a case
    in `memory_cases`."""
    visibility: Literal["project", "private"] | None = Field(
        default=None, description="Who reads the correction. By default, the readers of the record closest to it."
    )


class Noted(Reply):
    trace_id: str
    candidate: Memory | None = None


class Cases(Reply):
    items: list[dict[str, Any]] = Field(description="Regression cases, as the evaluation reads them.")
    next_cursor: str | None = None


MEMORY_TRACE = Operation(
    "memory_trace",
    "Explain what a recall selected, ignored and excluded.",
    RecallTraceRequest,
    Explained,
    Scope.MEMORY_READ,
    Runs.READ,
)
MEMORY_TRACES = Operation(
    "memory_traces", "List your recent recalls.", TracesRequest, Traces, Scope.MEMORY_READ, Runs.SCAN
)
MEMORY_FEEDBACK = Operation(
    "memory_feedback", "Say whether a recall helped.", FeedbackRequest, Noted, Scope.MEMORY_WRITE
)
MEMORY_CASES = Operation(
    "memory_cases", "Export your corrections as regression cases.", TracesRequest, Cases, Scope.MEMORY_READ, Runs.SCAN
)


class ReflectRequest(Request):
    handoff_id: Label | None = Field(default=None, description="A finished handoff to learn from.")
    """The candidates are its project's, or yours alone if the handoff is not open to the whole project."""
    session_id: Label | None = Field(default=None, description="Or one of your captured sessions.")
    """Its candidates are yours alone. Once approved, they hold in all of your projects."""
    summary: str | None = Field(default=None, max_length=50_000, description="Or an account of the run.")
    lessons: list[Content] = Field(default_factory=list, max_length=20, description="What you learned yourself.")


class Reflected(Reply):
    items: list[Memory] = Field(description="Candidates, which wait for a person's review.")
    """At most 50, and none that holds a secret or was forgotten or rejected."""


MEMORY_REFLECT = Operation(
    "memory_reflect", "Propose lessons from a finished run or handoff.", ReflectRequest, Reflected, Scope.MEMORY_WRITE
)
CONSOLIDATE = InternalOperation(
    "memory_consolidate", "Turn one captured session into candidates.", Request, Batched, Scope.ADMIN
)


# The function that the dispatcher calls with `Steps`, in place of each operation's handler.
class BacklogRequest(Request):
    model: str
    after: int = 0
    unless_log_at: int | None = None


class Embedded(Model):
    seq: int
    fingerprint: str
    vector: str
    """Half floats, in hexadecimal."""


class Waiting(Model):
    seq: int
    fingerprint: str
    content: str


class Backlog(Reply):
    items: list[Waiting]
    log_at: int


class StoreRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("model", "items")  # Digits that redaction must not take for a key.

    model: str
    items: list[Embedded]


VECTOR_BACKLOG = InternalOperation(
    "vector_backlog",
    "List records that lack a vector from this model.",
    BacklogRequest,
    Backlog,
    Scope.ADMIN,
    Runs.SCAN,
)
VECTOR_STORE = InternalOperation(
    "vector_store", "Keep the vectors of records that have not changed meanwhile.", StoreRequest, Reply, Scope.ADMIN
)
