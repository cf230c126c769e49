"""Asking a token endpoint for an agent's token, and keeping it until it is nearly over. Tokens stay in memory."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, NamedTuple

import httpx
import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import AsyncOAuth2Client

from handoff.adapters.outbound.delivery.errors import NoToken, SignInNeeded
from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.adapters.outbound.proxy import ProxyFailed
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import OAuthClient
from handoff.gateway.base.settings import Settings

_EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"
_ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token"
# RFC 8693, 2.2.2 names the first for a subject token that will not do, and providers also use the others.
_ABOUT_THE_PERSON = (
    *("invalid_request", "invalid_grant", "invalid_token", "access_denied"),
    *("interaction_required", "login_required", "consent_required"),
)
_UNSTATED_LIFETIME, _EARLY_SECONDS = 300, 30
_MOST_KEPT = 4096


class Token(NamedTuple):
    value: str
    renew_at: float

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() < self.renew_at


class Tokens:
    """One request serves all who wait for the same token. A failure is not kept."""

    def __init__(self, gateway: Gateway) -> None:
        self._kept: dict[Hashable, Token] = {}
        self._asked: dict[Hashable, asyncio.Task[Token]] = {}

    async def get(self, key: Hashable, fetch: Callable[[], Awaitable[Token]], refused: str | None = None) -> Token:
        if (token := self._kept.get(key)) and token.is_fresh and token.value != refused:
            return token
        if key not in self._asked:
            self._asked[key] = asyncio.create_task(self._fetch(key, fetch))
            self._asked[key].add_done_callback(lambda task: task.cancelled() or task.exception())  # All may have left.
        return await asyncio.shield(self._asked[key])

    async def _fetch(self, key: Hashable, fetch: Callable[[], Awaitable[Token]]) -> Token:
        self._kept.pop(key, None)
        try:
            token = await fetch()
        finally:
            del self._asked[key]
        self._kept = dict([each for each in self._kept.items() if each[1].is_fresh][-_MOST_KEPT:]) | {key: token}
        return token


async def own_token(gateway: Gateway, subject: str, client: OAuthClient, refused: str | None = None) -> Token:
    """Return the gateway's own token for an agent, by client credentials."""
    key = (subject, client.model_dump_json())
    return await gateway.shared(Tokens).get(key, lambda: request_token(gateway.settings, client), refused)


async def request_token(settings: Settings, client: OAuthClient, subject_token: str | None = None) -> Token:
    """Ask by client credentials, or with a person's token by exchange (RFC 8693)."""
    if not client.token_url:
        raise NoToken("It has no token URL yet. An admin gives one with `handoff agent add --token-url`.")
    form: dict[str, Any] = {"grant_type": "client_credentials"}
    if subject_token:
        form = {"grant_type": _EXCHANGE, "subject_token": subject_token, "subject_token_type": _ACCESS_TOKEN}
    form |= client.model_dump(include={"audience", "resource", "scope"}, exclude_none=True)
    began, method = time.monotonic(), f"client_secret_{client.client_auth}"
    try:
        async with AsyncOAuth2Client(
            client.client_id, client.client_secret, method, transport=_ByTheRules(settings), trust_env=False
        ) as oauth:
            answer = await oauth.fetch_token(client.token_url, **form)
        value, lifetime = answer["access_token"], float(answer.get("expires_in") or _UNSTATED_LIFETIME)
        if not re.fullmatch(r"[!-~]+", value):
            raise ValueError
    except AuthlibBaseError as error:
        raise _refusal(error.error, for_person=bool(subject_token)) from None
    except OutboundRefused as refusal:
        raise NoToken(f"Its token URL cannot be used: {refusal}") from None
    except httpx2.HTTPStatusError as error:
        raise NoToken(f"Its token endpoint answered with HTTP {error.response.status_code}.") from None
    except ProxyFailed as failure:
        raise NoToken(f"Its token endpoint cannot be reached. {failure}") from None
    except httpx.HTTPError:
        raise NoToken("Its token endpoint cannot be reached, or did not answer in time.") from None
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        raise NoToken("Its token endpoint gave no access token. Check its `token_url`.") from None
    return Token(value, began + lifetime - min(_EARLY_SECONDS, lifetime / 2))


def _refusal(error: object, *, for_person: bool) -> NoToken:
    """Only the code is repeated, since the description may quote the request."""
    code = error if isinstance(error, str) and re.fullmatch(r"[a-z_]{1,40}", error) else "an unknown error"
    if for_person and code in _ABOUT_THE_PERSON:
        return SignInNeeded(f"The identity provider refused to exchange theirs ({code}).")
    return NoToken(f"Its token endpoint answered with {code}. Check the OAuth settings in `handoff agent show`.")


class _ByTheRules(httpx2.AsyncBaseTransport):
    """Carries authlib's requests over the guarded client. A redirect would take the secrets in the form along."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        async with http_client(self._settings, follow_redirects=False) as http:
            sent = await request.aread()
            response = await http.request(request.method, str(request.url), headers=request.headers.raw, content=sent)
        return httpx2.Response(response.status_code, content=response.content)
