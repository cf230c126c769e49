"""What a provider's claims mean. The signature, or the provider's own word, has been checked before."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden, Unauthenticated
from handoff.gateway.base.providers import Names, Provider

Claims = Mapping[str, Any]

_CLIENT_GROUP = "client:"
_ONLY_IN_OTHER_TOKENS = frozenset({"nonce", "at_hash", "c_hash", "s_hash", "events"})
_VERIFIED = ("email_verified", "xms_edov")
_CLOCK_SKEW_SECONDS = 60
_LAST_DATE = 2**37


class Person(NamedTuple):
    """Someone whom a provider vouches for, or a machine client. These are the fields of `Vouched`."""

    provider_subject: str
    name: str | None
    email: str | None
    groups: list[str] | None


def refusal(cause: str) -> Unauthenticated:
    return Unauthenticated(f"The token {cause}. Get a new access token for this gateway from your identity provider.")


def check_validity(provider: Provider, claims: Claims, audiences: Names, now: float) -> None:
    if claims.get("iss") not in provider.issuers:
        raise refusal("is from another issuer")
    if not set(_texts(claims.get("aud"))) & set(audiences):
        raise refusal(f"is meant for another audience than {audiences[0]}")
    times: list[Any] = [claims.get("exp"), claims.get("nbf", 0), claims.get("iat", 0)]
    if not all(type(time) in (int, float) and 0 <= time < _LAST_DATE for time in times):
        raise refusal("has no expiry, or a time that is not a date")
    if claims["exp"] <= now:
        raise refusal("has expired")
    if max(times[1:]) > now + _CLOCK_SKEW_SECONDS:
        raise refusal("is not valid yet")
    if "cnf" in claims:  # RFC 9449, 7.2.
        raise refusal("is bound to a key, and the gateway takes only bearer tokens")


def is_access_token(provider: Provider, header: Claims, claims: Claims) -> bool:
    """Return whether a JWT is an access token. Few providers mark access tokens as RFC 9068 asks, so the others are
    told from ID tokens by their claims."""
    if provider.kind == "google":  # Its access tokens are for its own APIs; it gives ID tokens for others'.
        return True
    kind = str(header.get("typ", "jwt")).lower().removeprefix("application/")
    if kind != "jwt":
        return kind == "at+jwt"
    if "typ" in claims:
        return str(claims["typ"]).lower() == "bearer"
    client = _text(claims, provider.agent_claim)
    if not client or claims.keys() & _ONLY_IN_OTHER_TOKENS:
        return False
    return _first(claims, provider.scopes_claim) is not None or client not in _texts(claims.get("aud"))


def scopes(provider: Provider, claims: Claims) -> frozenset[Scope]:
    named = {word for text in _texts(_first(claims, provider.scopes_claim)) for word in text.split()}
    if provider.kind == "entra":  # An application's role cannot have the value of one of its scopes.
        named = {word.removesuffix(".app") for word in named}
    return frozenset(scope for scope in Scope if scope in named) or frozenset(map(Scope, provider.default_scopes))


def agent(provider: Provider, claims: Claims) -> str | None:
    """Return the agent that a token names. The outermost actor of an exchanged token is the one who calls (RFC 8693,
    4.1)."""
    return _text(claims, ("act.client_id", "act.sub", *provider.agent_claim))


def machine_client(provider: Provider, claims: Claims) -> str | None:
    """The client's id, if the access token speaks for no person."""
    client, subject = _text(claims, provider.agent_claim), _text(claims, provider.subject_claim)
    if provider.kind == "entra":
        alone = "scp" not in claims
    elif provider.kind == "keycloak":  # A person could choose such a name, but would not get the client's claim.
        named = claims.get("preferred_username") == f"service-account-{client}".lower()
        alone = named and _text(claims, ("client_id", "clientId")) == client
    else:
        alone = subject in (None, client, f"{client}@clients")
    return client if alone else None


def with_user_info(provider: Provider, id_token: Claims, user_info: Claims) -> Claims:
    """Return the claims of both. UserInfo is the newer, but the ID token says who the person is."""
    claims = {**id_token, **{name: value for name, value in user_info.items() if value is not None}}
    if _text(claims, provider.email_claim) != _text(id_token, provider.email_claim):
        claims |= {name: user_info.get(name) for name in _VERIFIED}  # The token's word was on another address.
    if subject := _text(id_token, provider.subject_claim):
        claims[provider.subject_claim[0]] = subject
    return claims


def person(provider: Provider, claims: Claims, client: str | None = None) -> Person:
    subject = _text(claims, provider.subject_claim) or client
    if not subject:
        raise refusal(f"names nobody in its {provider.subject_claim[0]} claim")
    verified = provider.trust_email or _first(claims, _VERIFIED) in (True, "true", "1")
    email = _text(claims, provider.email_claim) if verified else None
    # Anyone can open a Google account with a company's address; only `hd` says that the company manages it.
    domain = (email or "").rpartition("@")[2] if client else _text(claims, ("hd",)) or ""
    if provider.domains and not {"*", domain.lower()} & {each.lower() for each in provider.domains}:
        raise Forbidden("This account is not in a domain that the gateway admits. Sign in with your work account.")
    groups = _groups(provider, claims)
    if client:
        return Person(subject, client, None, [*(groups or ()), f"{provider.name}:{_CLIENT_GROUP}{client}"])
    return Person(subject, _text(claims, ("preferred_username", "upn", "name")), email, groups)


def _groups(provider: Provider, claims: Claims) -> list[str] | None:
    given = _first(claims, provider.groups_claim)
    if given is None:
        if "groups" in provider.groups_claim and _first(claims, ("_claim_names.groups", "hasgroups")):
            raise Forbidden(
                f"You are in too many groups for {provider.name} to list them in a token (groups overage). "
                "Ask its administrator to send only the groups assigned to this application."
            )
        return None
    # A group's name must not let its members pass for a machine client.
    return [f"{provider.name}:{group}" for group in _texts(given) if not group.lower().startswith(_CLIENT_GROUP)]


def _first(claims: Claims, names: Names) -> Any:
    """A name is taken whole, as Auth0's URLs must be, or else as a path with dots."""
    for name in names:
        found: Any = claims
        for step in [name] if name in claims else name.split("."):
            found = found.get(step) if isinstance(found, Mapping) else None
        if found is not None:
            return found
    return None


def _text(claims: Claims, names: Names) -> str | None:
    value = _first(claims, names)
    return str(value) if type(value) in (str, int) and re.search(r"\S", str(value)) else None


def _texts(value: Any) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
