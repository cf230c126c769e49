"""What `trace` and `diff` take and return."""

from typing import Literal

from pydantic import Field, JsonValue

from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.replies import Actor, Header, Origin, Reply
from handoff.gateway.handoffs.requests import About, Reference, Version
from handoff.gateway.model import Model, Time
from handoff.gateway.request import Limit


class TraceRequest(About):
    """The reference may also be a remote task's id, a message's or a trace's."""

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


class Node(Model):
    parent: int | None = Field(default=None, description="The position in `nodes` of the one that it came from.")
    relation: Literal["supersedes", "retries"] | None = None
    handoff: Hop | None = Field(default=None, description="Absent for a gap: handoffs that you cannot read.")


class Trace(Reply):
    handoff_id: str = Field(description="The handoff that was asked about.")
    nodes: list[Node] = Field(description="Oldest first, so each comes after its parent.")
    cut: bool = Field(description="The lineage goes on beyond these nodes.")
    at: Time = Field(description="When this was read, which is where lasting periods end.")
    drawing: str | None = None


class DiffRequest(About):
    """With nothing else: what the newest version changed, or for a first version, what differs from its forerunner."""

    against: Reference | None = Field(default=None, description="Another handoff, to compare from.")
    from_version: Version | None = Field(default=None, description="Of `against` if that is given.")
    to_version: Version | None = None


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
