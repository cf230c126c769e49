"""The operations on the graph."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.graph.models import ExplainRequest, Explanation, GraphChanges, GraphChangesRequest
from handoff.gateway.operation import Operation, Runs

EXPLAIN = Operation(
    "explain",
    "For a handoff, a file or a project: who last worked on it, blockers, changed files, tests and next steps.",
    ExplainRequest,
    Explanation,
    Scope.HANDOFF_READ,
    "graph.explaining:explain",
    Runs.SCAN,
)
GRAPH_CHANGES = Operation(
    "graph_changes",
    "The nodes and edges of a project's handoffs that changed after a cursor.",
    GraphChangesRequest,
    GraphChanges,
    Scope.HANDOFF_READ,
    "graph.changes:graph_changes",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (EXPLAIN, GRAPH_CHANGES)
