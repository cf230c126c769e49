"""Fetching an Agent Card and the keys that verify it, for deliveries and for `handoff card`."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx

from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.agent_card import reading, verifying
from handoff.agent_card.verifying import Json, Unverified
from handoff.gateway.base.destinations import check_url
from handoff.gateway.base.errors import InvalidInput, Unavailable
from handoff.gateway.base.json_input import parse_json
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings, is_loopback

Fetched = TypeVar("Fetched")

_LONGEST_ENDPOINT = 200
_WELL_KNOWN = ("/.well-known/agent-card.json", "/.well-known/agent.json")  # The second is from before 0.3.


class NotGiven(InvalidInput):
    """The URL gives something else. The message quotes neither that nor the URL's query."""


class NeedsCredential(NotGiven):
    """The URL answers with HTTP 401 or 403."""


async def get_card(http: httpx.AsyncClient, url: str) -> tuple[Any, str]:
    """From a card's URL or an agent's base URL: the card, and where it was found after any redirect."""
    parts = urlsplit(url)
    below = () if parts.path.endswith(".json") else _WELL_KNOWN
    failures = []
    for place in (*(parts._replace(path=parts.path.rstrip("/") + path).geturl() for path in below), url):
        try:
            return await _get_json(http, place, "card")
        except NotGiven as failure:
            failures.append(failure)
    raise failures[0]


async def get_keys(http: httpx.AsyncClient, urls: Sequence[str]) -> list[Json]:
    """Fetch the keys that may verify a card. Any one signature is enough, so a key set that cannot be had matters only
    if none can."""
    keys: list[Json] = []
    failures = []
    for url in urls:
        try:
            keys += verifying.keys_in((await _get_json(http, url, "key set"))[0])
        except (InvalidInput, Unavailable, httpx.HTTPError) as failure:
            failures.append(failure)
    if not keys:
        raise failures[0]
    return keys


def fetch_card(settings: Settings, url: str) -> tuple[Any, str]:
    settings = _allowing(settings, url)
    check_url(url, settings)
    return _fetch("card", settings, lambda http: get_card(http, url))


def fetch_keys(settings: Settings, url: str) -> list[Json]:
    settings = _allowing(settings, url)
    check_url(url, settings, "keys")
    return _fetch("key set", settings, lambda http: get_keys(http, [url]))


def published_keys(settings: Settings, card: Json, found_at: str | None, *, pinned: bool) -> list[Json]:
    """Return the keys that a card's own signatures point to. A forger can name a key set too. So one counts only on the
    card's origin, unless the key itself is pinned."""
    if not reading.parse(card).signatures:
        return []
    urls = [url for url in verifying.key_set_urls(card) if pinned or (found_at and _origin(url) == _origin(found_at))]
    if not urls:
        raise Unverified("The card names no key set on the server that it came from. Give its signer's with `keys`.")
    settings = _allowing(settings, found_at) if found_at else settings
    return _fetch("key set", settings, lambda http: get_keys(http, urls), follow_redirects=pinned)


def is_web_url(url: str) -> bool:
    """Return whether a URL has a host, and http or https as its scheme. It may still be one that is not allowed."""
    scheme, host, _ = _origin(url)
    return scheme in ("http", "https") and bool(host)


async def _get_json(http: httpx.AsyncClient, url: str, what: str) -> tuple[Any, str]:
    try:
        response = await http.get(url, headers={"Accept": "application/json", "A2A-Version": "1.0"})
    except (httpx.InvalidURL, ValueError):
        raise NotGiven(f"The {what}'s URL is malformed.") from None
    if not response.is_success:
        is_guarded = response.status_code in (401, 403)
        kind = Unavailable if response.is_server_error else NeedsCredential if is_guarded else NotGiven
        fix = "It needs a valid credential." if is_guarded else "Check the URL."
        raise kind(f"{_endpoint(url)} answered HTTP {response.status_code} instead of giving a {what}. {fix}")
    try:
        return parse_json(response.content), str(response.url)
    except InvalidInput:
        raise NotGiven(f"The answer of {_endpoint(url)} is not JSON, so it is no {what}. Check the URL.") from None


def _fetch(
    what: str, settings: Settings, get: Callable[[httpx.AsyncClient], Awaitable[Fetched]], follow_redirects: bool = True
) -> Fetched:
    """For a command, which has no event loop and shows its errors to a person."""

    async def connected() -> Fetched:
        async with http_client(settings, follow_redirects=follow_redirects) as http:
            return await get(http)

    try:
        return asyncio.run(connected())
    except OutboundRefused as refusal:
        raise InvalidInput(f"The {what} was not fetched: {refusal}") from None
    except httpx.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise Unavailable(f"The {what} cannot be fetched: {cause}. Check the URL, and that its server runs.") from None


def _allowing(settings: Settings, url: str) -> Settings:
    """A person may look at their own machine and their own gateway. The outbound rules hold for all else."""
    host = _origin(url)[1]
    if is_loopback(host) or host in [_origin(own)[1] for own in (settings.url, settings.public_url) if own]:
        return replace(settings, allowed_outbound=(*settings.allowed_outbound, host))
    return settings


def _endpoint(url: str) -> str:
    """A URL that is safe to repeat. Its query or user name may be a key, and a card may have written it."""
    parsed = httpx.URL(url).copy_with(userinfo=b"", query=None, fragment=None)
    return redact_text(str(parsed))[:_LONGEST_ENDPOINT]


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return "", "", None
