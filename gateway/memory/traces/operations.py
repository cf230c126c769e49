"""Why a pack held what it did, and what its reader thought of it."""

from typing import Any, Literal

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.records import Content, Memory
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Limit, Request


class TraceRequest(Request):
    trace_id: Label


class Considered(Model):
    memory_id: str
    verdict: Literal["selected", "ignored", "excluded"]
    why: str
    score: float | None = None
    content: str | None = Field(default=None, description="Absent if forgotten, unapproved or withheld.")


class Trace(Model):
    trace_id: str
    project_id: str | None = None
    query: str
    created_at: Time
    considered: list[Considered] = Field(default_factory=list)
    helpful: bool | None = None


class Explained(Reply, Trace):
    explanation: str


class TracesRequest(Request):
    limit: Limit | None = None
    cursor: Label | None = None


class Traces(Reply):
    items: list[Trace]
    next_cursor: str | None = None


class FeedbackRequest(TraceRequest):
    helpful: bool
    memory_id: Label | None = Field(default=None, description="The one record that it is about.")
    correction: Content | None = Field(default=None, description="What is true instead. It goes to review.")


class Noted(Reply):
    trace_id: str
    candidate: Memory | None = None


class Cases(Reply):
    items: list[dict[str, Any]] = Field(description="Regression cases, as the evaluation reads them.")
    next_cursor: str | None = None


MEMORY_TRACE = Operation(
    "memory_trace",
    "Explain what a recall selected, ignored and excluded.",
    TraceRequest,
    Explained,
    Scope.MEMORY_READ,
    "memory.traces.explaining:explain",
    Runs.READ,
)
MEMORY_TRACES = Operation(
    "memory_traces",
    "List your recent recalls.",
    TracesRequest,
    Traces,
    Scope.MEMORY_READ,
    "memory.traces.explaining:list_traces",
    Runs.SCAN,
)
MEMORY_FEEDBACK = Operation(
    "memory_feedback",
    "Say whether a recall helped.",
    FeedbackRequest,
    Noted,
    Scope.MEMORY_WRITE,
    "memory.traces.feedback:give",
)
MEMORY_CASES = Operation(
    "memory_cases",
    "Export your corrections as regression cases.",
    TracesRequest,
    Cases,
    Scope.MEMORY_READ,
    "memory.traces.cases:export",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (
    MEMORY_TRACE,
    MEMORY_TRACES,
    MEMORY_FEEDBACK,
    MEMORY_CASES,
)
