"""Sends each subscription's push notifications or webhooks in order, and different subscriptions' side by side."""

import asyncio
import base64
import hmac
import logging
import secrets
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import httpx

from handoff.adapters.a2a import legacy, rendering
from handoff.adapters.outbound import chat
from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.delivery.outbox.api import (
    OUTBOX_DUE,
    OUTBOX_TIDY,
    OUTBOX_TURN,
    Destination,
    Notification,
    OutboxLease,
    WebhookFormat,
)
from handoff.gateway.engine.faults import log_internal_error
from handoff.gateway.engine.jobs import BackgroundJob

_SERVER = owner("outbox")
_LOOK_AGAIN_SECONDS = 30  # A replica that died leaves no event to say so.
_GATHER_SECONDS = 0.01  # A burst of changes costs one look at the store.


async def _send_all(gateway: Gateway) -> None:
    logging.getLogger("httpx").setLevel(logging.WARNING)  # It would log each URL, which may be a secret.
    async with http_client(gateway.settings, follow_redirects=False) as http, asyncio.TaskGroup() as tasks:
        sending: dict[str, asyncio.Task[None]] = {}
        while True:
            sending = {subscription_id: task for subscription_id, task in sending.items() if not task.done()}
            asking = {"busy": list(sending), "wait": _LOOK_AGAIN_SECONDS}
            due = tasks.create_task(gateway.call(OUTBOX_DUE, _SERVER, asking))
            # A send that ends frees a place or sets a time to retry, so the question is then asked afresh.
            await asyncio.wait([due, *sending.values()], return_when=asyncio.FIRST_COMPLETED)
            if not due.cancel():
                for subscription_id in due.result().subscription_ids:
                    sending[subscription_id] = tasks.create_task(_send_backlog(gateway, http, subscription_id))
            await asyncio.sleep(_GATHER_SECONDS)


SENDING = BackgroundJob(_send_all)
TIDYING = BackgroundJob(lambda gateway: gateway.call(OUTBOX_TIDY, _SERVER, {}), every=60)


async def _send_backlog(gateway: Gateway, http: httpx.AsyncClient, subscription_id: str) -> None:
    lease = {"subscription_id": subscription_id, "lease": secrets.token_hex(8)}

    async def report(**outcome: Any) -> OutboxLease:
        return await gateway.call(OUTBOX_TURN, _SERVER, lease | outcome)

    try:
        turn = await report()
        while turn.destination and turn.notification:
            due = posts(subscription_id, turn.destination, turn.notification, gateway.settings.public_url)
            for position, post in enumerate(due):
                if position and not (await report(renew_only=True)).destination:
                    return
                if failure := await _post(http, turn.destination.url, post):
                    await report(**failure)
                    return
            turn = await report(delivered=turn.notification.cursor)
    except Exception as error:  # One subscription's fault must not stop the others.
        try:
            await report(error=(error if isinstance(error, HandoffError) else log_internal_error(error)).message)
        except HandoffError:
            await asyncio.sleep(gateway.settings.retry_delay)


class Post(NamedTuple):
    headers: dict[str, str]
    body: bytes


async def _post(http: httpx.AsyncClient, url: str, post: Post) -> dict[str, Any] | None:
    """What went wrong, in words that quote neither the URL nor the receiver."""
    try:
        async with http.stream("POST", url, content=post.body, headers=post.headers) as response:
            if response.headers.get("content-length", "").isdecimal():
                with suppress(httpx.HTTPError):  # Only so that the connection can be used again.
                    await response.aread()
    except OutboundRefused as refusal:
        return {"error": str(refusal)}
    except httpx.TimeoutException:
        return {"error": "The receiver did not answer in time (outbound_timeout)."}
    except httpx.ConnectError as error:
        return {"error": f"Could not connect: {error}"[:300]}
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return {"error": f"The request failed ({type(error).__name__})."}
    if response.is_success:
        return None
    wait = response.headers.get("retry-after", "")
    advice = " Redirects are not followed: give the final URL." if response.is_redirect else ""
    return {
        "error": f"The receiver answered {response.status_code}.{advice}",
        "gone": response.status_code == httpx.codes.GONE,
        "retry_after": int(wait) if wait.isdecimal() and len(wait) < 10 else 0,
    }


def posts(subscription_id: str, to: Destination, notification: Notification, public_url: str | None) -> Iterator[Post]:
    """Yield a notification's requests. Each has an id that stays the same when it is sent again."""
    # A2A 4.3.3. Receivers of 0.3 and of webhooks know only plain JSON.
    media_type = "application/a2a+json" if notification.step else "application/json"
    for position, content in enumerate(_contents(notification, to.format, public_url)):
        post_id, body = f"msg_{subscription_id}_{notification.cursor}_{position}", dump_json(content).encode()
        headers = {"Content-Type": media_type, "webhook-id": post_id, **notification.trace_context}
        if notification.announcement:
            headers |= _signed(to.token or "", post_id, body)
        else:
            headers |= _authenticated(to)
        yield Post(headers, body)


def _contents(notification: Notification, form: WebhookFormat, public_url: str | None) -> Iterator[dict[str, Any]]:
    if notification.step:
        yield from rendering.events(notification.handoff, notification.step, as_agent=notification.as_agent)
    if notification.progress:
        yield legacy.downgrade("GetTask", rendering.task(notification.progress, as_agent=notification.as_agent))
    if notification.announcement and form != WebhookFormat.STANDARD:
        yield chat.message(form, notification.handoff, notification.announcement, public_url)
    elif notification.announcement:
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
