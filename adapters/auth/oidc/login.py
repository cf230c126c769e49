"""The gateway as a client of the company's provider: logging a person in, and asking again later."""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

from handoff.adapters.auth.oauth_server.protocol import DOOR, OAUTH_CALLER
from handoff.adapters.auth.oidc.claims import Claims, with_user_info
from handoff.adapters.auth.oidc.providers import IdentityProvider, providers_of, unavailable
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin.api import BEGIN_CONFIRMING, END_CONFIRMING
from handoff.gateway.base.errors import Forbidden, Unauthenticated, Unavailable

_TIMEOUT_SECONDS = 4  # Hosted clients give a token request ten.
_TURN_SECONDS, _TRIES = 0.1, 40
_COMPARED_CLAIMS = ("iss", "sub", "aud", "nonce")
# The person has to go back to the provider. Entra ID says the second when a policy now wants another factor.
_SIGN_IN_AGAIN = (
    *("invalid_grant", "interaction_required", "access_denied"),
    *("login_required", "consent_required", "account_selection_required"),
)
logger = logging.getLogger(__name__)


def login_providers(gateway: Gateway) -> dict[str, IdentityProvider]:
    return {provider.config.name: provider for provider in providers_of(gateway) if provider.config.client_id}


async def start_login(provider: IdentityProvider, callback: str, another_account: bool) -> dict[str, str]:
    """The `url` to visit, and the `state`, `nonce` and `code_verifier` to keep until the person is back."""
    config, metadata = provider.config, await provider.metadata()
    scopes, prompts, extra = list(config.login_scopes), [], {}
    if another_account:  # Every provider must know `login`, and some refuse `select_account`.
        lists = config.kind in ("entra", "google") or "select_account" in metadata.get("prompt_values_supported", ())
        prompts.append("select_account" if lists else "login")
    if config.offline_access and config.kind == "google":
        extra["access_type"] = "offline"
    elif config.offline_access and "offline_access" in metadata.get("scopes_supported", ()):
        scopes = list(dict.fromkeys([*scopes, "offline_access"]))
    # OpenID Connect Core, 11. The other known providers do without it.
    if extra or (config.kind == "generic" and "offline_access" in scopes):
        prompts.append("consent")
    if prompts:
        extra["prompt"] = " ".join(prompts)
    with _asking(provider):
        app = await _app(provider)
        started: dict[str, str] = await app.create_authorization_url(callback, scope=" ".join(scopes), **extra)
    return started


async def finish_login(provider: IdentityProvider, callback: str, code: str, kept: dict[str, str]) -> dict[str, Any]:
    """The arguments of `SIGN_IN_VOUCHED`."""
    with _asking(provider):
        app = await _app(provider)
        token = await app.fetch_access_token(callback, code=code, code_verifier=kept["code_verifier"])
        claims = await app.parse_id_token(token, kept["nonce"], _issuer_check(provider))
    if not claims:
        raise unavailable(provider.config, "sent no ID token, so add openid to its login_scopes")
    original = {name: claims.get(name) for name in _COMPARED_CLAIMS}
    upstream = {"provider": provider.config.name, "refresh_token": token.get("refresh_token"), "original": original}
    claims = with_user_info(provider.config, claims, await _user_info(provider, app, token, original))
    subject = await provider.vouch_for_login(claims, DOOR)
    return {"subject": subject, "upstream": json.dumps(upstream) if upstream["refresh_token"] else None}


async def reconfirm(gateway: Gateway, login_id: str) -> str | None:
    """Renews the person's groups and returns the provider's new access token, or ends the login if the provider no
    longer knows them."""
    for _ in range(_TRIES):
        turn = await gateway.call(BEGIN_CONFIRMING, OAUTH_CALLER, {"login_id": login_id})
        if not turn.busy:
            if turn.upstream:  # If the client hangs up, a rotated token must still be kept.
                return await asyncio.shield(_take_turn(gateway, login_id, json.loads(turn.upstream)))
            return None
        await asyncio.sleep(_TURN_SECONDS)
    raise Unavailable("The identity provider is slow to answer. Try again.")


async def _take_turn(gateway: Gateway, login_id: str, upstream: dict[str, Any]) -> str | None:
    outcome, access_token = {}, None
    try:
        access_token = await _ask_again(gateway, upstream)
        outcome = {"confirmed": True}
    except (Unauthenticated, Forbidden):
        outcome = {"disowned": True}
    finally:
        await gateway.call(
            END_CONFIRMING, OAUTH_CALLER, {"login_id": login_id, "upstream": json.dumps(upstream), **outcome}
        )
    return access_token


async def _ask_again(gateway: Gateway, upstream: dict[str, Any]) -> str | None:
    provider, original = login_providers(gateway).get(upstream["provider"]), upstream["original"]
    if provider is None or original["iss"] not in provider.config.issuers:
        raise Unauthenticated("The gateway no longer trusts that provider.")
    with _asking(provider):
        app = await _app(provider)
        token = await app.fetch_access_token(grant_type="refresh_token", refresh_token=upstream["refresh_token"])
        upstream["refresh_token"] = token.get("refresh_token") or upstream["refresh_token"]
        claims = await app.parse_refreshed_id_token(token, original, _issuer_check(provider))
    if claims := with_user_info(provider.config, claims or {}, await _user_info(provider, app, token, original)):
        await provider.vouch_for_login(claims, DOOR)
    access_token: str | None = token.get("access_token")
    return access_token


async def _user_info(provider: IdentityProvider, app: Any, token: dict[str, Any], original: Claims) -> Claims:
    """Return what UserInfo says, which may be the only place with the address and groups (OpenID Connect Core, 5.4).
    authlib checks that its `sub` is the original ID token's."""
    if not provider.config.userinfo or "userinfo_endpoint" not in app.server_metadata:
        return {}
    with _asking(provider):
        try:
            return dict(await app.userinfo(token={**token, "userinfo": original}))
        except httpx2.HTTPStatusError as error:
            if error.response.status_code not in (400, 401, 403):
                raise
    # Some refuse an access token that is also for an API. The ID token still says who this is.
    logger.warning(
        "The identity provider %s refuses its own token at UserInfo, so only the ID token counts. "
        "Check its login_scopes, or set its userinfo to false",
        provider.config.name,
    )
    return {}


async def _app(provider: IdentityProvider) -> Any:
    from authlib.integrations.starlette_client import OAuth  # Slow to import, and unused without a provider.

    config, metadata = provider.config, await provider.metadata()
    methods = metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
    # Providers disagree on how a secret is escaped in the Basic header.
    method = "client_secret_post" if "client_secret_post" in methods else "client_secret_basic"
    options = {
        "code_challenge_method": "S256",
        "token_endpoint_auth_method": method if config.client_secret else "none",
        "timeout": _TIMEOUT_SECONDS,
        **provider.route,
    }
    app: Any = OAuth().register(
        "provider", client_id=config.client_id, client_secret=config.client_secret, client_kwargs=options
    )
    app.server_metadata.update(metadata)
    return app


def _issuer_check(provider: IdentityProvider) -> dict[str, Any]:
    return {"iss": {"essential": True, "values": list(provider.config.issuers)}}


@contextmanager
def _asking(provider: IdentityProvider) -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except AuthlibBaseError as error:
        if error.error in _SIGN_IN_AGAIN:
            raise Unauthenticated("The identity provider did not accept the sign-in. Sign in again.") from None
        if error.error == "not_allowed":  # Keycloak's word.
            cause = "refuses offline access, so give people that role there, or set its offline_access to false"
            raise unavailable(provider.config, cause) from None
        raise unavailable(provider.config, f"cannot sign anyone in ({error.error!r:.60})") from None
    except (httpx2.HTTPError, JoseError, ValueError, RuntimeError):
        raise unavailable(provider.config, "gave no usable answer to a sign-in") from None
