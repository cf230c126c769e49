"""The gateway as an OAuth authorization server for itself, and the documents that say so."""

from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from handoff.adapters.signin import clients, consent, entrance, exchange
from handoff.adapters.signin.wire import USUAL_SCOPES, Endpoint, error_for_client, error_for_person, issuer, root
from handoff.adapters.web import with_retry_after
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import HandoffError

_RESOURCE = "/.well-known/oauth-protected-resource"
_SERVER = "/.well-known/oauth-authorization-server"

Explain = Callable[[Request, Gateway, HandoffError], Response]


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
        route("/oauth/token", exchange.token, "POST"),
        route("/oauth/revoke", exchange.revoke, "POST"),
        route("/oauth/device_authorization", exchange.device_authorization, "POST"),
        route("/oauth/authorize", consent.authorize, "GET POST", error_for_person),
        route("/oauth/device", consent.device, "GET POST", error_for_person),
        route("/oauth/callback", entrance.callback, "GET", error_for_person),
        route("/signin", entrance.sign_in, "GET POST", error_for_person),
        route("/signout", entrance.sign_out, "GET POST", error_for_person),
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
    base = issuer(request, gateway)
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
            "grant_types_supported": list(exchange.GRANTS),
            "code_challenge_methods_supported": ["S256"],
            "token_endpoint_auth_methods_supported": clients.AUTH_METHODS,
            "revocation_endpoint_auth_methods_supported": clients.AUTH_METHODS,
            "client_id_metadata_document_supported": True,
            "authorization_response_iss_parameter_supported": True,
        }
    )
