from handoff.adapters.http.route import Route
from handoff.gateway.lineage import operations as ops

ROUTES = (
    Route("GET", "/memory/handoffs/{handoff_id}/trace", ops.TRACE),
    Route("GET", "/memory/handoffs/{handoff_id}/diff", ops.DIFF),
)
