"""The operations on the agent directory."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.agents import models
from handoff.gateway.operation import Operation, Runs

AGENT_ADD = Operation(
    "agent_add",
    "Add an agent to a project's directory, or change it.",
    models.AgentRequest,
    models.AgentEntry,
    Scope.HANDOFF_WRITE,
    "agents.directory:add",
)
AGENT_GET = Operation(
    "agent_get",
    "Show one agent.",
    models.AboutAgent,
    models.AgentEntry,
    Scope.HANDOFF_READ,
    "agents.directory:get",
    Runs.READ,
)
AGENT_LIST = Operation(
    "agent_list",
    "Find agents to hand work to, by name or skill.",
    models.AgentSearch,
    models.AgentPage,
    Scope.HANDOFF_READ,
    "agents.directory:search",
    Runs.SCAN,
)
AGENT_REMOVE = Operation(
    "agent_remove",
    "Take an agent out of the directory.",
    models.AboutAgent,
    models.AgentRemoved,
    Scope.HANDOFF_WRITE,
    "agents.directory:remove",
)

PUBLIC: tuple[Operation[Any, Any], ...] = ()
