"""Sends each subscription's notifications in order, and different subscriptions' side by side."""

import asyncio
import logging
import secrets
from contextlib import suppress
from typing import Any

import httpx

from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.adapters.outbox.posts import Post, posts
from handoff.gateway.access.caller import owner
from handoff.gateway.dispatcher import Gateway, masked
from handoff.gateway.errors import HandoffError
from handoff.gateway.outbox.models import Turn
from handoff.gateway.outbox.operations import OUTBOX_DUE, OUTBOX_TIDY, OUTBOX_TURN

_SERVER = owner("outbox")
_LOOK_AGAIN_SECONDS = 30  # A replica that died leaves no event to say so.
_TIDY_SECONDS = 60
_GATHER_SECONDS = 0.01  # A burst of changes costs one look at the store.


async def run(gateway: Gateway) -> None:
    logging.getLogger("httpx").setLevel(logging.WARNING)  # It would log each URL, which may be a secret.
    async with http_client(gateway.settings, follow_redirects=False) as http, asyncio.TaskGroup() as tasks:
        tasks.create_task(_tidy(gateway))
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


async def _tidy(gateway: Gateway) -> None:
    while True:
        await gateway.call(OUTBOX_TIDY, _SERVER, {})
        await asyncio.sleep(_TIDY_SECONDS)


async def _send_backlog(gateway: Gateway, http: httpx.AsyncClient, subscription_id: str) -> None:
    lease = {"subscription_id": subscription_id, "lease": secrets.token_hex(8)}

    async def report(**outcome: Any) -> Turn:
        return await gateway.call(OUTBOX_TURN, _SERVER, lease | outcome)

    try:
        turn = await report()
        while turn.destination and turn.notification:
            for position, post in enumerate(posts(subscription_id, turn.destination, turn.notification)):
                if position and not (await report(renew_only=True)).destination:
                    return
                if failure := await _post(http, turn.destination.url, post):
                    await report(**failure)
                    return
            turn = await report(delivered=turn.notification.cursor)
    except Exception as error:  # One subscription's fault must not stop the others.
        try:
            await report(error=(error if isinstance(error, HandoffError) else masked(error)).message)
        except HandoffError:
            await asyncio.sleep(gateway.settings.retry_delay)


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
