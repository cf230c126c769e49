"""Saving, changing, reviewing and forgetting records."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.packet import Citation
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.records import (
    AboutMemory,
    Content,
    Memory,
    MemoryScope,
    MemoryType,
    Saved,
    Share,
    Source,
    Status,
)
from handoff.gateway.model import Label, Model, Moment, Time
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Limit, Request

MOST_LABELS = 20


class Statement(Model):
    content: Content = Field(description="One statement that will stay true.")
    type: MemoryType = "fact"
    scope: MemoryScope | None = Field(default=None, description="By default user for a preference, else project.")
    scope_id: Label | None = Field(default=None, description="The agent, host or tool that it is about.")
    visibility: Literal["project", "private"] | None = Field(default=None, description="For agent, host and tool.")
    key: Label | None = Field(default=None, description="What it states the value of, such as 'db.port'.")
    tags: list[Label] = Field(default_factory=list, max_length=MOST_LABELS)
    citations: list[Citation] = Field(default_factory=list, max_length=MOST_LABELS)
    confidence: Share | None = None
    importance: Share = 0.5
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    do_not_answer_from: bool = False


class RememberRequest(Request, Statement):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "text": "content"}

    source: Source = Field(default="explicit", description="Anything but explicit, import and sync waits for review.")
    skip_review: bool = Field(default=False, description="Needs the memory:skip_review scope.")
    supersedes_memory_id: Label | None = None


class UpdateRequest(AboutMemory):
    content: Content | None = None
    type: MemoryType | None = None
    key: Label | None = None
    tags: list[Label] | None = Field(default=None, max_length=MOST_LABELS)
    confidence: Share | None = None
    importance: Share | None = None
    valid_from: Moment | None = None
    valid_until: Moment | None = None
    do_not_answer_from: bool | None = None
    status: Literal["active", "invalidated", "archived"] | None = None
    clear: list[Literal["key", "valid_from", "valid_until"]] = Field(default_factory=list)
    version: int | None = Field(default=None, ge=1, description="Refuse unless it is at this version.")


class ReviewRequest(AboutMemory):
    decision: Literal["approve", "reject"]
    content: Content | None = Field(default=None, description="Approve it in these words instead.")


class ListRequest(Request):
    status: list[Status] = Field(default_factory=list, description="By default, active.")
    type: MemoryType | None = None
    scope: MemoryScope | None = None
    scope_id: Label | None = None
    query: str | None = Field(default=None, max_length=10_000)
    answerable: bool = Field(default=False, description="Only what recall could answer from, here and now.")
    limit: Limit | None = None
    cursor: Label | None = None


class Memories(Reply):
    items: list[Memory]
    next_cursor: str | None = None


class Shown(Reply, Memory):
    pass


class Forgotten(Reply):
    memory_id: str
    deleted_at: Time
    erased: list[str] = Field(default_factory=list, description="It, its copies and its earlier wordings.")
    remaining: list[str] = Field(default_factory=list, description="Copies and other wordings that were not erased.")


MEMORY_REMEMBER = Operation(
    "memory_remember",
    "Save something that will stay true.",
    RememberRequest,
    Saved,
    Scope.MEMORY_WRITE,
    "memory.keeping.admitting:remember",
)
MEMORY_GET = Operation(
    "memory_get",
    "Read one memory, whatever its status.",
    AboutMemory,
    Shown,
    Scope.MEMORY_READ,
    "memory.keeping.listing:get",
    Runs.READ,
)
MEMORY_LIST = Operation(
    "memory_list",
    "List memories, newest first.",
    ListRequest,
    Memories,
    Scope.MEMORY_READ,
    "memory.keeping.listing:list_memories",
    Runs.SCAN,
)
MEMORY_UPDATE = Operation(
    "memory_update",
    "Correct, archive or invalidate a memory.",
    UpdateRequest,
    Saved,
    Scope.MEMORY_WRITE,
    "memory.keeping.changing:update",
)
MEMORY_REVIEW = Operation(
    "memory_review",
    "Approve or reject a candidate.",
    ReviewRequest,
    Saved,
    Scope.MEMORY_WRITE,
    "memory.keeping.changing:review",
)
MEMORY_FORGET = Operation(
    "memory_forget",
    "Erase a memory for good.",
    AboutMemory,
    Forgotten,
    Scope.MEMORY_WRITE,
    "memory.keeping.forgetting:forget",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (
    MEMORY_REMEMBER,
    MEMORY_GET,
    MEMORY_LIST,
    MEMORY_UPDATE,
    MEMORY_REVIEW,
    MEMORY_FORGET,
)
