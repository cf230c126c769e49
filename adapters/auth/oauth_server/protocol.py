"""What the OAuth endpoints share: parameters, errors, scopes and the resource."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from handoff.adapters.auth.throttle import client_address, failed_sign_ins
from handoff.adapters.common.pages import page
from handoff.adapters.common.web import base_url, status_of
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import ROLE_SCOPES, Caller, Role, Scope
from handoff.gateway.base.errors import HandoffError, InvalidInput, NotFound, Unauthenticated
from handoff.gateway.base.json_input import parse_json

Endpoint = Callable[[Request, Gateway], Awaitable[Response]]

DOOR = "signin"
OAUTH_CALLER = Caller("", frozenset({Scope.ADMIN}), DOOR)
"""Runs the steps that come before anyone is known."""
USUAL_SCOPES = [scope for scope in Scope if scope in ROLE_SCOPES[Role.WRITER]]
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
LARGEST_BODY = 16 * 1024


class OAuthError(InvalidInput):
    """A refusal at an OAuth endpoint. `error` is OAuth's name for it."""

    def __init__(self, error: str, message: str) -> None:
        super().__init__(message)
        self.error = error


class Parameters(dict[str, str]):
    def __init__(self, encoded: bytes) -> None:
        if len(encoded) > LARGEST_BODY:
            raise OAuthError("invalid_request", f"The parameters are over {LARGEST_BODY:,} bytes.")
        pairs = parse_qsl(encoded.decode(errors="replace"))
        super().__init__(pairs)
        self.resources = [value for name, value in pairs if name == "resource"]
        if len(pairs) - len(self.resources) != len(self.keys() - {"resource"}):  # RFC 6749, 3.1.
            raise OAuthError("invalid_request", "A parameter is given twice. Give each once.")

    def __missing__(self, name: str) -> str:
        raise OAuthError("invalid_request", f"{name} is missing. Parameters are sent form-encoded.")

    def scopes(self) -> list[Scope]:
        """Return the scopes that are asked for. Many clients add names of their own, such as `openid`, which are passed
        over (RFC 6749, 3.3)."""
        return [
            scope for scope in (*USUAL_SCOPES, Scope.ADMIN) if scope in self.get("scope", "").replace(",", " ").split()
        ]

    def check_resources(self, base: str) -> None:
        """Refuse a request for another resource, as in RFC 8707. The gateway issues tokens for itself alone."""
        for resource in self.resources:
            if "#" in resource or not _canonical(resource).startswith(_canonical(base)):
                raise OAuthError("invalid_target", f"resource must be this gateway: {base}/mcp or {base}.")


def query_of(request: Request) -> Parameters:
    return Parameters(request.scope["query_string"])


async def form_of(request: Request) -> Parameters:
    return Parameters(await body_of(request))


async def body_of(request: Request, error: str = "invalid_request") -> bytes:
    """Anyone may call these endpoints, so a body that is declared too large is never read."""
    if int(request.headers.get("content-length") or 0) > LARGEST_BODY:
        raise OAuthError(error, f"The request is over {LARGEST_BODY:,} bytes.")
    return await request.body()


def json_object(body: bytes, error: str, largest: int = LARGEST_BODY) -> dict[str, Any]:
    try:
        found = parse_json(body) if len(body) <= largest else None
    except InvalidInput:
        found = None
    if not isinstance(found, dict):
        raise OAuthError(error, f"A client's metadata must be a JSON object of at most {largest:,} bytes.")
    return found


def issuer(request: Request, gateway: Gateway) -> str:
    return base_url(request.scope, gateway.settings)


def root(gateway: Gateway) -> str:
    """The path that a proxy puts before the gateway's own."""
    return urlsplit(gateway.settings.public_url or "").path


@contextmanager
def guessable(request: Request, gateway: Gateway) -> Iterator[None]:
    """Counts a wrong token or code against the address that sent it."""
    failures, address = failed_sign_ins(gateway), client_address(request.scope, gateway.settings)
    failures.check(address)
    try:
        yield
    except (Unauthenticated, NotFound):
        failures.note(address)
        raise


def answer(body: dict[str, Any], status: int = 200) -> Response:
    return JSONResponse(body, status, {"Cache-Control": "no-store", "Pragma": "no-cache"})


def error_fields(error: HandoffError) -> dict[str, str]:
    usual = {429: "temporarily_unavailable", 500: "server_error", 503: "temporarily_unavailable"}
    name = error.error if isinstance(error, OAuthError) else usual.get(status_of(error), "invalid_request")
    return {"error": name, "error_description": error.message}


def error_for_client(request: Request, gateway: Gateway, error: HandoffError) -> Response:
    fields = error_fields(error)
    if fields["error"] != "invalid_client":
        return answer(fields, status_of(error))
    response = answer(fields, 401)
    response.headers["WWW-Authenticate"] = 'Basic realm="handoff"'
    return response


def error_for_person(request: Request, gateway: Gateway, error: HandoffError) -> Response:
    return message(request, gateway, "Cannot sign in", error.message, status_of(error))


def message(request: Request, gateway: Gateway, title: str, text: str, status: int = 200) -> Response:
    return page(request, gateway.settings, "signin/message.html", status=status, title=title, text=text)


def _canonical(url: str) -> str:
    origin, path = "/".join(url.split("/")[:3]).lower(), "/".join(url.partition("?")[0].split("/")[3:])
    origin = origin.partition("?")[0].removesuffix(":443" if origin.startswith("https:") else ":80")
    return f"{origin}/{path}".rstrip("/") + "/"
