"""Requests to the gateway's OAuth endpoints, through authlib."""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import httpx2
from authlib.integrations.httpx_client import OAuth2Client, OAuthError
from pydantic import BaseModel, Field

from handoff.adapters.auth.cli_login.saved import Login, same_gateway
from handoff.adapters.client.transport import connection_options, no_answer
from handoff.gateway.auth.signin.api import CLI_CLIENT
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Misconfigured, Unauthenticated, Unavailable

__all__ = ["OAuthError"]

SCOPE = " ".join(scope for scope in Scope if scope is not Scope.MEMORY_SKIP_REVIEW)
"""With `admin`, which the gateway does not advertise: people run their projects from here. Roles still limit it."""

_TIMEOUT = 20
_CHECK = "Check the URL and any proxy in front of it."


def explained(refusal: OAuthError) -> Unauthenticated:
    """Return an OAuth error (RFC 6749, 5.2) in words for the person."""
    causes = {"access_denied": "The sign-in was declined", "expired_token": "The sign-in took too long"}
    cause = causes.get(str(refusal.error), f"The gateway refused the sign-in ({refusal.error!s:.100})")
    detail = f": {' '.join(str(refusal.description).split())[:300].rstrip('.')}" if refusal.description else ""
    return Unauthenticated(f"{cause}{detail}. Run `handoff login` to try again.")


class Metadata(BaseModel):
    """Where the gateway's OAuth endpoints are, as in RFC 8414."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    revocation_endpoint: str
    device_authorization_endpoint: str


class _Tokens(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    refresh_token: str = ""
    expires_in: float = 3600


@contextmanager
def client_for(url: str, **options: Any) -> Iterator[OAuth2Client]:
    """Yield the public client that every gateway knows. It raises OAuthError for a refusal, and else Unavailable."""
    hooks = {"response": [_require_oauth_answer]}
    try:
        with OAuth2Client(
            CLI_CLIENT, timeout=_TIMEOUT, event_hooks=hooks, **connection_options(url), **options
        ) as client:
            yield client
    except httpx2.HTTPError as error:
        raise no_answer(url, error) from error
    except (ValueError, TypeError):
        raise Unavailable(f"{url} answered, but not as a Handoff gateway does. {_CHECK}") from None


def _require_oauth_answer(response: httpx2.Response) -> None:
    status, is_success = response.status_code, response.is_success
    with suppress(ValueError, KeyError, TypeError):
        answer = json.loads(response.read())
        refusal = OAuthError(str(answer["error"]), str(answer.get("error_description", "")))
        if status in (400, 401, 403) and response.request.method == "POST":
            raise refusal
        is_success = False  # authlib would take any `error` for a refusal.
    if status in (429, 503):
        raise Unavailable(f"The gateway cannot sign anyone in just now (status {status}). Try again.")
    if not is_success:
        raise Unavailable(f"{response.url} answered with status {status}, and not as a Handoff gateway does. {_CHECK}")


def discover(url: str) -> Metadata:
    with client_for(url) as client:
        answer = client.request("GET", f"{url}/.well-known/oauth-authorization-server", withhold_token=True)
        metadata = Metadata.model_validate_json(answer.content)
    if not same_gateway(metadata.issuer, url):  # RFC 8414, 3.3.
        raise Misconfigured(f"The gateway at {url} gives its address as {metadata.issuer[:200]}. Log in to that one.")
    endpoints = [value for name, value in metadata if name.endswith("_endpoint")]
    if not all(endpoint.startswith(metadata.issuer.rstrip("/") + "/") for endpoint in endpoints):
        raise Misconfigured(f"{url} sends sign-ins to another address, which no Handoff gateway does. Check the URL.")
    return metadata


def redeem(metadata: Metadata, **grant: Any) -> Login:
    url = metadata.issuer.rstrip("/")
    blank = Login(url, "", token_endpoint=metadata.token_endpoint, revocation_endpoint=metadata.revocation_endpoint)
    with client_for(url) as client:
        return _granted(blank, time.time(), client.fetch_token(blank.token_endpoint, **grant))


def refresh(login: Login) -> Login:
    with client_for(login.url) as client:
        return _granted(login, time.time(), client.refresh_token(login.token_endpoint, login.refresh_token))


def revoke(login: Login) -> None:
    """Revoke the login. Its refresh token ends the access tokens that came with it (RFC 7009, 2.1)."""
    with client_for(login.url) as client:
        client.revoke_token(login.revocation_endpoint, login.refresh_token or login.access_token)


def _granted(login: Login, asked_at: float, answer: Mapping[str, Any]) -> Login:
    tokens = _Tokens.model_validate(dict(answer))
    return replace(
        login,
        access_token=tokens.access_token,
        refresh_token=tokens.refresh_token or login.refresh_token,
        refresh_at=asked_at + tokens.expires_in * 0.9,
    )
