"""The operations on lineage and on the graph, with their requests and replies."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field, JsonValue

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Label, Limit, Model, Reply, Request, Time
from handoff.gateway.base.operation import InternalOperation, Operation, Runs
from handoff.gateway.handoffs.api import About, Actor, Header, InheritedItem, Origin, Reference, Version
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.messages import RESULT_ID, Artifact, Message

Question = Literal["who", "blockers", "files", "tests", "next"]
QUESTIONS: Mapping[Question, str] = {
    "who": "Who last worked on this?",
    "blockers": "What blocked the previous agent?",
    "files": "Which files changed?",
    "tests": "Which tests passed?",
    "next": "What should be done next?",
}

NodeKind = Literal[
    "handoff", "project", "agent", "person", "file", "command", "test", "decision", "blocker", "follow_up", "memory"
]
EdgeKind = Literal[
    "in_project",
    "sent_by",
    "meant_for",
    "held_by",
    "changed",
    "ran",
    "checked",
    "decided",
    "rejected",
    "blocked_by",
    "leaves",
    "cites",
    "supersedes",
    "retries",
]
Properties = dict[str, str | int | bool]


class TraceRequest(About):
    """Asks for a handoff's lineage. The reference may also be a remote task's id, a message's or a trace's."""

    limit: Limit | None = Field(default=None, description="The most handoffs to show, nearest first; 100 by default.")
    format: Literal["json", "text", "mermaid"] = Field(default="json", description="Adds a `drawing` of this kind.")


class Period(Model):
    """Time spent in one state with one holder: `open` waits for a taker, `accepted` is held, `waiting` has asked."""

    state: State
    started_at: Time
    ended_at: Time | None = Field(default=None, description="Absent while it lasts.")
    seconds: float
    ended_by: str | None = Field(default=None, description="The action that ended it, such as 'release' or 'lapse'.")
    holder: Actor | None = None
    door: str | None = Field(default=None, description="Where the holder took the work.")
    trace_id: str | None = None


class Hop(Header):
    created_by: Origin
    a2a_task_id: str | None = Field(default=None, description="The task that an A2A sender follows this work by.")
    message_ids: list[str] = Field(default_factory=list)
    remote_task_ids: list[str] = Field(default_factory=list, description="The tasks that remote agents made of it.")
    trace_id: str | None = None
    periods: list[Period] = Field(default_factory=list)
    cut: bool = Field(default=False, description="Its earliest periods or its latest message ids are left out.")


class TraceNode(Model):
    parent: int | None = Field(default=None, description="The position in `nodes` of the one that it came from.")
    relation: Literal["supersedes", "retries"] | None = None
    is_part: bool | None = Field(default=None, description="It is a part of its `parent`, and has no `relation`.")
    handoff: Hop | None = Field(default=None, description="Absent for a gap: handoffs that you cannot read.")


class Trace(Reply):
    handoff_id: str = Field(description="The handoff that was asked about.")
    nodes: list[TraceNode] = Field(description="Oldest first, so each comes after its parent.")
    cut: bool = Field(description="The lineage goes on beyond these nodes.")
    at: Time = Field(description="When this was read, which is where lasting periods end.")
    drawing: str | None = None


class DiffRequest(About):
    """Asks what changed between two packets. With nothing else: what the newest version changed, or for a first
    version, what differs from its forerunner."""

    against: Reference | None = Field(default=None, description="Another handoff, to compare from.")
    from_version: Version | None = Field(default=None, description="Of `against` if that is given.")
    to_version: Version | None = None
    """The version to compare to. By default, the newest."""


class Side(Model):
    handoff_id: str
    code: str
    project_id: str
    version: int


class Difference(Model):
    field: str
    change: Literal["added", "removed", "changed", "reordered"]
    item: str | None = Field(default=None, description="In a list, the item's text or path; in an object, the key.")
    before: JsonValue = None
    after: JsonValue = None


class Diff(Reply):
    before: Side
    after: Side
    changes: list[Difference]
    inherited: dict[str, list[InheritedItem]] = Field(
        default_factory=dict, description="By list: what the later packet leaves out, and that still holds."
    )


class WrittenVersion(Model):
    number: int
    by: Actor | None = Field(default=None, description="Absent once retention has pruned its event.")
    at: Time | None = None


class Versions(Reply):
    items: list[WrittenVersion] = Field(description="Newest first.")
    withheld: bool = Field(description="There are some that you cannot read.")
    cut: bool = Field(description="There are older ones.")


TRACE = Operation(
    "trace", "Show who passed a handoff's work to whom, and when.", TraceRequest, Trace, Scope.HANDOFF_READ, Runs.SCAN
)
DIFF = Operation(
    "diff", "Show what changed between two versions or two handoffs.", DiffRequest, Diff, Scope.HANDOFF_READ, Runs.SCAN
)


class Turn(Model):
    """A message, or a whole artifact."""

    message: Message | None = None
    place: int | None = Field(default=None, description="The message's position among those that `get` gives.")
    artifact: Artifact | None = None

    @property
    def side(self) -> str:
        return self.message.side if self.message else "holder"

    @property
    def is_result(self) -> bool:
        return self.artifact is not None and self.artifact.artifact_id == RESULT_ID

    @property
    def text(self) -> str:
        said = self.message or self.artifact
        return "".join(part.text or "" for part in (said.parts if said else ()) if not part.is_thought)


class Transcript(Reply):
    code: str
    is_live: bool
    is_conversation: bool = Field(description="It was sent as an A2A task, or a remote agent got its message.")
    turns: list[Turn] = Field(description="Oldest first. Secrets are masked for all but the two parties.")


VERSIONS = InternalOperation(
    "versions", "The versions that you can read.", About, Versions, Scope.HANDOFF_READ, Runs.SCAN
)
TRANSCRIPT = InternalOperation(
    "transcript", "What was said and delivered, in order.", About, Transcript, Scope.HANDOFF_READ, Runs.READ
)


class ExplainRequest(Request):
    """A question about past work. With neither a handoff nor a file, it is about the project."""

    aliases: ClassVar[Mapping[str, str]] = {**About.aliases, "path": "file"}

    handoff_id: Reference | None = None
    file: str | None = Field(
        default=None, max_length=4096, description="A changed file: its path, the end of it, or a folder."
    )
    question: Question | None = Field(default=None, description="Only this question; else all five.")
    limit: Limit | None = Field(default=None, description="Items in each answer; 10 by default.")


class Source(Model):
    handoff_id: str
    code: str
    project_id: str
    version: int
    field: str = Field(description="Such as `validation[2]`.")
    event: int | None = Field(default=None, description="Its number in the audit trail, for what a move shows.")


class Finding(Model):
    text: str
    status: str | None = None
    """By question: an agent's last move; `open` or `earlier`; `committed` or `uncommitted`; `failed`, `passed` or
    `unclear`; the handoff's state."""
    detail: str | None = None
    by: Actor | None = None
    at: Time
    source: Source


class Answer(Model):
    question: Question
    summary: str = Field(description="The gateway's own words. The items are what agents reported.")
    items: list[Finding]
    cut: bool = Field(default=False, description="There are more items than the limit.")


class Explanation(Reply):
    about: Literal["handoff", "file", "project"]
    code: str | None = None
    file: str | None = None
    project_id: str | None = Field(default=None, description="Absent if it spans all of the caller's projects.")
    handoffs_read: int
    """The newest 50 at most, and for a project or a file up to 20 older live ones."""
    cut: bool = Field(description="Older handoffs, versions or events were not read, or an answer was cut.")
    answers: list[Answer]


class GraphNode(Model):
    id: str = Field(description="Stable: the same thing has the same id in every handoff and every reply.")
    kind: NodeKind
    properties: Properties = Field(default_factory=dict, description="Empty for a record that is only pointed to.")


class Edge(Model):
    source: str = Field(description="Always the node of the handoff that the edge came with.")
    kind: EdgeKind
    """The target is a `project` for `in_project`; an `agent` or `person` for `sent_by`, `meant_for` and `held_by`; a
    `file` for `changed`; a `command` for `ran`; a `test` for `checked`; a `decision` for `decided` and `rejected`; a
    `blocker` for `blocked_by`; a `follow_up` for `leaves`; and otherwise a `handoff`, or a cited `memory`.
    In Neo4j, `blocked_by` is the relationship `BLOCKED_BY`, and the node kind `follow_up` is the label
    `FollowUp`."""
    target: str
    properties: Properties = Field(default_factory=dict)
    """What this handoff says of the target, such as a test's `outcome`. The target's own text is its `name`."""


class GraphChangesRequest(Request):
    cursor: Label | None = Field(default=None, description="From the last reply; none starts at the beginning.")
    limit: Limit | None = None


class GraphChange(Model):
    """One change in the graph. Replaces all that was known of one handoff."""

    handoff_id: str
    node_id: str
    gone: bool = Field(default=False, description="It was deleted, or is no longer open to the whole project.")
    nodes: list[GraphNode] = Field(default_factory=list, description="The handoff's own comes first.")
    edges: list[Edge] = Field(default_factory=list)


class GraphChanges(Reply):
    project_id: str
    items: list[GraphChange]
    cursor: str = Field(description="Where to carry on, now or later.")
    more: bool = Field(description="Another page is ready.")


EXPLAIN = Operation(
    "explain",
    "For a handoff, a file or a project: who last worked on it, blockers, changed files, tests and next steps.",
    ExplainRequest,
    Explanation,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
GRAPH_CHANGES = Operation(
    "graph_changes",
    "The nodes and edges of a project's handoffs that changed after a cursor.",
    GraphChangesRequest,
    GraphChanges,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
