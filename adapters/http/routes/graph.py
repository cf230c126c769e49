from handoff.adapters.http.route import Route
from handoff.gateway.graph import operations as ops

ROUTES = (
    Route("GET", "/memory/handoffs/{handoff_id}/explain", ops.EXPLAIN),
    Route("GET", "/graph/explain", ops.EXPLAIN),
    Route("GET", "/graph/changes", ops.GRAPH_CHANGES),
)
