"""Every public operation. The routes, tools, skills, commands and client all derive from this list."""

from collections.abc import Mapping
from typing import Any

from handoff.gateway.access import operations as access
from handoff.gateway.agents import operations as agents
from handoff.gateway.audit import operations as audit
from handoff.gateway.errors import InvalidInput
from handoff.gateway.graph import operations as graph
from handoff.gateway.handoffs import operations as handoffs
from handoff.gateway.handoffs.operations import ACTIONS, PEEK, RESUME, UPDATE
from handoff.gateway.lineage import operations as lineage
from handoff.gateway.memory import operations as memory
from handoff.gateway.observations import operations as observations
from handoff.gateway.operation import Operation
from handoff.gateway.outbox import operations as outbox
from handoff.gateway.sessions import operations as sessions
from handoff.gateway.sharing import operations as sharing
from handoff.gateway.signin import operations as signin
from handoff.gateway.workers import operations as workers

FAMILIES = (
    handoffs,
    agents,
    outbox,
    workers,
    signin,
    sharing,
    audit,
    observations,
    sessions,
    lineage,
    graph,
    memory,
    access,
)
OPERATIONS: Mapping[str, Operation[Any, Any]] = {
    operation.name: operation for family in FAMILIES for operation in family.PUBLIC
}


def intended(
    operation: Operation[Any, Any], arguments: Mapping[str, Any]
) -> tuple[Operation[Any, Any], Mapping[str, Any]]:
    """`update` with an `action` and `resume` with `peek` are other operations, with their own rights."""
    if operation is RESUME and str(arguments.get("peek")).lower() in ("true", "1", "1.0", "yes", "y", "t", "on"):
        return PEEK, arguments
    if operation is not UPDATE or "action" not in arguments:
        return operation, arguments
    action = str(arguments["action"] or "update").strip().lower()
    if action not in (*ACTIONS, "update"):
        raise InvalidInput(f"action must be one of {', '.join(ACTIONS)}, or left out.", field="action")
    return OPERATIONS[action], {name: value for name, value in arguments.items() if name != "action"}
