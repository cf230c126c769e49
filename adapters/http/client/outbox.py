from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.outbox import operations as ops
from handoff.gateway.outbox.models import NewWebhook, Subscriptions, Webhook


class OutboxCalls(Transport):
    def webhook_add(self, url: str, **fields: Any) -> NewWebhook:
        return self.call(ops.WEBHOOK_ADD, {"url": url, **fields})

    def webhook_list(self, **fields: Any) -> Subscriptions:
        return self.call(ops.WEBHOOK_LIST, fields)

    def webhook_remove(self, webhook_id: str, **fields: Any) -> Webhook:
        return self.call(ops.WEBHOOK_REMOVE, {"webhook_id": webhook_id, **fields})

    def outbox_list(self, **fields: Any) -> Subscriptions:
        return self.call(ops.OUTBOX_LIST, fields)

    def outbox_retry(self, subscription_id: str | None = None, **fields: Any) -> Subscriptions:
        return self.call(ops.OUTBOX_RETRY, {"subscription_id": subscription_id, **fields})
