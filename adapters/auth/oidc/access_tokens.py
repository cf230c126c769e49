"""The resource server: from a token, the gateway's own or a provider's, to a caller."""

import re
import time
from collections.abc import Sequence

from handoff.adapters.auth import signatures
from handoff.adapters.auth.oidc import claims as mapping
from handoff.adapters.auth.oidc.claims import Claims, refusal
from handoff.adapters.auth.oidc.providers import JUST_NOW, IdentityProvider, call_as_gateway, providers_of
from handoff.adapters.auth.throttle import failed_sign_ins
from handoff.gateway.app import Gateway
from handoff.gateway.auth.api import TURN_AWAY
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Forbidden, Unauthenticated
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.rate_limits import Limiter

_BEARER_TOKEN = re.compile(r"[A-Za-z0-9._~+/-]{1,32768}={0,2}")  # RFC 6750, 2.1.
_OWN_PREFIX = "hof_"


def _refusal_records(gateway: Gateway) -> Limiter:
    return Limiter(per_second=1, burst=100)


async def authenticate(providers: Sequence[IdentityProvider], token: str, door: str) -> Caller:
    if not _BEARER_TOKEN.fullmatch(token):
        raise refusal("is malformed")
    providers = [provider for provider in providers if provider.audiences]
    parts = signatures.unverified(token)
    provider, claims = await (_verified(providers, token, *parts) if parts else _introspected(providers, token))
    config = provider.config
    mapping.check_validity(config, claims, provider.audiences, time.time())
    scopes = mapping.scopes(config, claims)
    if not scopes:
        raise Forbidden(
            f"The token has none of Handoff's scopes. Ask {config.name} for one with {Scope.HANDOFF_READ}, "
            f"and {Scope.HANDOFF_WRITE} to write.",
            scope=Scope.HANDOFF_READ,
        )
    client = mapping.machine_client(config, claims)
    person = mapping.person(config, claims, client)
    # Groups are as old as the token, but a client is itself for as long as its token lasts.
    only_itself = client and len(person.groups or ()) == 1
    confirmed_at = JUST_NOW if only_itself or (not parts and "iat" not in claims) else claims.get("iat", 0) * SECOND
    valid_for = max(claims["exp"] * SECOND - confirmed_at, 0)
    return Caller(
        await provider.vouch(person, int(confirmed_at), int(valid_for), door),
        scopes,
        door,
        token_agent=mapping.agent(config, claims),
        agent_is_bound=True,
        expires_at=int(claims["exp"] * SECOND),
        provider_token=token,
    )


async def _verified(
    providers: Sequence[IdentityProvider], token: str, header: Claims, claims: Claims
) -> tuple[IdentityProvider, Claims]:
    provider = next((each for each in providers if claims.get("iss") in each.config.issuers), None)
    if provider is None:
        raise refusal("is from an issuer whose access tokens this gateway does not take")
    if header.get("alg") not in signatures.ALGORITHMS:
        raise refusal("is not signed with a public-key algorithm")
    if not mapping.is_access_token(provider.config, header, claims):
        raise refusal("is not an access token; it may be an ID token")
    if not signatures.is_signed(token, await provider.keys.named(header.get("kid"))):
        raise refusal("is not signed by a key of its issuer")
    return provider, claims


async def _introspected(providers: Sequence[IdentityProvider], token: str) -> tuple[IdentityProvider, Claims]:
    """Only one provider is asked, or each would be shown the others' tokens."""
    provider = next((each for each in providers if each.config.introspect and each.config.client_secret), None)
    if provider is None:
        raise refusal("is neither one of the gateway's nor a JWT")
    claims = await provider.introspect(token)
    if claims.get("active") is not True:
        raise refusal("is unknown, expired or revoked")
    kinds = {str(claims.get(name, "bearer")).lower() for name in ("token_type", "token_use", "typ")}
    if not kinds <= {"bearer", "access_token", "access"}:
        raise refusal("is not an access token")
    return provider, claims


async def bearer_of(gateway: Gateway, token: str, door: str, address: str) -> Caller:
    try:
        if token.startswith(_OWN_PREFIX) or not gateway.settings.providers:
            return await gateway.authenticate(token, door)
        return await authenticate(providers_of(gateway), token, door)
    except (Unauthenticated, Forbidden) as refusal:
        # Only now, so that a good token is never locked out by others at its address.
        failures = failed_sign_ins(gateway)
        failures.check(address)
        failures.note(address)
        # Many addresses together must not fill the log either.
        if not gateway.shared(_refusal_records).take(None):
            nobody = Caller("", frozenset({Scope.ADMIN}), door)
            await call_as_gateway(gateway, TURN_AWAY, nobody, {"code": refusal.code, "address": address})
        raise
