"""The operations on a handoff's lineage."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.lineage.models import Diff, DiffRequest, Trace, TraceRequest
from handoff.gateway.operation import Operation, Runs

TRACE = Operation(
    "trace",
    "Show who passed a handoff's work to whom, and when.",
    TraceRequest,
    Trace,
    Scope.HANDOFF_READ,
    "lineage.tracing:trace",
    Runs.SCAN,
)
DIFF = Operation(
    "diff",
    "Show what changed between two versions or two handoffs.",
    DiffRequest,
    Diff,
    Scope.HANDOFF_READ,
    "lineage.comparing:diff",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (TRACE, DIFF)
