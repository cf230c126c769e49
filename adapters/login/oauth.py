"""Requests to the gateway's OAuth endpoints, as the public client that every gateway knows."""

import time
from dataclasses import replace
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, Field, ValidationError

from handoff.adapters.http.transport import http_client, no_answer
from handoff.adapters.login.saved import Login, same_gateway
from handoff.gateway.access.caller import Scope
from handoff.gateway.errors import Misconfigured, Unauthenticated, Unavailable
from handoff.gateway.signin.models import CLI_CLIENT

SCOPE = " ".join(scope for scope in Scope if scope is not Scope.MEMORY_SKIP_REVIEW)
"""With `admin`, which the gateway does not advertise: people run their projects from here. Roles still limit it."""

_TIMEOUT = 20
Answer = TypeVar("Answer", bound=BaseModel)


class Refused(Exception):
    """An OAuth error (RFC 6749, 5.2)."""

    def __init__(self, error: str, description: str = "") -> None:
        super().__init__(error)
        self.error, self.description = error, description

    def explained(self) -> Unauthenticated:
        causes = {"access_denied": "The sign-in was declined", "expired_token": "The sign-in took too long"}
        cause = causes.get(self.error, f"The gateway refused the sign-in ({self.error[:100]})")
        detail = f": {' '.join(self.description.split())[:300].rstrip('.')}" if self.description else ""
        return Unauthenticated(f"{cause}{detail}. Run `handoff login` to try again.")


class Metadata(BaseModel):
    """RFC 8414."""

    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    revocation_endpoint: str
    device_authorization_endpoint: str


class _Tokens(BaseModel):
    access_token: str = Field(pattern=r"^[!-~]+$")
    refresh_token: str = ""
    expires_in: float = 3600


def discover(url: str) -> Metadata:
    metadata = parsed(Metadata, _request("GET", f"{url}/.well-known/oauth-authorization-server"))
    if not same_gateway(metadata.issuer, url):  # RFC 8414, 3.3.
        raise Misconfigured(f"The gateway at {url} gives its address as {metadata.issuer[:200]}. Log in to that one.")
    endpoints = [value for name, value in metadata if name.endswith("_endpoint")]
    if not all(endpoint.startswith(metadata.issuer.rstrip("/") + "/") for endpoint in endpoints):
        raise Misconfigured(f"{url} sends sign-ins to another address, which no Handoff gateway does. Check the URL.")
    return metadata


def redeem(metadata: Metadata, **grant: str) -> Login:
    url = metadata.issuer.rstrip("/")
    blank = Login(url, "", token_endpoint=metadata.token_endpoint, revocation_endpoint=metadata.revocation_endpoint)
    return _granted(blank, **grant)


def refresh(login: Login) -> Login:
    return _granted(login, grant_type="refresh_token", refresh_token=login.refresh_token)


def revoke(login: Login) -> None:
    """Revoking a refresh token ends the access tokens that came with it (RFC 7009, 2.1)."""
    post(login.revocation_endpoint, token=login.refresh_token or login.access_token)


def post(endpoint: str, **form: str) -> httpx.Response:
    response = _request("POST", endpoint, data={"client_id": CLI_CLIENT, **form})
    if response.is_success:
        return response
    if response.status_code in (400, 401, 403):
        try:
            answer = response.json()
            raise Refused(str(answer["error"]), str(answer.get("error_description", "")))
        except (ValueError, KeyError, TypeError):
            pass
    raise _unexpected(response)


def parsed(kind: type[Answer], response: httpx.Response) -> Answer:
    try:
        return kind.model_validate_json(response.content)
    except ValidationError:
        raise _unexpected(response) from None


def _granted(login: Login, **grant: str) -> Login:
    asked_at = time.time()
    tokens = parsed(_Tokens, post(login.token_endpoint, **grant))
    return replace(
        login,
        access_token=tokens.access_token,
        refresh_token=tokens.refresh_token or login.refresh_token,
        refresh_at=asked_at + tokens.expires_in * 0.9,
    )


def _request(method: str, url: str, **details: Any) -> httpx.Response:
    try:
        with http_client(url) as http:
            return http.request(method, url, timeout=_TIMEOUT, **details)
    except httpx.HTTPError as error:
        raise no_answer(url.removesuffix(httpx.URL(url).path), error) from error


def _unexpected(response: httpx.Response) -> Unavailable:
    if response.status_code in (429, 503):
        return Unavailable(f"The gateway cannot sign anyone in just now (status {response.status_code}). Try again.")
    return Unavailable(
        f"{response.url} answered with status {response.status_code}, and not as a Handoff gateway does. "
        "Check the URL and any proxy in front of it."
    )
