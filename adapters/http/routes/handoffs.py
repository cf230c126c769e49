from handoff.adapters.http.route import Route
from handoff.gateway.handoffs import operations as ops

_ALL, _ONE = "/memory/handoffs", "/memory/handoffs/{handoff_id}"

ROUTES = (
    Route("POST", _ALL, ops.CREATE, 201),
    Route("GET", _ALL, ops.LIST),
    Route("POST", f"{_ALL}/search", ops.SEARCH),
    Route("GET", _ONE, ops.GET),
    Route("PATCH", _ONE, ops.UPDATE),
    Route("DELETE", _ONE, ops.DELETE),
    *(Route("POST", f"{_ONE}/{each.name}", each) for each in (ops.RESUME, ops.PEEK, *ops.ACTIONS.values())),
    Route("POST", f"{_ALL}/resume", ops.RESUME),
    Route("POST", f"{_ALL}/peek", ops.PEEK),
)
