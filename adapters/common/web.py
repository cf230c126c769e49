"""What every door on HTTP shares: who is calling, the gateway's own URL, and errors as RFC 9457 problems."""

import asyncio
from collections.abc import Awaitable
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from handoff.adapters.auth.oidc.access_tokens import bearer_of
from handoff.adapters.auth.throttle import client_address
from handoff.gateway.app import Gateway
from handoff.gateway.base import errors
from handoff.gateway.base.caller import ROLE_SCOPES, Caller, Role, owner
from handoff.gateway.base.json_input import dump_json, parse_json
from handoff.gateway.base.models import Request
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.validation import BULKY_CHARACTERS, validate_and_redact

Result = TypeVar("Result")

PROBLEM_TYPE = "application/problem+json"

_CALLER, _SETTINGS = "handoff.caller", "handoff.settings"
_USUAL_SCOPES = " ".join(sorted(ROLE_SCOPES[Role.WRITER]))
_STATUSES = {
    errors.TooLarge: 413,
    errors.InvalidInput: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.RateLimited: 429,
    errors.Unavailable: 503,
}


def header(scope: Scope, name: bytes) -> str:
    """Return a request's header. `name` is in lower case."""
    for given, value in scope["headers"]:
        if given == name:
            return str(value.decode(errors="replace"))
    return ""


def trace_context(scope: Scope) -> tuple[str, str]:
    """The traceparent and tracestate headers. The second may come in several lines."""
    if not (traceparent := header(scope, b"traceparent")):
        return "", ""
    return traceparent, b",".join(value for name, value in scope["headers"] if name == b"tracestate").decode("latin-1")


def base_url(scope: Scope, settings: Settings) -> str:
    """Return the gateway's URL as this request's caller sees it. The server has checked the Host header before any door
    sees it."""
    return settings.public_url or f"{scope['scheme']}://{header(scope, b'host')}"


def caller_of(scope: Scope) -> Caller:
    caller: Caller = scope[_CALLER]
    return caller


async def identify(gateway: Gateway, door: str, authorization: str, agent: str = "", address: str = "") -> Caller:
    """Return who is calling from the values of the Authorization and Handoff-Agent headers."""
    scheme, _, token = authorization.strip().partition(" ")
    if scheme.lower() == "bearer" and token.strip():
        caller = await bearer_of(gateway, token.strip(), door, address)
    elif gateway.settings.no_auth:
        caller = owner(door)
    else:
        raise errors.Unauthenticated("Send a token as `Authorization: Bearer ...`. `handoff token create` makes one.")
    return (
        caller.claiming(validate_and_redact(Request, {"agent": unquote(agent)}, gateway.settings).request.agent)
        if agent
        else caller
    )


class protected:
    """Lets only a known caller reach the app. A class, since Starlette takes a function for a request handler."""

    def __init__(self, app: ASGIApp, gateway: Gateway, door: str) -> None:
        self._app, self._gateway, self._door = app, gateway, door

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        settings = scope[_SETTINGS] = self._gateway.settings
        given = header(scope, b"authorization"), header(scope, b"handoff-agent"), client_address(scope, settings)
        try:
            scope[_CALLER] = await identify(self._gateway, self._door, *given)
        except errors.HandoffError as refusal:
            await problem_for(refusal)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


async def read_json(body: bytes) -> Any:
    """Parse a request's body, off the event loop if it is large."""
    return await asyncio.to_thread(parse_json, body) if len(body) > BULKY_CHARACTERS else parse_json(body)


async def unless_dropped(receive: Receive, waiting: Awaitable[Result]) -> Result:
    """Stop a long wait when its client hangs up. The request's body must have been read."""

    async def hang_up() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    work, watch = asyncio.ensure_future(waiting), asyncio.ensure_future(hang_up())
    try:
        await asyncio.wait((work, watch), return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        watch.cancel()


def status_of(error: errors.HandoffError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def challenge(scope: Scope, status: int, needed: str | None = None) -> str | None:
    """WWW-Authenticate for a refusal (RFC 6750, 3; RFC 9728, 5.1). None if no other token would do better."""
    held = caller_of(scope).scopes if _CALLER in scope else frozenset()
    if status == 401:
        parameters = {"error": "invalid_token"} if header(scope, b"authorization") else {}
        parameters["scope"] = _USUAL_SCOPES
    elif status == 403 and needed and needed not in held:
        # With those that it has, as a client asks for exactly these next.
        parameters = {"error": "insufficient_scope", "scope": " ".join(sorted({*held, needed}))}
    else:
        return None
    if _SETTINGS in scope:
        resource = "/mcp" if scope["path"].rstrip("/") == "/mcp" else ""
        url = f"{base_url(scope, scope[_SETTINGS])}/.well-known/oauth-protected-resource{resource}"
        parameters["resource_metadata"] = quote(url, safe=":/[]%")
    return ", ".join(['Bearer realm="handoff"', *(f'{name}="{value}"' for name, value in parameters.items())])


class _Challenging(Response):
    """The challenge depends on the request, which a response first sees as it is sent."""

    def __init__(self, plain: Response, error: errors.HandoffError) -> None:
        super().__init__(plain.body, plain.status_code, media_type=plain.media_type)
        self._needed = error.details.get("scope")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if value := challenge(scope, self.status_code, self._needed):
            self.headers["WWW-Authenticate"] = value
        await super().__call__(scope, receive, send)


def problem_for(error: errors.HandoffError) -> Response:
    response = problem(status_of(error), error.code, error.message, **error.details)
    return _Challenging(response, error) if response.status_code in (401, 403) else with_retry_after(response, error)


def with_retry_after(response: Response, error: errors.HandoffError) -> Response:
    if isinstance(error, errors.RateLimited | errors.Unavailable):
        response.headers["Retry-After"] = str(error.details.get("retry_after", 1))
    return response


def problem(status: int, code: str, detail: str, /, **members: Any) -> Response:
    standard = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "detail": detail}
    return Response(dump_json(members | standard | {"code": code}), status, media_type=PROBLEM_TYPE)
