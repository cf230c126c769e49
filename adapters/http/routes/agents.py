from handoff.adapters.http.route import Route
from handoff.gateway.agents import operations as ops

# Not under /agents, where each agent has its own A2A endpoint.
ROUTES = (
    Route("POST", "/directory/agents", ops.AGENT_ADD),
    Route("GET", "/directory/agents", ops.AGENT_LIST),
    Route("GET", "/directory/agents/{name}", ops.AGENT_GET),
    Route("DELETE", "/directory/agents/{name}", ops.AGENT_REMOVE),
)
