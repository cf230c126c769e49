"""What the graph's operations take and return, in every door."""

from collections.abc import Mapping
from typing import ClassVar, Literal

from pydantic import Field

from handoff.gateway.handoffs.replies import Actor, Reply
from handoff.gateway.handoffs.requests import About, Reference
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.request import Limit, Request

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


class ExplainRequest(Request):
    """With neither a handoff nor a file, it is about the project."""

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
    cut: bool = Field(description="Older handoffs, versions or events were not read, or an answer was cut.")
    answers: list[Answer]


class Node(Model):
    id: str = Field(description="Stable: the same thing has the same id in every handoff and every reply.")
    kind: NodeKind
    properties: Properties = Field(default_factory=dict, description="Empty for a record that is only pointed to.")


class Edge(Model):
    source: str = Field(description="Always the node of the handoff that the edge came with.")
    kind: EdgeKind
    target: str
    properties: Properties = Field(default_factory=dict)


class GraphChangesRequest(Request):
    cursor: Label | None = Field(default=None, description="From the last reply; none starts at the beginning.")
    limit: Limit | None = None


class GraphChange(Model):
    """Replaces all that was known of one handoff."""

    handoff_id: str
    node_id: str
    gone: bool = Field(default=False, description="It was deleted, or is no longer open to the whole project.")
    nodes: list[Node] = Field(default_factory=list, description="The handoff's own comes first.")
    edges: list[Edge] = Field(default_factory=list)


class GraphChanges(Reply):
    project_id: str
    items: list[GraphChange]
    cursor: str = Field(description="Where to carry on, now or later.")
    more: bool = Field(description="Another page is ready.")
