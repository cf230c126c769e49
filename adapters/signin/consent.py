"""The pages where a person lets a client or a device in. They ask every time."""

import re
from typing import Any
from urllib.parse import urlencode, urlsplit

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from handoff.adapters.pages.rendering import page
from handoff.adapters.signin import clients, session
from handoff.adapters.signin.wire import (
    USUAL_SCOPES,
    OAuthError,
    Parameters,
    error_fields,
    form_of,
    guessable,
    issuer,
    message,
    query_of,
)
from handoff.gateway.access.caller import Caller, Scope
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import NotFound
from handoff.gateway.signin.models import CLI_CLIENT
from handoff.gateway.signin.operations import ANSWER_DEVICE, CONSENT

_FRESH_SECONDS = 60  # Roles from groups should last about as long as the first access token.
_ABILITIES = {
    Scope.HANDOFF_READ: "Read the handoffs of your projects",
    Scope.HANDOFF_WRITE: "Create, take and change handoffs",
    Scope.MEMORY_READ: "Read the memory of your projects",
    Scope.MEMORY_WRITE: "Add to and change that memory",
    Scope.ADMIN: "Manage tokens, and whatever you are an admin of",
}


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
    code = await gateway.call(CONSENT, _consenting(caller), given | {"challenge": query["code_challenge"]})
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
