"""A memory record as callers see it."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from handoff.gateway.handoffs.packet import Citation
from handoff.gateway.handoffs.replies import Actor, Reply
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.request import Request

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
    deleted_by: str | None = Field(default=None, description="Who had it forgotten, at `updated_at`.")
    version: int
    updated_at: Time
    last_used_at: Time | None = None
    uses: int = 0


class AboutMemory(Request):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "id": "memory_id"}

    memory_id: Annotated[Label, StringConstraints(min_length=1)]


class Saved(Reply, Memory):
    """The record as a write left it."""

    outcome: Literal["saved", "merged", "pending", "conflict", "barred"] = "saved"
    conflict_id: str | None = None
    similar: list[Memory] = Field(default_factory=list, description="Only a suggestion: nothing was merged.")
