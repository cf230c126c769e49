"""The pages that start and end a session."""

import hashlib
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from handoff.adapters.pages.rendering import page
from handoff.adapters.signin import session, upstream
from handoff.adapters.signin.wire import DESK, form_of, guessable, issuer, query_of, root
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import Unauthenticated
from handoff.gateway.signin.operations import SIGN_IN_VOUCHED, SIGN_IN_WITH_TOKEN

_LOGIN_SECONDS = 900


async def sign_in(request: Request, gateway: Gateway) -> Response:
    """The form needs no CSRF token, as the server refuses a POST from another origin."""
    query = query_of(request)
    next_path = query.get("next")
    try:
        if request.method == "POST":
            form = await form_of(request)
            next_path = form.get("next", next_path)
            with guessable(request, gateway):
                issued = await gateway.call(SIGN_IN_WITH_TOKEN, DESK, {"secret": form.get("token", "").strip()})
            return await session.start(request, gateway, issued, next_path)
        if "code" in query:
            return await session.start_from_code(request, gateway, query["code"], next_path)
    except Unauthenticated as refusal:
        return _choices(request, gateway, next_path, refusal.message)
    if provider := upstream.login_providers(gateway).get(query.get("provider", "")):
        kept = await upstream.start_login(provider, _callback_url(request, gateway))
        response = RedirectResponse(kept.pop("url"), 303)
        kept |= {"provider": provider.config.name, "next": session.local_path(next_path)}
        session.set_cookie(request, gateway, response, _login_cookie(kept["state"]), kept, _LOGIN_SECONDS)
        return response
    if not next_path and await session.session_caller(request, gateway):
        return await sign_out(request, gateway)
    return _choices(request, gateway, next_path)


async def callback(request: Request, gateway: Gateway) -> Response:
    query = query_of(request)
    cookie = _login_cookie(query.get("state", ""))
    kept = session.read_cookie(request, gateway, cookie, _LOGIN_SECONDS) or {}
    provider = upstream.login_providers(gateway).get(kept.get("provider", ""))
    try:
        if provider is None:
            raise Unauthenticated("This sign-in took too long, or began in another browser. Start it again.")
        if query.get("iss", provider.config.issuer) not in provider.config.issuers:  # RFC 9207.
            raise Unauthenticated("The answer came from another provider than the one that was asked.")
        if "code" not in query:
            raise Unauthenticated(f"{provider.config.name} did not sign you in ({query.get('error', 'no code'):.60}).")
        login = await upstream.finish_login(provider, _callback_url(request, gateway), query["code"], kept)
        issued = await gateway.call(SIGN_IN_VOUCHED, DESK, login)
        response = await session.start(request, gateway, issued, kept["next"])
    except Unauthenticated as refusal:
        response = _choices(request, gateway, kept.get("next"), refusal.message)
    session.set_cookie(request, gateway, response, cookie, "", 0)
    return response


async def sign_out(request: Request, gateway: Gateway) -> Response:
    if request.method == "POST":
        form = await form_of(request)
        session.check_csrf(request, gateway, form.get("csrf"))
        query = f"?{urlencode({'next': form['next']})}" if "next" in form else ""
        response = RedirectResponse(f"{root(gateway)}/signin{query}", 303)
        await session.end(request, gateway, response)
        return response
    caller = await session.session_caller(request, gateway, fresh_within=float("inf"))
    if caller is None:
        return RedirectResponse(f"{root(gateway)}/signin", 303)
    csrf = session.csrf_token(request, gateway)
    return page(request, gateway.settings, "signin/signed_in.html", caller=caller, csrf=csrf)


def _choices(request: Request, gateway: Gateway, next_path: str | None, error: str | None = None) -> Response:
    return page(
        request,
        gateway.settings,
        "signin/signin.html",
        status=401 if error else 200,
        providers=list(upstream.login_providers(gateway)),
        next=session.local_path(next_path),
        error=error,
    )


def _callback_url(request: Request, gateway: Gateway) -> str:
    return f"{issuer(request, gateway)}/oauth/callback"


def _login_cookie(state: str) -> str:
    """One for each attempt, so that two tabs do not spoil each other's."""
    return f"handoff-login-{hashlib.sha256(state.encode()).hexdigest()[:32]}"
