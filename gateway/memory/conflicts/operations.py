"""Contradictions between records, and the ways out of them."""

from typing import Any, Literal

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.records import Content, Memory, MemoryScope
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Limit, Request


class Conflict(Model):
    conflict_id: str
    project_id: str | None = None
    old: Memory
    new: Memory
    reason: str
    resolution: str | None = None
    created_at: Time


class ConflictsRequest(Request):
    resolved: bool = False
    limit: Limit | None = None
    cursor: Label | None = None


class Conflicts(Reply):
    items: list[Conflict]
    next_cursor: str | None = None


class ResolveRequest(Request):
    conflict_id: Label
    resolution: Literal["keep_old", "take_new", "keep_both", "merge", "narrow_scope", "drop_both"]
    content: Content | None = Field(default=None, description="For merge: the statement that replaces both.")
    scope: MemoryScope | None = Field(default=None, description="For narrow_scope: where the new one holds.")
    scope_id: Label | None = None


class Resolved(Reply, Conflict):
    merged: Memory | None = None


MEMORY_CONFLICTS = Operation(
    "memory_conflicts",
    "List contradictions between memories.",
    ConflictsRequest,
    Conflicts,
    Scope.MEMORY_READ,
    "memory.conflicts.listing:list_conflicts",
    Runs.SCAN,
)
MEMORY_RESOLVE_CONFLICT = Operation(
    "memory_resolve_conflict",
    "Settle a contradiction.",
    ResolveRequest,
    Resolved,
    Scope.MEMORY_WRITE,
    "memory.conflicts.resolving:resolve",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (
    MEMORY_CONFLICTS,
    MEMORY_RESOLVE_CONFLICT,
)
