from handoff.adapters.http.route import Route
from handoff.gateway.outbox import operations as ops

ROUTES = (
    Route("POST", "/webhooks", ops.WEBHOOK_ADD, 201),
    Route("GET", "/webhooks", ops.WEBHOOK_LIST),
    Route("DELETE", "/webhooks/{webhook_id}", ops.WEBHOOK_REMOVE),
    Route("GET", "/outbox", ops.OUTBOX_LIST),
    Route("POST", "/outbox/retry", ops.OUTBOX_RETRY),
)
