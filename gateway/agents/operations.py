"""The operations on the agent directory."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.agents import courier_models, models, statistics_models
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.operation import Asked, Operation, Replied, Runs
from handoff.gateway.request import Patient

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


def _couriers(
    handler: str, summary: str, request: type[Asked], reply: type[Replied], runs: Runs = Runs.WRITE
) -> Operation[Asked, Replied]:
    name = f"delivery_{handler.partition(':')[2]}"
    return Operation(name, summary, request, reply, Scope.HANDOFF_WRITE, f"agents.{handler}", runs)


NEXT_ROUND = _couriers("rounds:next_round", "Take what is due.", Patient, courier_models.Round, Runs.READ_FIRST)
NOTE_CARD = _couriers("remotes:note_card", "Keep what a card says.", models.CardReport, Reply)
LOOK = _couriers("deliveries:look", "What to do next.", courier_models.Look, courier_models.Errand, Runs.READ_FIRST)
RECORD = _couriers("deliveries:record", "Mirror the agent's news.", courier_models.News, courier_models.Errand)
RENEW = _couriers("deliveries:renew", "Extend the turn and the lease.", courier_models.InTurn, Reply)
SET_BACK = _couriers("deliveries:set_back", "Try again later, or give up.", courier_models.Setback, Reply)
END_TURN = _couriers("deliveries:end_turn", "Leave it to another process.", courier_models.InTurn, Reply)
SETTLE = _couriers("deliveries:settle", "Forget a delivery that is over.", courier_models.InTurn, Reply)
