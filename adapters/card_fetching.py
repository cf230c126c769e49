"""Fetching an Agent Card and the keys to verify it, for the person who names them."""

import asyncio
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx

from handoff.adapters.outbound import OutboundRefused, http_client
from handoff.agent_card import verifying
from handoff.agent_card.verifying import Json, Unverified
from handoff.gateway.destinations import check_url
from handoff.gateway.errors import InvalidInput, Unavailable
from handoff.gateway.json_input import parse_json
from handoff.gateway.settings import Settings, is_loopback

_WELL_KNOWN = ("/.well-known/agent-card.json", "/.well-known/agent.json")  # The second is from before 0.3.


class _NotThere(InvalidInput):
    pass


def allowing(settings: Settings, url: str) -> Settings:
    """A person may look at their own machine and their own gateway. The outbound rules hold for all else."""
    host = _origin(url)[1]
    if is_loopback(host) or host in [_origin(own)[1] for own in (settings.url, settings.public_url) if own]:
        return replace(settings, allowed_outbound=(*settings.allowed_outbound, host))
    return settings


def fetch_card(settings: Settings, url: str) -> tuple[Any, str]:
    """From a card's URL or an agent's base URL: the card, and where it was found after any redirect."""
    check_url(url, settings)
    parts = urlsplit(url)
    if not parts.path.endswith(".json"):
        for path in _WELL_KNOWN:
            try:
                return fetch_json(settings, parts._replace(path=parts.path.rstrip("/") + path).geturl(), "card")
            except _NotThere:
                continue
    return fetch_json(settings, url, "card")


def published_keys(settings: Settings, card: Json, found_at: str | None, *, pinned: bool) -> list[Json]:
    """A forger can name a key set too. So one counts only on the card's origin, unless the key itself is pinned."""
    if not verifying.parse(card).signatures:
        return []
    urls = [url for url in verifying.key_set_urls(card) if pinned or (found_at and _origin(url) == _origin(found_at))]
    if not urls:
        raise Unverified("The card names no key set on the server that it came from. Give its signer's with `keys`.")
    keys: list[Json] = []
    failures = []
    for url in urls:
        try:
            keys += verifying.keys_in(fetch_json(settings, url, "key set", follow_redirects=pinned)[0])
        except (InvalidInput, Unavailable) as failure:
            failures.append(failure)
    if not keys:
        raise failures[0]
    return keys


def fetch_json(settings: Settings, url: str, what: str, *, follow_redirects: bool = True) -> tuple[Any, str]:
    async def get() -> httpx.Response:
        async with http_client(settings, follow_redirects=follow_redirects) as http:
            return await http.get(url, headers={"Accept": "application/json", "A2A-Version": "1.0"})

    check_url(url, settings, what)
    try:
        response = asyncio.run(get())
    except (OutboundRefused, httpx.InvalidURL) as refusal:
        raise InvalidInput(f"The {what} was not fetched: {refusal}") from None
    except httpx.HTTPError as error:
        cause = str(error).rstrip(".") or type(error).__name__
        raise Unavailable(f"The {what} cannot be fetched: {cause}. Check the URL, and that its server runs.") from None
    if not response.is_success:
        kind = Unavailable if response.is_server_error else _NotThere
        raise kind(f"The server answered {response.status_code} instead of giving a {what}. Check the URL.")
    try:
        return parse_json(response.content), str(response.url)
    except InvalidInput:
        raise _NotThere(f"The server's answer is not JSON, so it is no {what}. Check the URL.") from None


def _origin(url: str) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(url)
        return parts.scheme, parts.hostname or "", parts.port or {"http": 80, "https": 443}.get(parts.scheme)
    except ValueError:
        return "", "", None
