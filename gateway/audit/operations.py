"""The operations on the audit trail."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.audit import models
from handoff.gateway.operation import Operation, Runs

AUDIT = Operation(
    "audit",
    "List who did what, with refusals and overrides.",
    models.AuditRequest,
    models.AuditPage,
    Scope.HANDOFF_READ,
    "audit.listing:list_events",
    Runs.SCAN,
)
AUDIT_VERIFY = Operation(
    "audit_verify",
    "Check the audit trail's hash chain, and name the first event that was changed or is missing.",
    models.VerifyRequest,
    models.Verdict,
    Scope.HANDOFF_READ,
    "audit.verifying:verify",
    Runs.SCAN,
)
ERASE_OLD = Operation(
    "retention_erase",
    "Erase a batch of the handoffs that ended before the cut-off.",
    models.SweepRequest,
    models.Swept,
    Scope.ADMIN,
    "audit.retention:erase_handoffs",
    Runs.SCAN,
)
PRUNE_OLD = Operation(
    "retention_prune",
    "Prune a batch of the events from before the cut-off.",
    models.SweepRequest,
    models.Swept,
    Scope.ADMIN,
    "audit.retention:prune_events",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (AUDIT, AUDIT_VERIFY)
