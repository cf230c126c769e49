"""A token with which an agent acts as its caller, by exchange at that person's own provider."""

import hashlib
import time
from collections.abc import Awaitable, Callable
from typing import Any

from handoff.adapters.auth.oidc.login import reconfirm
from handoff.adapters.auth.oidc.providers import providers_of
from handoff.adapters.outbound.delivery.errors import NoToken, SignInNeeded
from handoff.adapters.outbound.delivery.oauth import Token, Tokens, request_token
from handoff.gateway.app import Gateway
from handoff.gateway.auth.agents.api import OAuthClient
from handoff.gateway.base.errors import Unavailable
from handoff.gateway.delivery.api import CALLER_PROOF, NOTE_EXCHANGE, CallerProof

UnderLease = Callable[..., Awaitable[Any]]
"""Calls an operation for the delivery."""


async def callers_token(
    gateway: Gateway, subject: str, client: OAuthClient, call: UnderLease, refused: str | None = None
) -> Token:
    proof: CallerProof = await call(CALLER_PROOF)
    if not proof.issuer:
        raise SignInNeeded("Theirs has ended or is not an identity provider's, or somebody else added to the task.")
    began, is_mine, error = time.monotonic(), False, None

    def exchange() -> Awaitable[Token]:
        nonlocal is_mine
        is_mine = True
        return _exchange(gateway, client, proof)

    # Two tokens of one person may carry different rights, so each is exchanged by itself.
    key = (subject, client.model_dump_json(), proof.login_id, hashlib.sha256((proof.token or "").encode()).digest())
    try:
        token = await gateway.shared(Tokens).get(key, exchange, refused)
    except NoToken as failure:
        error = failure
    if is_mine:
        outcome = "refused" if isinstance(error, SignInNeeded) else "failed" if error else "exchanged"
        await call(NOTE_EXCHANGE, seconds=time.monotonic() - began, outcome=outcome)
    if error:
        raise error
    return token


async def _exchange(gateway: Gateway, client: OAuthClient, proof: CallerProof) -> Token:
    try:
        await _check_provider(gateway, client, proof)
        subject_token = await reconfirm(gateway, proof.login_id) if proof.login_id else proof.token
    except Unavailable as outage:
        raise NoToken(outage.message) from None
    if not subject_token:
        raise SignInNeeded("The identity provider has ended their sign-in.")
    return await request_token(gateway.settings, client, subject_token)


async def _check_provider(gateway: Gateway, client: OAuthClient, proof: CallerProof) -> None:
    """A person's token goes back to its issuer and nowhere else, whichever URL a project's admin gave."""
    providers = sorted(providers_of(gateway), key=lambda each: each.config.issuer != proof.issuer)
    for provider in providers:
        if (await provider.metadata()).get("token_endpoint") == client.token_url:
            if provider.config.issuer == proof.issuer:
                return
            raise SignInNeeded(f"It takes only those of the identity provider {provider.config.name}.")
    raise NoToken(
        "Its token URL is not the `token_endpoint` of any of the gateway's identity providers, so no token is "
        "exchanged there. An admin changes it with `handoff agent add --token-url`."
    )
