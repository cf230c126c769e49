"""Requests and replies of the operations on push configs, webhooks and the outbox."""

from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from handoff.gateway.handoffs.replies import Header, Progress, Reply, Step
from handoff.gateway.model import Label, Model, Time
from handoff.gateway.request import Limit, Patient, Request

Url = Annotated[str, StringConstraints(strip_whitespace=True)]


class Kind(StrEnum):
    PUSH = "push"
    LEGACY_PUSH = "push-0.3"
    WEBHOOK = "webhook"


class Destination(Model):
    """Stored sealed. A webhook's `token` is its signing secret."""

    url: Url
    token: str | None = None
    scheme: str | None = None
    credentials: str | None = None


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


class AboutWebhook(Request):
    webhook_id: Label


class OutboxRequest(Request):
    limit: Limit | None = None
    cursor: Label | None = None


class RetryRequest(Request):
    subscription_id: Label | None = Field(default=None, description="By default, all that are failing or dead.")


class Subscription(Model):
    subscription_id: str
    kind: Kind
    project_id: str
    handoff_id: str | None = None
    origin: str = Field(description="The URL's scheme, host and port. The rest may be a secret.")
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


class NewWebhook(Webhook):
    secret: str = Field(description="Verifies signatures, as in Standard Webhooks. Shown this once.")


class Subscriptions(Reply):
    project_id: str | None = None
    items: list[Subscription]
    next_cursor: str | None = None


class DueRequest(Patient):
    busy: list[str] = Field(default_factory=list, description="What this process is sending already.")


class Due(Reply):
    subscription_ids: list[str]


class TurnRequest(Request):
    """Takes or renews the lease on a subscription, and reports on what was last handed out under it."""

    subscription_id: str
    lease: str
    delivered: int | None = None
    error: str | None = None
    gone: bool = False
    retry_after: float = 0
    renew_only: bool = False


class Announcement(Model):
    type: Literal["handoff.opened", "handoff.assigned", "handoff.question"]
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


class Turn(Reply):
    destination: Destination | None = Field(default=None, description="Absent once the lease has ended.")
    notification: Notification | None = None
