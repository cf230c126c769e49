"""Asking a provider for a JSON document, and remembering the answer.

Providers are the operator's own choice, so the rules for addresses that users supply do not apply.
"""

import asyncio
import logging
import ssl
import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import Any, Generic, TypeVar

import httpx

from handoff.gateway.errors import Unavailable
from handoff.gateway.providers import Provider
from handoff.gateway.settings import is_secure

logger = logging.getLogger(__name__)

Value = TypeVar("Value")

RETRY_SECONDS = 2

_TIMEOUT_SECONDS = 5


def unavailable(provider: Provider, cause: str) -> Unavailable:
    message = f"The identity provider {provider.name} {cause}"
    logger.warning("%s", message)
    return Unavailable(f"{message}. Try again; if it lasts, tell the gateway's operator.", retry_after=RETRY_SECONDS)


async def ask(provider: Provider, url: Any, what: str, **post: Any) -> dict[str, Any]:
    if not isinstance(url, str) or not is_secure(url):
        raise unavailable(provider, f"gives no https address for {what}")
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS), httpx.AsyncClient(verify=_trust()) as client:
            response = await client.request("POST" if post else "GET", url, **post)
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise unavailable(provider, f"cannot be reached for {what} ({type(error).__name__})") from None
    try:
        document = response.json()
    except ValueError:
        document = None
    if response.status_code != 200 or not isinstance(document, dict):
        raise unavailable(provider, f"did not give {what} (HTTP {response.status_code})")
    return document


class Remembered(Generic[Value]):
    """One fetch serves all who wait. A failure is remembered too, briefly, so that requests do not queue up."""

    def __init__(self, fetch: Callable[[], Awaitable[Value]], seconds: float) -> None:
        self._fetch, self._seconds = fetch, seconds
        self._lock = asyncio.Lock()
        self._value: Value
        self._good_until = self._failed_until = 0.0
        self._failure = ""

    async def get(self) -> Value:
        if time.monotonic() >= self._good_until:
            async with self._lock:
                if time.monotonic() < self._failed_until:
                    raise Unavailable(self._failure, retry_after=RETRY_SECONDS)
                if time.monotonic() >= self._good_until:
                    await self._refresh()
        return self._value

    async def _refresh(self) -> None:
        try:
            self._value = await self._fetch()
        except Unavailable as failure:
            self._failure, self._failed_until = failure.message, time.monotonic() + RETRY_SECONDS
            raise
        self._good_until = time.monotonic() + self._seconds


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
