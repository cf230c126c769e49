"""Drawing candidates from runs, by rules or with a language model."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.records import Content, Memory
from handoff.gateway.model import Label
from handoff.gateway.operation import Operation
from handoff.gateway.request import Request


class ReflectRequest(Request):
    handoff_id: Label | None = Field(default=None, description="A finished handoff to learn from.")
    session_id: Label | None = Field(default=None, description="Or one of your captured sessions.")
    summary: str | None = Field(default=None, max_length=50_000, description="Or an account of the run.")
    lessons: list[Content] = Field(default_factory=list, max_length=20, description="What you learned yourself.")


class Reflected(Reply):
    items: list[Memory] = Field(description="Candidates, which wait for a person's review.")


class Consolidated(Reply):
    found_work: bool


MEMORY_REFLECT = Operation(
    "memory_reflect",
    "Propose lessons from a finished run or handoff.",
    ReflectRequest,
    Reflected,
    Scope.MEMORY_WRITE,
    "memory.reasoning.reflecting:reflect",
)
CONSOLIDATE = Operation(
    "memory_consolidate",
    "Turn one captured session into candidates.",
    Request,
    Consolidated,
    Scope.ADMIN,
    "memory.reasoning.consolidating:finish",
)

# The function that the dispatcher calls with `Steps`, in place of each operation's handler.
AROUND: Mapping[str, str] = {
    "memory_recall": "assisting:recall",
    "continuity_bootstrap": "assisting:recall",
    MEMORY_REFLECT.name: "reflecting:around",
    CONSOLIDATE.name: "consolidating:around",
}
WITH_A_MODEL: Mapping[str, str] = {
    "memory_remember": "assisting:remember",
    "memory_trace": "assisting:trace",
    **AROUND,
}

PUBLIC: tuple[Operation[Any, Any], ...] = (MEMORY_REFLECT,)
