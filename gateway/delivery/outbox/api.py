"""The operations on push configs, webhooks and the outbox, with their requests and replies."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.models import Label, Limit, Model, Reply, Request, Time, WaitRequest
from handoff.gateway.base.operation import InternalOperation, Operation, Runs, Traced
from handoff.gateway.handoffs.api import Header, Progress, Step

Url = Annotated[str, StringConstraints(strip_whitespace=True)]


class SubscriptionKind(StrEnum):
    PUSH = "push"
    LEGACY_PUSH = "push-0.3"
    WEBHOOK = "webhook"


class WebhookFormat(StrEnum):
    STANDARD = "standard"
    SLACK = "slack"
    TEAMS = "teams"


class Destination(Model):
    """Where notifications go, stored sealed. A webhook's `token` is its signing secret."""

    url: Url
    token: str | None = None
    scheme: str | None = None
    credentials: str | None = None
    format: WebhookFormat = WebhookFormat.STANDARD
    name: str | None = None


class AboutPush(Request):
    handoff_id: Label
    config_id: Label | None = None


class PushRequest(AboutPush):
    credentials: ClassVar[tuple[str, ...]] = ("destination",)

    destination: Destination
    legacy: bool = False
    after: int | None = Field(default=None, description="The cursor to start from. By default, now.")


class PushConfig(Reply):
    config_id: str
    handoff_id: str
    destination: Destination


class PushConfigs(Reply):
    items: list[PushConfig]


class WebhookRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("url",)

    url: Url = Field(description="Where to post announcements. It is stored encrypted; only its origin is shown.")
    format: WebhookFormat = Field(
        default=WebhookFormat.STANDARD, description="Signed JSON for a program, or a message for Slack or Teams."
    )
    name: Label | None = Field(default=None, description="What it is for, to tell it from others on the same host.")


class AboutWebhook(Request, Confirmable):
    webhook_id: Label
    """The webhook's id."""


class OutboxRequest(Request):
    limit: Limit | None = None
    cursor: Label | None = None
    """The `next_cursor` of the page before."""


class RetryRequest(Request):
    subscription_id: Label | None = Field(default=None, description="By default, all that are failing or dead.")


class Subscription(Model):
    subscription_id: str
    kind: SubscriptionKind
    project_id: str
    handoff_id: str | None = None
    origin: str = Field(description="The URL's scheme, host and port. The rest may be a secret.")
    format: WebhookFormat | None = Field(default=None, description="A webhook's.")
    name: str | None = Field(default=None, description="A webhook's, if it was given one.")
    created_by: str
    created_at: Time
    state: Literal["idle", "sending", "retrying", "dead"]
    backlog: int = Field(description="Events that it has still to go through.")
    attempts: int = Field(description="Failures since the last success.")
    next_attempt_at: Time | None = None
    last_error: str | None = None


class Webhook(Reply):
    webhook_id: str
    project_id: str
    origin: str
    format: WebhookFormat = WebhookFormat.STANDARD


class NewWebhook(Webhook):
    secret: str = Field(description="Verifies signatures, as in Standard Webhooks. Shown this once.")


class Subscriptions(Reply):
    project_id: str | None = None
    items: list[Subscription]
    next_cursor: str | None = None


class DueRequest(WaitRequest):
    busy: list[str] = Field(default_factory=list, description="What this process is sending already.")


class DueSubscriptions(Reply):
    subscription_ids: list[str]


class OutboxLeaseRequest(Request):
    """Takes or renews the lease on a subscription, and reports on what was last handed out under it."""

    subscription_id: str
    lease: str
    delivered: int | None = None
    error: str | None = None
    gone: bool = False
    retry_after: float = 0
    renew_only: bool = False


class Announcement(Model):
    type: Literal["handoff.opened", "handoff.assigned", "handoff.question", "handoff.approval"]
    at: Time
    question: str | None = None


class Notification(Model):
    """One event, as its subscriber may see it."""

    cursor: int
    handoff: Header
    as_agent: bool = Field(default=False, description="The task was sent to a remote agent's own endpoint.")
    step: Step | None = None
    progress: Progress | None = None
    announcement: Announcement | None = None
    trace_context: dict[str, str] = Field(default_factory=dict)


class OutboxLease(Reply):
    destination: Destination | None = Field(default=None, description="Absent once the lease has ended.")
    notification: Notification | None = None


WEBHOOK_ADD = Operation(
    "webhook_add", "Announce a project's assignments and questions to a URL.", WebhookRequest, NewWebhook, Scope.ADMIN
)
WEBHOOK_LIST = Operation("webhook_list", "List webhooks.", OutboxRequest, Subscriptions, Scope.HANDOFF_READ, Runs.SCAN)
WEBHOOK_REMOVE = Operation(
    "webhook_remove", "Remove a webhook, with whatever it has still to send.", AboutWebhook, Webhook, Scope.ADMIN
)
OUTBOX_LIST = Operation(
    "outbox_list",
    "List notifications that are waiting or dead, with the last error.",
    OutboxRequest,
    Subscriptions,
    Scope.HANDOFF_READ,
    Runs.SCAN,
)
OUTBOX_RETRY = Operation(
    "outbox_retry", "Send failing or dead notifications again, now.", RetryRequest, Subscriptions, Scope.HANDOFF_WRITE
)


# A2A has its own shape for these. A config holds secrets, so even reading one takes the right to write.
PUSH_SET = InternalOperation(
    "push_set",
    "Push a chain's steps to a URL.",
    PushRequest,
    PushConfig,
    Scope.HANDOFF_WRITE,
    traced=Traced.WITH_HANDOFF,
)
PUSH_LIST = InternalOperation(
    "push_list",
    "Your push configs for a handoff.",
    AboutPush,
    PushConfigs,
    Scope.HANDOFF_WRITE,
    Runs.READ,
    traced=Traced.WITH_CALLER,
)
PUSH_DELETE = InternalOperation(
    "push_delete", "Stop pushing.", AboutPush, Reply, Scope.HANDOFF_WRITE, traced=Traced.WITH_HANDOFF
)

# The server's own, which no door offers.
OUTBOX_DUE = InternalOperation(
    "outbox_due", "Wait for something to send.", DueRequest, DueSubscriptions, Scope.ADMIN, Runs.SCAN
)
OUTBOX_TURN = InternalOperation(
    "outbox_turn", "Report on one notification and get the next.", OutboxLeaseRequest, OutboxLease, Scope.ADMIN
)
OUTBOX_TIDY = InternalOperation(
    "outbox_tidy", "Erase push configs that have had their day.", Request, Reply, Scope.ADMIN, Runs.READ_FIRST
)
