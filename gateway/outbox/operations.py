"""The operations on push configs, webhooks and the outbox."""

from typing import Any

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.outbox import models
from handoff.gateway.request import Request

WEBHOOK_ADD = Operation(
    "webhook_add",
    "Announce a project's assignments and questions to a URL.",
    models.WebhookRequest,
    models.NewWebhook,
    Scope.ADMIN,
    "outbox.managing:add_webhook",
)
WEBHOOK_LIST = Operation(
    "webhook_list",
    "List webhooks.",
    models.OutboxRequest,
    models.Subscriptions,
    Scope.HANDOFF_READ,
    "outbox.managing:list_webhooks",
    Runs.SCAN,
)
WEBHOOK_REMOVE = Operation(
    "webhook_remove",
    "Remove a webhook, with whatever it has still to send.",
    models.AboutWebhook,
    models.Webhook,
    Scope.ADMIN,
    "outbox.managing:remove_webhook",
)
OUTBOX_LIST = Operation(
    "outbox_list",
    "List notifications that are waiting or dead, with the last error.",
    models.OutboxRequest,
    models.Subscriptions,
    Scope.HANDOFF_READ,
    "outbox.managing:list_outbox",
    Runs.SCAN,
)
OUTBOX_RETRY = Operation(
    "outbox_retry",
    "Send failing or dead notifications again, now.",
    models.RetryRequest,
    models.Subscriptions,
    Scope.HANDOFF_WRITE,
    "outbox.managing:retry",
)

PUBLIC: tuple[Operation[Any, Any], ...] = (WEBHOOK_ADD, WEBHOOK_LIST, WEBHOOK_REMOVE, OUTBOX_LIST, OUTBOX_RETRY)

# A2A has its own shape for these. A config holds secrets, so even reading one takes the right to write.
PUSH_SET = Operation(
    "push_set",
    "Push a chain's steps to a URL.",
    models.PushRequest,
    models.PushConfig,
    Scope.HANDOFF_WRITE,
    "outbox.configs:set_config",
)
PUSH_LIST = Operation(
    "push_list",
    "Your push configs for a handoff.",
    models.AboutPush,
    models.PushConfigs,
    Scope.HANDOFF_WRITE,
    "outbox.configs:list_configs",
    Runs.READ,
)
PUSH_DELETE = Operation(
    "push_delete", "Stop pushing.", models.AboutPush, Reply, Scope.HANDOFF_WRITE, "outbox.configs:delete_config"
)

# The server's own, which no door offers.
OUTBOX_DUE = Operation(
    "outbox_due",
    "Wait for something to send.",
    models.DueRequest,
    models.Due,
    Scope.ADMIN,
    "outbox.sending:due",
    Runs.SCAN,
)
OUTBOX_TURN = Operation(
    "outbox_turn",
    "Report on one notification and get the next.",
    models.TurnRequest,
    models.Turn,
    Scope.ADMIN,
    "outbox.sending:turn",
)
OUTBOX_TIDY = Operation(
    "outbox_tidy",
    "Erase push configs that have had their day.",
    Request,
    Reply,
    Scope.ADMIN,
    "outbox.sending:tidy",
    Runs.READ_FIRST,
)
