"""A client with a metadata document proves itself with a JWT that it signs: `private_key_jwt` (RFC 7523, 2.2)."""

import time
from functools import partial
from typing import Any

from handoff.adapters.auth import signatures
from handoff.adapters.auth.oauth_server import documents
from handoff.adapters.auth.oauth_server.protocol import OAUTH_CALLER, OAuthError, Parameters
from handoff.adapters.auth.oidc.providers import PublishedKeys
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin.api import ASSERTION_SECONDS, FIND_HOLDING, SPEND_ASSERTION
from handoff.gateway.base.errors import Conflict

_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
_CLOCK_SKEW_SECONDS = 60
_MOST_CLIENTS = 1024


def named_client(form: Parameters) -> str:
    """Return whom the request's assertion claims to be from. With one, `client_id` is optional (RFC 7521, 4.2)."""
    parts = signatures.unverified(form.get("client_assertion", ""))
    return str(parts[1].get("sub", "")) if parts else ""


async def check(gateway: Gateway, base: str, client_id: str, form: Parameters, secret: str) -> None:
    """Raise if the client must prove itself to use this code or token and does not, or if its proof is bad."""
    holding = await gateway.call(FIND_HOLDING, OAUTH_CALLER, {"client_id": client_id, "secret": secret})
    if not holding.known:  # It gets nothing anyway, and a stranger cannot make the gateway fetch.
        return
    if "client_assertion" not in form:
        if holding.must_sign:
            raise _refusal(f"is missing, and the client's metadata document named only {documents.PRIVATE_KEY_JWT}")
        return
    parts = signatures.unverified(form["client_assertion"])
    if parts is None or form.get("client_assertion_type") != _TYPE:
        raise _refusal(f"must be a signed JWT, and client_assertion_type must be {_TYPE}")
    header, claims = parts
    _check_claims(claims, client_id, base)
    if not signatures.is_signed(form["client_assertion"], await _keys_of(gateway, client_id).named(header.get("kid"))):
        raise _refusal("is not signed by a public key that the client's metadata document gives")
    try:
        await gateway.call(SPEND_ASSERTION, OAUTH_CALLER, {"client_id": client_id, "secret": ascii(claims["jti"])})
    except Conflict:
        raise _refusal("was used before. Sign a new one, with a new jti, for each request") from None


def _check_claims(claims: dict[str, Any], client_id: str, base: str) -> None:
    if claims.get("iss") != client_id or claims.get("sub") != client_id:
        raise _refusal("must have the client_id as its iss and its sub")
    audiences = claims["aud"] if isinstance(claims.get("aud"), list) else [claims.get("aud")]
    ours = [base + path for path in ("", "/", "/oauth/token", "/oauth/revoke")]
    if not audiences or not all(each in ours for each in audiences):  # Another audience could bring it here.
        raise _refusal(f"must have {base} or {base}/oauth/token as its aud, and no other")
    now, ends, begins = time.time(), claims.get("exp"), claims.get("nbf", 0)
    earliest, latest = now - _CLOCK_SKEW_SECONDS, now + _CLOCK_SKEW_SECONDS
    if not isinstance(ends, int | float) or not earliest < ends <= latest + ASSERTION_SECONDS:
        raise _refusal(f"must have an exp within the next {ASSERTION_SECONDS // 60} minutes")
    if not isinstance(begins, int | float) or not begins <= latest:
        raise _refusal("is not valid yet")
    if not isinstance(claims.get("jti"), str) or not claims["jti"]:
        raise _refusal("must have a jti")


def _keys_of(gateway: Gateway, client_id: str) -> PublishedKeys:
    known = gateway.shared(_keys_by_client)
    if client_id not in known:
        if len(known) >= _MOST_CLIENTS:
            del known[next(iter(known))]
        known[client_id] = PublishedKeys(partial(documents.keys, gateway.settings, client_id))
    return known[client_id]


def _keys_by_client(gateway: Gateway) -> dict[str, PublishedKeys]:
    return {}


def _refusal(cause: str) -> OAuthError:
    return OAuthError("invalid_client", f"The client_assertion {cause}.")
