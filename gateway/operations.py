"""Every public operation. The routes, tools, skills, commands and client all derive from this list."""

from collections.abc import Mapping
from typing import Any

from handoff.gateway.access import operations as access
from handoff.gateway.agents import operations as agents
from handoff.gateway.audit import operations as audit
from handoff.gateway.graph import operations as graph
from handoff.gateway.handoffs import operations as handoffs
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
