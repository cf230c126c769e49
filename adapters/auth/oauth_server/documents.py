"""Fetching what a client publishes: its metadata document and its keys."""

import asyncio
from typing import Any

import httpx
from joserfc import jwk

from handoff.adapters.auth.oauth_server.protocol import OAuthError, json_object
from handoff.adapters.auth.signatures import signing_keys
from handoff.adapters.outbound.http import http_client
from handoff.gateway.base.errors import Unavailable
from handoff.gateway.base.settings import Settings

PRIVATE_KEY_JWT = "private_key_jwt"

_FETCH_SECONDS = 4  # For each of the two. Hosted clients give a token request ten.
_LARGEST_KEY_SET = 64 * 1024


async def read(settings: Settings, url: str) -> dict[str, Any]:
    document = json_object(await _fetch(settings, url, "metadata document"), "invalid_client")
    if document.get("client_id") != url:
        raise OAuthError("invalid_client", "The client's metadata document must give its own URL as client_id.")
    return document


def must_sign(document: dict[str, Any]) -> bool:
    """Return whether the client has no other way to ask for tokens than with a signed assertion."""
    usual, others = document.get("token_endpoint_auth_method"), document.get("token_endpoint_auth_methods_supported")
    methods = [usual, *others] if others and isinstance(others, list) else [usual or "none"]
    if "none" in methods:
        return False
    if PRIVATE_KEY_JWT not in methods or not (_keys_url(document) or signing_keys(document.get("jwks"))):
        raise OAuthError(
            "invalid_client",
            "The client's metadata document must allow the authentication method none, "
            f"or {PRIVATE_KEY_JWT} with an https jwks_uri or with jwks.",
        )
    return True


async def keys(settings: Settings, url: str) -> list[jwk.Key]:
    document = await read(settings, url)
    if elsewhere := _keys_url(document):
        return signing_keys(json_object(await _fetch(settings, elsewhere, "keys"), "invalid_client", _LARGEST_KEY_SET))
    return signing_keys(document.get("jwks"))


def _keys_url(document: dict[str, Any]) -> str | None:
    url = document.get("jwks_uri")
    return url if isinstance(url, str) and url.startswith("https://") else None


async def _fetch(settings: Settings, url: str, what: str) -> bytes:
    try:
        async with asyncio.timeout(_FETCH_SECONDS), http_client(settings, follow_redirects=False) as http:
            return (await http.get(url, headers={"Accept": "application/json"})).raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError, ValueError):
        raise Unavailable(
            f"The client's {what} cannot be fetched. The host must be public, or be in HANDOFF_ALLOWED_OUTBOUND. "
            "On a gateway with no internet access, set HANDOFF_CLIENT_DOCUMENTS=false, so that clients register."
        ) from None
