"""The pages that start and end a session, and those where a person lets a client or a device in."""

import hashlib
import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from handoff.adapters.auth.oauth_server import clients, session
from handoff.adapters.auth.oauth_server.protocol import (
    OAUTH_CALLER,
    USUAL_SCOPES,
    OAuthError,
    Parameters,
    error_fields,
    form_of,
    guessable,
    issuer,
    message,
    query_of,
    root,
)
from handoff.adapters.auth.oidc import login
from handoff.adapters.auth.oidc.login import finish_login, login_providers
from handoff.adapters.common.pages import page
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin.api import ANSWER_DEVICE, CLI_CLIENT, CONSENT, SIGN_IN_VOUCHED, SIGN_IN_WITH_TOKEN
from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import NotFound, Unauthenticated

_LOGIN_SECONDS = 900
_FRESH_SECONDS = 60  # Roles from groups should last about as long as the first access token.
_ABILITIES = {
    Scope.HANDOFF_READ: "Read the handoffs of your projects",
    Scope.HANDOFF_WRITE: "Create, take and change handoffs",
    Scope.MEMORY_READ: "Read the memory of your projects",
    Scope.MEMORY_WRITE: "Add to and change that memory",
    Scope.ADMIN: "Manage tokens, and whatever you are an admin of",
}


async def sign_in(request: Request, gateway: Gateway) -> Response:
    """Start a session from the sign-in form. The form needs no CSRF token, as the server refuses a POST from another
    origin."""
    query = query_of(request)
    next_path = query.get("next")
    try:
        if request.method == "POST":
            form = await form_of(request)
            next_path = form.get("next", next_path)
            with guessable(request, gateway):
                issued = await gateway.call(SIGN_IN_WITH_TOKEN, OAUTH_CALLER, {"secret": form.get("token", "").strip()})
            return await session.start(request, gateway, issued, next_path)
        if "code" in query:
            return await session.start_from_code(request, gateway, query["code"], next_path)
    except Unauthenticated as refusal:
        return _choices(request, gateway, next_path, refusal.message)
    if provider := login.login_providers(gateway).get(query.get("provider", "")):
        kept = await login.start_login(provider, _callback_url(request, gateway), "another" in query)
        response = RedirectResponse(kept.pop("url"), 303)
        kept |= {"provider": provider.config.name, "next": session.local_path(next_path)}
        session.set_cookie(request, gateway, response, _login_cookie(kept["state"]), kept, _LOGIN_SECONDS)
        return response
    if not next_path and await session.session_caller(request, gateway):
        return await sign_out(request, gateway)
    return _choices(request, gateway, next_path, another="another" in query)


async def callback(request: Request, gateway: Gateway) -> Response:
    query = query_of(request)
    cookie = _login_cookie(query.get("state", ""))
    kept = session.read_cookie(request, gateway, cookie, _LOGIN_SECONDS) or {}
    provider = login_providers(gateway).get(kept.get("provider", ""))
    try:
        if provider is None:
            raise Unauthenticated("This sign-in took too long, or began in another browser. Start it again.")
        if query.get("iss", provider.config.issuer) not in provider.config.issuers:  # RFC 9207.
            raise Unauthenticated("The answer came from another provider than the one that was asked.")
        if "code" not in query:
            raise Unauthenticated(f"{provider.config.name} did not sign you in ({query.get('error', 'no code'):.60}).")
        login = await finish_login(provider, _callback_url(request, gateway), query["code"], kept)
        issued = await gateway.call(SIGN_IN_VOUCHED, OAUTH_CALLER, login)
        response = await session.start(request, gateway, issued, kept["next"])
    except Unauthenticated as refusal:
        response = _choices(request, gateway, kept.get("next"), refusal.message, another=provider is not None)
    session.set_cookie(request, gateway, response, cookie, "", 0)
    return response


async def sign_out(request: Request, gateway: Gateway) -> Response:
    if request.method == "POST":
        form = await form_of(request)
        session.check_csrf(request, gateway, form.get("csrf"))
        query = {"next": form["next"]} if "next" in form else {}
        if login_providers(gateway):  # The provider's own session goes on, and would bring the same account back.
            query["another"] = "1"
        response = RedirectResponse(f"{root(gateway)}/signin?{urlencode(query)}".removesuffix("?"), 303)
        await session.end(request, gateway, response)
        return response
    caller = await session.session_caller(request, gateway, fresh_within=float("inf"))
    if caller is None:
        return RedirectResponse(f"{root(gateway)}/signin", 303)
    csrf = session.csrf_token(request, gateway)
    return page(request, gateway.settings, "signin/signed_in.html", caller=caller, csrf=csrf)


def _choices(
    request: Request, gateway: Gateway, next_path: str | None, error: str | None = None, another: bool = False
) -> Response:
    return page(
        request,
        gateway.settings,
        "signin/signin.html",
        status=401 if error else 200,
        providers=list(login.login_providers(gateway)),
        next=session.local_path(next_path),
        error=error,
        another=another,
    )


def _callback_url(request: Request, gateway: Gateway) -> str:
    return f"{issuer(request, gateway)}/oauth/callback"


def _login_cookie(state: str) -> str:
    """One for each attempt, so that two tabs do not spoil each other's."""
    return f"handoff-login-{hashlib.sha256(state.encode()).hexdigest()[:32]}"


# The pages where a person lets a client or a device in. They ask every time.


async def authorize(request: Request, gateway: Gateway) -> Response:
    query, base = query_of(request), issuer(request, gateway)
    caller = await session.session_caller(request, gateway, _FRESH_SECONDS)
    if caller is None and query["client_id"].startswith("https://"):  # A stranger cannot make the gateway fetch.
        return session.to_sign_in(request, gateway)
    client = await clients.find(gateway, query["client_id"])
    redirect_uri = clients.redirect_for(client, query.get("redirect_uri"))

    def back(**fields: str) -> Response:
        fields |= {"iss": base} | ({"state": query["state"]} if "state" in query else {})
        url = f"{redirect_uri}{'&' if '?' in redirect_uri else '?'}{urlencode(fields)}"
        return RedirectResponse(url, 303, {"Cache-Control": "no-store"})

    place = clients.place_of(redirect_uri)
    try:
        _check(query, base)
        if caller is None:
            return session.to_sign_in(request, gateway)
        scopes = [scope for scope in query.scopes() or USUAL_SCOPES if scope in caller.scopes]
        if not scopes:
            raise OAuthError("invalid_scope", "The token that you signed in with has none of the scopes asked for.")
    except OAuthError as error:
        if place != "localhost":  # Anyone can register, so this would be an open redirect (RFC 9700, 4.11.2).
            raise
        return back(**error_fields(error))

    if request.method != "POST":
        publisher = urlsplit(client.client_id).hostname
        shown = {"name": client.name, "publisher": publisher, "built_in": client.client_id == CLI_CLIENT}
        shown_too = {"redirect_uri": redirect_uri, "place": place, "user_code": None}
        # Browsers apply form-action to every hop, and a client's callback often redirects again.
        leads_to = sorted({"https:", f"{urlsplit(redirect_uri).scheme}:"})
        return _ask(request, gateway, caller, scopes, leads_to=leads_to, **shown, **shown_too)
    if not await _allowed(request, gateway):
        return back(error="access_denied", error_description="The person did not allow it.")
    given = {"client_id": client.client_id, "client_name": client.name, "redirect_uri": redirect_uri, "scopes": scopes}
    proofs = {"challenge": query["code_challenge"], "must_sign": client.must_sign}
    code = await gateway.call(CONSENT, _consenting(caller), given | proofs)
    return back(code=code.secret)


async def device(request: Request, gateway: Gateway) -> Response:
    caller = await session.session_caller(request, gateway, _FRESH_SECONDS)
    if caller is None:
        return session.to_sign_in(request, gateway)
    user_code = query_of(request).get("user_code", "").strip().upper()
    if not user_code:
        return page(request, gateway.settings, "signin/device.html", error=None)
    allow = await _allowed(request, gateway) if request.method == "POST" else None
    try:
        with guessable(request, gateway):
            asked = await gateway.call(ANSWER_DEVICE, _consenting(caller), {"secret": user_code, "allow": allow})
    except NotFound as error:
        return page(request, gateway.settings, "signin/device.html", status=404, error=error.message)
    if allow is None:
        return _ask(request, gateway, caller, asked.scopes, name="Handoff CLI", user_code=user_code)
    if allow and asked.scopes:
        return message(request, gateway, "Signed in", "You can close this page and go back to your terminal.")
    return message(request, gateway, "Denied", "The device was not let in. You can close this page.")


def _check(query: Parameters, base: str) -> None:
    if query["response_type"] != "code":
        raise OAuthError("unsupported_response_type", "response_type must be code.")
    if query.get("code_challenge_method") != "S256" or not re.fullmatch(r"[\w-]{43}", query["code_challenge"], re.A):
        raise OAuthError("invalid_request", "PKCE is required: send a code_challenge, with the method S256.")
    query.check_resources(base)


def _consenting(caller: Caller) -> Caller:
    """Anyone may consent. The core takes what they can give from their session, not from these scopes."""
    return Caller(caller.subject, frozenset({Scope.ADMIN}), caller.door, caller.token_id)


async def _allowed(request: Request, gateway: Gateway) -> bool:
    form = await form_of(request)
    session.check_csrf(request, gateway, form.get("csrf"))
    return form.get("decision") == "allow"


def _ask(request: Request, gateway: Gateway, caller: Caller, scopes: list[Scope], **shown: Any) -> Response:
    return page(
        request,
        gateway.settings,
        "signin/consent.html",
        caller=caller,
        abilities=[ability for scope, ability in _ABILITIES.items() if scope in scopes],
        csrf=session.csrf_token(request, gateway),
        here=session.here(request),
        **shown,
    )
