from handoff.adapters.http.route import Route
from handoff.gateway.sharing import operations as ops

ROUTES = (
    Route("POST", "/memory/handoffs/{handoff_id}/share", ops.SHARE),
    Route("POST", "/memory/handoffs/{handoff_id}/revoke", ops.REVOKE),
    Route("GET", "/links", ops.LINK_LIST),
)
