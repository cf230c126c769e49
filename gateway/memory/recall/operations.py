"""Finding the records that bear on a question, and packing them for a model."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Generated, Header, Reply
from handoff.gateway.handoffs.requests import Budget
from handoff.gateway.memory.records import (
    Memory,
    MemoryScope,
    MemoryType,
)
from handoff.gateway.model import Label, Model, Moment
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Limit, Request


class Situation(Request):
    host: Label | None = Field(default=None, description="Brings in what is known about this machine.")
    tools: list[Label] = Field(default_factory=list, max_length=50)
    budget: Budget = 1000


class RecallRequest(Situation):
    aliases: ClassVar[Mapping[str, str]] = {**Request.aliases, "q": "query"}

    query: str = Field(default="", max_length=10_000, description="Words or a whole question.")
    type: list[MemoryType] = Field(default_factory=list)
    scope: MemoryScope | None = None
    true_at: Moment | None = Field(default=None, description="What was true then.")
    known_at: Moment | None = Field(default=None, description="What the gateway would have answered then.")
    result_mode: Literal["items", "handoff"] = "items"
    task_id: Label | None = Field(default=None, description="An A2A task whose provenance to point to.")
    limit: Limit | None = None


class Item(Memory):
    score: float


class Provenance(Model):
    handoff: Header = Field(description="The handoff that the task is.")
    latest: Header = Field(description="Its newest successor, or itself.")
    trace: str = Field(description="The HTTP path of its whole lineage.")


class Recalled(Reply):
    items: list[Item]
    pack: str = Field(description="The items as text for a model, within the budget.")
    trace_id: str
    generated: Generated | None = Field(default=None, description="For result_mode handoff. `pack` is then its brief.")
    provenance: Provenance | None = None


class BootstrapRequest(Situation):
    query: str = Field(default="", max_length=10_000, description="The task at hand, if it is known.")


class Bootstrap(Recalled):
    waiting: list[Header] = Field(default_factory=list, description="Handoffs that the caller could resume.")


class Sweep(Reply):
    more: bool


MEMORY_RECALL = Operation(
    "memory_recall",
    "Find what is known about something.",
    RecallRequest,
    Recalled,
    Scope.MEMORY_READ,
    "memory.recall.answering:recall",
    Runs.SCAN,
)
CONTINUITY_BOOTSTRAP = Operation(
    "continuity_bootstrap",
    "Get the context for a new session.",
    BootstrapRequest,
    Bootstrap,
    Scope.MEMORY_READ,
    "memory.recall.answering:bootstrap",
    Runs.SCAN,
)
ARCHIVE_UNUSED = Operation(
    "archive_unused",
    "Archive the next records that nobody uses.",
    Request,
    Sweep,
    Scope.ADMIN,
    "memory.recall.archiving:sweep_next",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (
    MEMORY_RECALL,
    CONTINUITY_BOOTSTRAP,
)
