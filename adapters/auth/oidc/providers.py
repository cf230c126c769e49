"""Each identity provider as a gateway knows it: its discovery document, its keys, and the people it vouched for."""

import asyncio
import hashlib
import logging
import ssl
import sys
import time
import weakref
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx
from joserfc import jwk

from handoff.adapters.auth.oidc import claims as mapping
from handoff.adapters.auth.oidc.claims import Claims, Person
from handoff.adapters.auth.signatures import signing_keys
from handoff.adapters.outbound.proxy import proxy_options
from handoff.gateway.app import Gateway
from handoff.gateway.auth.api import VOUCH
from handoff.gateway.base.caller import Caller, owner
from handoff.gateway.base.errors import InvalidInput, Unavailable
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.operation import Operation, Replied
from handoff.gateway.base.providers import Provider
from handoff.gateway.base.rate_limits import REQUEST_QUOTA
from handoff.gateway.base.settings import is_secure

JUST_NOW = sys.maxsize
"""As a time of confirmation. The store cuts it down to its own clock."""

_METADATA_SECONDS = 3600
_KEYS_SECONDS = 300
_REFETCH_SECONDS = 10
_INTROSPECTION_SECONDS = 30
_MOST_INTROSPECTIONS = 4096
_UNTIL_ISSUED_SECONDS = 420  # From the provider's answer, through consent and a code, to the gateway's own token.
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
logger = logging.getLogger(__name__)

Value = TypeVar("Value")

RETRY_SECONDS = 2

_TIMEOUT_SECONDS = 5


class IdentityProvider:
    """One provider, as a gateway knows it. Whatever must ask the provider raises `Unavailable` when it cannot."""

    def __init__(self, config: Provider, gateway: Gateway) -> None:
        self.config = config
        self.audiences = config.audiences(gateway.settings.public_url)
        self.route = proxy_options(config.issuer, gateway.settings)
        self._gateway = weakref.proxy(gateway)
        self._metadata = Remembered(self._discover, _METADATA_SECONDS)
        self.keys = PublishedKeys(self._fetch_keys)
        self._introspections: dict[bytes, Remembered[Claims]] = {}

    async def metadata(self) -> dict[str, Any]:
        return await self._metadata.get()

    async def introspect(self, token: str) -> Claims:
        """Ask it about an opaque token, as in RFC 7662. The answer may be that the token is not active."""
        digest = hashlib.sha256(token.encode()).digest()
        if digest not in self._introspections:
            if len(self._introspections) >= _MOST_INTROSPECTIONS:
                del self._introspections[next(iter(self._introspections))]
            self._introspections[digest] = Remembered(partial(self._introspect, token), _INTROSPECTION_SECONDS)
        return await self._introspections[digest].get()

    async def vouch_for_login(self, id_token_claims: Claims, door: str) -> str:
        """The subject of whoever has just logged in. The caller has checked the ID token."""
        valid_for = int((_UNTIL_ISSUED_SECONDS + self._gateway.settings.access_token_lifetime) * SECOND)
        return await self.vouch(mapping.person(self.config, id_token_claims), JUST_NOW, valid_for, door)

    async def vouch(self, person: Person, confirmed_at: int, valid_for: int, door: str) -> str:
        said = person._asdict() | {"issuer": self.config.issuer, "confirmed_at": confirmed_at, "valid_for": valid_for}
        try:
            return (await call_as_gateway(self._gateway, VOUCH, owner(door), said)).subject
        except InvalidInput as error:
            raise mapping.refusal(f"has a claim that cannot be used ({error.details.get('field')})") from None

    async def _discover(self) -> dict[str, Any]:
        document = await ask(self, self.config.discovery_url, "its discovery document")
        if document.get("issuer") != self.config.issuer:  # OpenID Connect Discovery, 4.3.
            raise unavailable(self.config, f"calls itself {document.get('issuer')!r:.200}, so set exactly that issuer")
        for name in _ENDPOINTS:
            if name in document and not is_secure(str(document[name])):
                raise unavailable(self.config, f"gives no https address as its {name}")
        return document

    async def _fetch_keys(self) -> list[jwk.Key]:
        keys = signing_keys(await ask(self, (await self.metadata()).get("jwks_uri"), "its keys"))
        if not keys:
            raise unavailable(self.config, "publishes no signing key")
        return keys

    async def _introspect(self, token: str) -> Claims:
        endpoint = (await self.metadata()).get("introspection_endpoint")
        if not endpoint:
            return {"active": False}
        # RFC 6749, 2.3.1: both halves are URL-encoded first.
        client = tuple(quote(half or "", safe="") for half in (self.config.client_id, self.config.client_secret))
        form = {"token": token, "token_type_hint": "access_token"}
        answer = await ask(self, endpoint, "its word on a token", data=form, auth=client)
        # Both are optional in an answer, which comes from the issuer and is asked for again soon.
        return {"iss": self.config.issuer, "exp": time.time() + 2 * _INTROSPECTION_SECONDS} | answer


async def call_as_gateway(
    gateway: Gateway, operation: Operation[Any, Replied], caller: Caller, arguments: dict[str, Any]
) -> Replied:
    """Call an operation on the gateway's own account. Outside the rate limits, or the request would count against this
    caller instead of the one who made it."""
    visit = REQUEST_QUOTA.set(None)
    try:
        return await gateway.call(operation, caller, arguments)
    finally:
        REQUEST_QUOTA.reset(visit)


def providers_of(gateway: Gateway) -> tuple[IdentityProvider, ...]:
    """Return a gateway's providers, in the order of the settings. Those with a `client_id` can log people in."""
    return gateway.shared(_providers)


def _providers(gateway: Gateway) -> tuple[IdentityProvider, ...]:
    return tuple(IdentityProvider(config, gateway) for config in gateway.settings.providers)


# Asking a provider for a JSON document, and remembering the answer. Providers are the operator's own choice, so the
# rules for addresses that users supply do not apply.


def unavailable(provider: Provider, cause: str) -> Unavailable:
    message = f"The identity provider {provider.name} {cause}"
    logger.warning("%s", message)
    return Unavailable(f"{message}. Try again; if it lasts, tell the gateway's operator.", retry_after=RETRY_SECONDS)


async def ask(whom: IdentityProvider, url: Any, what: str, **post: Any) -> dict[str, Any]:
    provider = whom.config
    if not isinstance(url, str) or not is_secure(url):
        raise unavailable(provider, f"gives no https address for {what}")
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS), httpx.AsyncClient(verify=_trust(), **whom.route) as client:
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


class PublishedKeys:
    """Someone's signing keys, kept for a while."""

    def __init__(self, fetch: Callable[[], Awaitable[list[jwk.Key]]]) -> None:
        self._fetch = fetch
        self._sources = Remembered(self._renew, _KEYS_SECONDS), Remembered(self._renew, _REFETCH_SECONDS)
        self._known: list[jwk.Key] = []

    async def named(self, key_id: str | None) -> list[jwk.Key]:
        """Return those that may have made a signature. An unknown id may be a new key's, so it prompts a bounded
        refetch."""
        for source in self._sources:
            await source.get()
            if found := [key for key in self._known if key_id in (None, key.kid)]:
                return found
        return []

    async def _renew(self) -> None:
        self._known = await self._fetch()


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
