"""The operations on the agent directory."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.agents import models, statistics_models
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
AGENT_CARD = Operation(
    "agent_card",
    "Describe an agent for its Agent Card.",
    models.CardRequest,
    models.AgentDetails,
    Scope.HANDOFF_READ,
    "agents.cards:show",
    Runs.READ,
)
AGENT_STATISTICS = Operation(
    "agent_statistics",
    "Count who hands to whom, how soon work is accepted, and how it ends.",
    statistics_models.StatisticsRequest,
    statistics_models.Statistics,
    Scope.HANDOFF_READ,
    "agents.statistics:summarize",
    Runs.SCAN,
)

PUBLIC: tuple[Operation[Any, Any], ...] = (AGENT_ADD, AGENT_GET, AGENT_LIST, AGENT_REMOVE)
