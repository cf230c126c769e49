"""The browser's session, for every page that needs to know who is there.

A page calls `signed_in`, and without a caller answers with `to_sign_in`. Each form carries `csrf_token` in a field
named `csrf`, which its handler gives to `check_csrf`.
"""

import hashlib
import hmac
import re
from typing import Any
from urllib.parse import urlencode

from itsdangerous import BadData, URLSafeTimedSerializer
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from handoff.adapters.auth.oauth_server.protocol import OAUTH_CALLER, guessable, issuer, root
from handoff.adapters.auth.oidc import login
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin.api import FIND_SESSION, SIGN_IN_WITH_CODE, SIGN_OUT, Issued
from handoff.gateway.base.caller import Caller, owner
from handoff.gateway.base.errors import Forbidden, Unauthenticated

BROWSER = "browser"

_COOKIE = "handoff-session"
_RECONFIRM_SECONDS = 1800  # Well before roles from groups lapse.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-\[\]-~]*")


async def signed_in(request: Request, gateway: Gateway) -> Caller | None:
    """Return who is signed in, if anyone. Raises `Unavailable` if it is time to ask the provider again, and the
    provider is down."""
    return await session_caller(request, gateway) or (owner(BROWSER) if gateway.settings.no_auth else None)


async def session_caller(request: Request, gateway: Gateway, fresh_within: float = _RECONFIRM_SECONDS) -> Caller | None:
    secret = read_cookie(request, gateway, _COOKIE)
    if not secret:
        return None
    try:
        session = await gateway.call(FIND_SESSION, OAUTH_CALLER, {"secret": secret})
        if session.unconfirmed_for > fresh_within:
            await login.reconfirm(gateway, session.login_id)
            session = await gateway.call(FIND_SESSION, OAUTH_CALLER, {"secret": secret})
    except Unauthenticated:
        return None
    return Caller(session.subject, frozenset(session.scopes), BROWSER, session.token_id, session.agent)


def here(request: Request) -> str:
    """Return this page's path as a value for `next`, which leaves out a proxy's path."""
    path: bytes = request.scope["raw_path"] + b"?" + request.scope["query_string"]
    return path.decode("latin-1").removesuffix("?")


def to_sign_in(request: Request, gateway: Gateway) -> Response:
    return RedirectResponse(f"{root(gateway)}/signin?{urlencode({'next': here(request)})}", 303)


def local_path(wanted: str | None) -> str:
    """Return a safe place to redirect to. `next` may lead nowhere but to the gateway's own pages."""
    return wanted if wanted and _LOCAL_PATH.fullmatch(wanted) else "/ui"


def csrf_token(request: Request, gateway: Gateway) -> str:
    secret = read_cookie(request, gateway, _COOKIE) or ""
    return hmac.new(gateway.secret("csrf"), secret.encode(), "sha256").hexdigest()


def check_csrf(request: Request, gateway: Gateway, given: object) -> None:
    if not hmac.compare_digest(csrf_token(request, gateway).encode(), str(given).encode(errors="replace")):
        raise Forbidden("The form is out of date, or came from another site. Go back, reload the page and try again.")


async def start(request: Request, gateway: Gateway, session: Issued, next_path: str | None) -> Response:
    await _revoke(request, gateway)
    response = RedirectResponse(root(gateway) + local_path(next_path), 303)
    set_cookie(request, gateway, response, _COOKIE, session.secret, session.expires_in)
    return response


async def start_from_code(request: Request, gateway: Gateway, code: str, next_path: str | None) -> Response:
    """Start a session with a one-time code. `code` comes from the operation `SESSION_CODE`. `/signin?code=...&next=...`
    calls this."""
    if request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise Unauthenticated("Another site may not sign you in. If the link is yours, paste it in the address bar.")
    with guessable(request, gateway):
        session = await gateway.call(SIGN_IN_WITH_CODE, OAUTH_CALLER, {"secret": code})
    return await start(request, gateway, session, next_path)


async def end(request: Request, gateway: Gateway, response: Response) -> None:
    await _revoke(request, gateway)
    set_cookie(request, gateway, response, _COOKIE, "", 0)


def set_cookie(request: Request, gateway: Gateway, response: Response, name: str, value: Any, seconds: int) -> None:
    # Lax, since people arrive from a client's site or the provider's.
    signed, secure = _signer(gateway, name).dumps(value), _is_secure(request, gateway)
    response.set_cookie(_named(request, gateway, name), signed, seconds, secure=secure, httponly=True, samesite="lax")
    response.headers["Cache-Control"] = "no-store"


def read_cookie(request: Request, gateway: Gateway, name: str, seconds: int | None = None) -> Any:
    try:
        return _signer(gateway, name).loads(request.cookies.get(_named(request, gateway, name), ""), seconds)
    except BadData:
        return None


async def _revoke(request: Request, gateway: Gateway) -> None:
    if secret := read_cookie(request, gateway, _COOKIE):
        await gateway.call(SIGN_OUT, OAUTH_CALLER, {"secret": secret})


def _named(request: Request, gateway: Gateway, name: str) -> str:
    """The prefix keeps a neighbouring subdomain from setting it."""
    return f"__Host-{name}" if _is_secure(request, gateway) else name


def _is_secure(request: Request, gateway: Gateway) -> bool:
    return issuer(request, gateway).startswith("https:")


def _signer(gateway: Gateway, name: str) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(gateway.secret("cookies"), name, signer_kwargs={"digest_method": hashlib.sha256})
