"""Each identity provider as a gateway knows it: its discovery document, its keys, and the people it vouches for."""

import hashlib
import sys
import time
import weakref
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import quote

from joserfc import jwk
from joserfc.errors import JoseError

from handoff.adapters.sso import claims as mapping
from handoff.adapters.sso.claims import Claims, Person
from handoff.adapters.sso.remote import Remembered, ask, unavailable
from handoff.gateway.access.caller import Caller, owner
from handoff.gateway.access.operations import VOUCH
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import InvalidInput
from handoff.gateway.limits.callers import VISIT
from handoff.gateway.operation import Operation, Replied
from handoff.gateway.providers import Provider
from handoff.gateway.settings import is_secure

JUST_NOW = sys.maxsize
"""As a time of confirmation. The store cuts it down to its own clock."""

_METADATA_SECONDS = 3600
_KEYS_SECONDS = 300
_REFETCH_SECONDS = 10
_INTROSPECTION_SECONDS = 30
_MOST_INTROSPECTIONS = 4096
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


class IdentityProvider:
    """Whatever must ask the provider raises `Unavailable` when it cannot."""

    def __init__(self, config: Provider, gateway: Gateway) -> None:
        self.config = config
        self.audiences = config.audiences(gateway.settings.public_url)
        self._gateway = weakref.proxy(gateway)
        self._metadata = Remembered(self._discover, _METADATA_SECONDS)
        self._keys = Remembered(self._fetch_keys, _KEYS_SECONDS)
        self._newest_keys = Remembered(self._fetch_keys, _REFETCH_SECONDS)
        self._known_keys: list[jwk.Key] = []
        self._introspections: dict[bytes, Remembered[Claims]] = {}

    async def metadata(self) -> dict[str, Any]:
        return await self._metadata.get()

    async def keys(self, key_id: str | None) -> list[jwk.Key]:
        """Those that may have made a signature. An unknown id may be a new key's, so it prompts a bounded refetch."""
        for source in (self._keys, self._newest_keys):
            await source.get()
            if found := [key for key in self._known_keys if key_id in (None, key.kid)]:
                return found
        return []

    async def introspect(self, token: str) -> Claims:
        """RFC 7662. The answer may be that the token is not active."""
        digest = hashlib.sha256(token.encode()).digest()
        if digest not in self._introspections:
            if len(self._introspections) >= _MOST_INTROSPECTIONS:
                del self._introspections[next(iter(self._introspections))]
            self._introspections[digest] = Remembered(partial(self._introspect, token), _INTROSPECTION_SECONDS)
        return await self._introspections[digest].get()

    async def vouch_for_login(self, id_token_claims: Claims, door: str) -> str:
        """The subject of whoever has just logged in. The caller has checked the ID token."""
        return await self.vouch(mapping.person(self.config, id_token_claims), JUST_NOW, door)

    async def vouch(self, person: Person, confirmed_at: int, door: str) -> str:
        said = person._asdict() | {"issuer": self.config.issuer, "confirmed_at": confirmed_at}
        try:
            return (await call_as_gateway(self._gateway, VOUCH, owner(door), said)).subject
        except InvalidInput as error:
            raise mapping.refusal(f"has a claim that cannot be used ({error.details.get('field')})") from None

    async def _discover(self) -> dict[str, Any]:
        document = await ask(self.config, self.config.discovery_url, "its discovery document")
        if document.get("issuer") != self.config.issuer:  # OpenID Connect Discovery, 4.3.
            raise unavailable(self.config, f"calls itself {document.get('issuer')!r:.200}, so set exactly that issuer")
        for name in _ENDPOINTS:
            if name in document and not is_secure(str(document[name])):
                raise unavailable(self.config, f"gives no https address as its {name}")
        return document

    async def _fetch_keys(self) -> None:
        listed = (await ask(self.config, (await self.metadata()).get("jwks_uri"), "its keys")).get("keys")
        keys = []
        for entry in listed if isinstance(listed, list) else ():
            with suppress(JoseError, ValueError, TypeError, KeyError):  # One odd key must not hide the others.
                if entry["kty"] != "oct" and entry.get("use", "sig") == "sig":
                    keys.append(jwk.import_key(entry))
        if not keys:
            raise unavailable(self.config, "publishes no signing key")
        self._known_keys = keys

    async def _introspect(self, token: str) -> Claims:
        endpoint = (await self.metadata()).get("introspection_endpoint")
        if not endpoint:
            return {"active": False}
        # RFC 6749, 2.3.1: both halves are URL-encoded first.
        client = tuple(quote(half or "", safe="") for half in (self.config.client_id, self.config.client_secret))
        form = {"token": token, "token_type_hint": "access_token"}
        answer = await ask(self.config, endpoint, "its word on a token", data=form, auth=client)
        # Both are optional in an answer, which comes from the issuer and is asked for again soon.
        return {"iss": self.config.issuer, "exp": time.time() + 2 * _INTROSPECTION_SECONDS} | answer


async def call_as_gateway(
    gateway: Gateway, operation: Operation[Any, Replied], caller: Caller, arguments: dict[str, Any]
) -> Replied:
    """Outside the rate limits, or the request would count against this caller instead of the one who made it."""
    visit = VISIT.set(None)
    try:
        return await gateway.call(operation, caller, arguments)
    finally:
        VISIT.reset(visit)


_OF_GATEWAY: weakref.WeakKeyDictionary[Gateway, tuple[IdentityProvider, ...]] = weakref.WeakKeyDictionary()


def providers_of(gateway: Gateway) -> tuple[IdentityProvider, ...]:
    """In the order of the settings. Those with a `client_id` can log people in."""
    if gateway not in _OF_GATEWAY:
        _OF_GATEWAY[gateway] = tuple(IdentityProvider(config, gateway) for config in gateway.settings.providers)
    return _OF_GATEWAY[gateway]
