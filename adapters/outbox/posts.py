"""A notification as HTTP requests: A2A's push bodies, or a webhook signed as in Standard Webhooks."""

import base64
import hmac
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from handoff.adapters.a2a import legacy, rendering
from handoff.gateway.json_input import dump_json
from handoff.gateway.outbox.models import Destination, Notification


class Post(NamedTuple):
    headers: dict[str, str]
    body: bytes


def posts(subscription_id: str, to: Destination, notification: Notification) -> Iterator[Post]:
    """Each has an id that stays the same when it is sent again."""
    # A2A 4.3.3. Receivers of 0.3 and of webhooks know only plain JSON.
    media_type = "application/a2a+json" if notification.step else "application/json"
    for position, content in enumerate(_contents(notification)):
        post_id, body = f"msg_{subscription_id}_{notification.cursor}_{position}", dump_json(content).encode()
        headers = {"Content-Type": media_type, "webhook-id": post_id, **notification.trace_context}
        if notification.announcement:
            headers |= _signed(to.token or "", post_id, body)
        else:
            headers |= _authenticated(to)
        yield Post(headers, body)


def _contents(notification: Notification) -> Iterator[dict[str, Any]]:
    if notification.step:
        yield from rendering.events(notification.handoff, notification.step, as_agent=notification.as_agent)
    if notification.progress:
        yield legacy.downgrade("GetTask", rendering.task(notification.progress, as_agent=notification.as_agent))
    if notification.announcement:
        news = notification.announcement.model_dump(mode="json", exclude_none=True)
        handoff = notification.handoff.model_dump(mode="json", exclude_none=True)
        yield {"type": news.pop("type"), "timestamp": news.pop("at"), "data": handoff | news}


def _authenticated(to: Destination) -> dict[str, str]:
    headers = {"X-A2A-Notification-Token": to.token} if to.token else {}
    if to.credentials:
        headers["Authorization"] = f"{to.scheme or 'Bearer'} {to.credentials}"
    return headers


def _signed(secret: str, post_id: str, body: bytes) -> dict[str, str]:
    now, key = int(time.time()), base64.b64decode(secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{post_id}.{now}.".encode() + body, "sha256")
    return {"webhook-timestamp": str(now), "webhook-signature": f"v1,{base64.b64encode(signature).decode()}"}
