"""The operations for workers, and for whoever tends their queue."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.workers.models import Affected, BulkCancelRequest, BulkRequest, Claimed, ClaimRequest

CLAIM = Operation(
    "claim",
    "Take the oldest open handoff for your agent, or wait for one.",
    ClaimRequest,
    Claimed,
    Scope.HANDOFF_WRITE,
    "workers.claiming:claim",
    Runs.READ_FIRST,
)
BULK_CANCEL = Operation(
    "bulk_cancel",
    "Cancel every handoff that matches a filter.",
    BulkCancelRequest,
    Affected,
    Scope.HANDOFF_WRITE,
    "workers.bulk:bulk_cancel",
)
BULK_RETRY = Operation(
    "bulk_retry",
    "Retry every handoff that matches a filter.",
    BulkRequest,
    Affected,
    Scope.HANDOFF_WRITE,
    "workers.bulk:bulk_retry",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (CLAIM, BULK_CANCEL, BULK_RETRY)
