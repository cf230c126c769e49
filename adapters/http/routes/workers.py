from handoff.adapters.http.route import Route
from handoff.gateway.workers import operations as ops

ROUTES = (
    Route("POST", "/memory/handoffs/claim", ops.CLAIM),
    Route("POST", "/memory/handoffs/cancel", ops.BULK_CANCEL),
    Route("POST", "/memory/handoffs/retry", ops.BULK_RETRY),
)
