"""The operations on memory."""

from typing import Any

from handoff.gateway.memory.conflicts import operations as conflicts
from handoff.gateway.memory.keeping import operations as keeping
from handoff.gateway.memory.reasoning import operations as reasoning
from handoff.gateway.memory.recall import operations as recall
from handoff.gateway.memory.traces import operations as traces
from handoff.gateway.operation import Operation

PUBLIC: tuple[Operation[Any, Any], ...] = (
    *keeping.PUBLIC,
    *conflicts.PUBLIC,
    *recall.PUBLIC,
    *traces.PUBLIC,
    *reasoning.PUBLIC,
)
