"""The operations on the audit trail."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.audit import models
from handoff.gateway.operation import Operation, Runs

AUDIT = Operation(
    "audit",
    "List who did what, oldest first.",
    models.AuditRequest,
    models.AuditPage,
    Scope.HANDOFF_READ,
    "audit.listing:list_events",
    Runs.READ,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (AUDIT,)
