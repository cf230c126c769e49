"""The endpoints that clients call for tokens, and the documents that say where they are."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from handoff.adapters.auth.oauth_server import clients, documents, pages
from handoff.adapters.auth.oauth_server.protocol import (
    DEVICE_GRANT,
    OAUTH_CALLER,
    USUAL_SCOPES,
    Endpoint,
    OAuthError,
    answer,
    error_for_client,
    error_for_person,
    form_of,
    issuer,
    root,
)
from handoff.adapters.auth.oidc import login
from handoff.adapters.auth.signatures import ALGORITHMS
from handoff.adapters.auth.throttle import client_address, failed_sign_ins
from handoff.adapters.common.web import with_retry_after
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin import api as signin
from handoff.gateway.auth.signin.api import CLI_CLIENT, Outcome
from handoff.gateway.base.errors import HandoffError

_RESOURCE = "/.well-known/oauth-protected-resource"
_SERVER = "/.well-known/oauth-authorization-server"

Explain = Callable[[Request, Gateway, HandoffError], Response]
GRANTS = {
    "authorization_code": (signin.REDEEM_CODE, "code"),
    "refresh_token": (signin.REFRESH, "refresh_token"),
    DEVICE_GRANT: (signin.REDEEM_DEVICE, "device_code"),
}


def routes(gateway: Gateway) -> list[BaseRoute]:
    def route(path: str, endpoint: Endpoint, methods: str, explain: Explain = error_for_client) -> Route:
        async def handle(request: Request) -> Response:
            try:
                return await endpoint(request, gateway)
            except HandoffError as error:
                return with_retry_after(explain(request, gateway, error), error)

        return Route(path, handle, methods=methods.split())

    # Under a proxy's path, clients look for the documents at the host's root, with that path after them.
    prefixes = sorted({"", root(gateway)})
    return [
        *(route(f"{_RESOURCE}{prefix}{door}", _resource, "GET") for prefix in prefixes for door in ("", "/mcp")),
        *(route(f"{_SERVER}{prefix}", _server, "GET") for prefix in prefixes),
        route("/oauth/register", clients.register, "POST"),
        route("/oauth/token", token, "POST"),
        route("/oauth/revoke", revoke, "POST"),
        route("/oauth/device_authorization", device_authorization, "POST"),
        route("/oauth/authorize", pages.authorize, "GET POST", error_for_person),
        route("/oauth/device", pages.device, "GET POST", error_for_person),
        route("/oauth/callback", pages.callback, "GET", error_for_person),
        route("/signin", pages.sign_in, "GET POST", error_for_person),
        route("/signout", pages.sign_out, "GET POST", error_for_person),
    ]


async def _resource(request: Request, gateway: Gateway) -> Response:
    """RFC 9728. Clients ask for every scope that is listed, so `admin` is not."""
    base = issuer(request, gateway)
    return JSONResponse(
        {
            "resource": f"{base}/mcp" if request.url.path.endswith("/mcp") else base,
            "resource_name": "Handoff",
            "authorization_servers": [base],
            "scopes_supported": USUAL_SCOPES,
            "bearer_methods_supported": ["header"],
        }
    )


async def _server(request: Request, gateway: Gateway) -> Response:
    """RFC 8414."""
    base, takes_documents = issuer(request, gateway), gateway.settings.client_documents
    proofs = {"auth_methods": list(clients.AUTH_METHODS)}
    if takes_documents:
        proofs = {
            "auth_methods": [*clients.AUTH_METHODS, documents.PRIVATE_KEY_JWT],
            "auth_signing_alg_values": ALGORITHMS,
        }
    return JSONResponse(
        {
            "issuer": base,
            "authorization_endpoint": f"{base}/oauth/authorize",
            "token_endpoint": f"{base}/oauth/token",
            "registration_endpoint": f"{base}/oauth/register",
            "revocation_endpoint": f"{base}/oauth/revoke",
            "device_authorization_endpoint": f"{base}/oauth/device_authorization",
            "scopes_supported": USUAL_SCOPES,
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "grant_types_supported": list(GRANTS),
            "code_challenge_methods_supported": ["S256"],
            **{f"token_endpoint_{name}_supported": values for name, values in proofs.items()},
            **{f"revocation_endpoint_{name}_supported": values for name, values in proofs.items()},
            "client_id_metadata_document_supported": takes_documents,
            "authorization_response_iss_parameter_supported": True,
        }
    )


async def token(request: Request, gateway: Gateway) -> Response:
    try:
        return await _exchange(request, gateway)
    except OAuthError as refusal:
        if refusal.error in ("invalid_grant", "invalid_client"):  # Only now: a hosted client's users share an address.
            failures, address = failed_sign_ins(gateway), client_address(request.scope, gateway.settings)
            failures.check(address)
            failures.note(address)
        raise


async def _exchange(request: Request, gateway: Gateway) -> Response:
    form = await form_of(request)
    if form["grant_type"] not in GRANTS:
        advice = "A machine uses an API token, or client credentials at the identity provider."
        raise OAuthError("unsupported_grant_type", f"grant_type must be one of {', '.join(GRANTS)}. {advice}")
    operation, secret = GRANTS[form["grant_type"]]
    form.check_resources(issuer(request, gateway))
    exchange = {
        "client_id": await clients.authenticated(request, gateway, form, form.get(secret, "")),
        "secret": form[secret],
        "redirect_uri": form.get("redirect_uri"),
        "verifier": form.get("code_verifier"),
        "scopes": form.scopes(),
    }
    if operation is signin.REFRESH:
        checked = _granted(await gateway.call(signin.CHECK_REFRESH, OAUTH_CALLER, exchange))
        await login.reconfirm(gateway, checked.login_id or "")
    outcome = _granted(await gateway.call(operation, OAUTH_CALLER, exchange))
    issued = outcome.model_dump(include={"access_token", "refresh_token", "expires_in", "scope"})
    return answer(issued | {"token_type": "Bearer"})


async def revoke(request: Request, gateway: Gateway) -> Response:
    form = await form_of(request)
    client_id = await clients.authenticated(request, gateway, form, form.get("token", ""))
    _granted(await gateway.call(signin.REVOKE, OAUTH_CALLER, {"client_id": client_id, "secret": form["token"]}))
    return answer({})


async def device_authorization(request: Request, gateway: Gateway) -> Response:
    """Start a device's sign-in, as in RFC 8628. It has no redirect to tell one client from another, so only the
    built-in one may use it."""
    form, base = await form_of(request), issuer(request, gateway)
    if await clients.authenticated(request, gateway, form) != CLI_CLIENT:
        raise OAuthError("unauthorized_client", f"Only {CLI_CLIENT} may use the device flow. Use the code flow.")
    form.check_resources(base)
    device = await gateway.call(signin.START_DEVICE, OAUTH_CALLER, {"scopes": form.scopes() or USUAL_SCOPES})
    return answer(
        {
            "device_code": device.secret,
            "user_code": device.user_code,
            "verification_uri": f"{base}/oauth/device",
            "verification_uri_complete": f"{base}/oauth/device?user_code={device.user_code}",
            "expires_in": device.expires_in,
            "interval": device.interval,
        }
    )


def _granted(outcome: Outcome) -> Outcome:
    if outcome.error:
        raise OAuthError(outcome.error, outcome.description)
    return outcome
