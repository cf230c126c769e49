"""The three kinds of client: the built-in one, those with a metadata document, and those that register."""

import base64
import re
import time
from typing import Any
from urllib.parse import unquote, urlsplit

from starlette.requests import Request
from starlette.responses import Response

from handoff.adapters.auth.oauth_server import assertions, documents
from handoff.adapters.auth.oauth_server.protocol import (
    OAUTH_CALLER,
    OAuthError,
    Parameters,
    answer,
    body_of,
    issuer,
    json_object,
)
from handoff.gateway.app import Gateway
from handoff.gateway.auth.signin.api import CLI_CLIENT, FIND_CLIENT, REGISTER, OAuthClient
from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.settings import Settings, is_loopback

AUTH_METHODS = ("none", "client_secret_post", "client_secret_basic")

_URI = re.compile(r"(?=.{1,1000}$)[a-zA-Z][a-zA-Z0-9+.-]*:/[A-Za-z0-9._~:/?@!$&'()*+,;=%\[\]-]+")
_UNSAFE_SCHEMES = {"javascript", "vbscript", "data", "blob", "file", "filesystem", "about", "ftp", "ws", "wss"}
_MOST_REDIRECTS = 20


async def find(gateway: Gateway, client_id: str) -> OAuthClient:
    """Return the client with this id. A metadata document is read afresh for each consent, so that a change to it holds
    at once."""
    if not _has_document(client_id):
        return await _stored(gateway, client_id)
    _check_document_allowed(gateway.settings, client_id)
    document = await documents.read(gateway.settings, client_id)
    return OAuthClient(
        client_id=client_id,
        name=_name(document, client_id),
        must_sign=documents.must_sign(document),
        redirect_uris=_redirects(document),
    )


async def authenticated(request: Request, gateway: Gateway, form: Parameters, presented: str = "") -> str:
    """The id of the client that calls the token, revocation or device endpoint, with a code or token `presented`."""
    client_id, secret = _basic_credentials(request) or (form.get("client_id", ""), form.get("client_secret", ""))
    client_id = client_id or assertions.named_client(form)
    if _has_document(client_id):
        _check_document_allowed(gateway.settings, client_id)
        await assertions.check(gateway, issuer(request, gateway), client_id, form, presented)
    elif not (await _stored(gateway, client_id, secret)).authenticated:
        raise OAuthError("invalid_client", "The client's secret is missing or wrong.")
    return client_id


def redirect_for(client: OAuthClient, asked: str | None) -> str:
    """An exact match, except that a program on this computer takes whichever port is free (RFC 8252, 7.3)."""
    if asked is None and len(client.redirect_uris) == 1:
        return client.redirect_uris[0]
    if asked and _is_safe(asked):
        if client.client_id == CLI_CLIENT and asked.startswith("http:"):
            return asked
        if _portless(asked) in map(_portless, client.redirect_uris):
            return asked
    raise OAuthError("invalid_request", "redirect_uri is not one that this client registered.")


def place_of(uri: str) -> str:
    """Who receives what is sent there: a host, `localhost`, or an app's scheme such as `cursor:`."""
    parts = urlsplit(uri)
    if parts.scheme not in ("http", "https"):
        return f"{parts.scheme}:"
    return "localhost" if is_loopback(parts.hostname or "") else parts.hostname or ""


async def register(request: Request, gateway: Gateway) -> Response:
    metadata = json_object(await body_of(request, "invalid_client_metadata"), "invalid_client_metadata")
    uris, method = _redirects(metadata), metadata.get("token_endpoint_auth_method") or "none"
    if method not in AUTH_METHODS:
        raise OAuthError("invalid_client_metadata", f"token_endpoint_auth_method must be {' or '.join(AUTH_METHODS)}.")
    _check_allowed(gateway.settings, "", uris, "invalid_redirect_uri")
    asked = {"name": _name(metadata, uris[0]), "redirect_uris": uris, "confidential": method != "none"}
    client = await gateway.call(REGISTER, OAUTH_CALLER, asked)
    registered = {
        "client_id": client.client_id,
        "client_id_issued_at": int(time.time()),
        "client_name": client.name,
        "redirect_uris": uris,
        "token_endpoint_auth_method": method,
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
    }
    secret = {"client_secret": client.secret, "client_secret_expires_at": 0} if client.secret else {}
    return answer(registered | secret, 201)


async def _stored(gateway: Gateway, client_id: str, secret: str = "") -> OAuthClient:
    if client_id == CLI_CLIENT:
        return OAuthClient(client_id=CLI_CLIENT, name="Handoff CLI", redirect_uris=[])
    try:
        client = await gateway.call(FIND_CLIENT, OAUTH_CALLER, {"client_id": client_id, "secret": secret})
    except NotFound as error:
        raise OAuthError("invalid_client", error.message) from None
    _check_allowed(gateway.settings, client_id, client.redirect_uris)
    return client


def _has_document(client_id: str) -> bool:
    if not client_id.startswith("https://") or not _is_safe(client_id):
        return False
    path = urlsplit(client_id).path
    return path not in ("", "/") and not {".", ".."} & set(path.split("/"))


def _check_document_allowed(settings: Settings, client_id: str) -> None:
    if not settings.client_documents:
        raise OAuthError(
            "invalid_client",
            "This gateway takes no metadata documents (HANDOFF_CLIENT_DOCUMENTS is false). "
            "Remove the connection in the client and add it again, so that it registers.",
        )
    _check_allowed(settings, client_id, [client_id])


def _check_allowed(settings: Settings, client_id: str, uris: list[str], error: str = "invalid_client") -> None:
    """Never by name, which a client chooses for itself."""
    allowed = settings.allowed_clients
    unlisted = set(map(place_of, uris)) - set(map(str.lower, allowed))
    if allowed and unlisted and client_id not in allowed:
        advice = f"Its operator can add {', '.join(sorted(unlisted))} to HANDOFF_ALLOWED_CLIENTS."
        raise OAuthError(error, f"This gateway does not allow that client. {advice}")


def _redirects(metadata: dict[str, Any]) -> list[str]:
    uris = metadata.get("redirect_uris")
    if not isinstance(uris, list) or not 0 < len(uris) <= _MOST_REDIRECTS or not all(map(_is_safe, uris)):
        kinds = "https, http on localhost, or an app's own scheme"
        raise OAuthError(
            "invalid_redirect_uri", f"redirect_uris must list 1 to {_MOST_REDIRECTS} URLs with no fragment: {kinds}."
        )
    return uris


def _name(metadata: dict[str, Any], uri: str) -> str:
    given = metadata.get("client_name")
    name = " ".join(given.split()) if isinstance(given, str) else ""
    return "".join(filter(str.isprintable, name)).strip()[:80] or place_of(uri)[:80]


def _is_safe(uri: Any) -> bool:
    if not isinstance(uri, str) or not _URI.fullmatch(uri):
        return False
    try:
        parts = urlsplit(uri)
        if "@" in parts.netloc or parts.port == 0 or parts.scheme in _UNSAFE_SCHEMES:
            return False
    except ValueError:
        return False
    if parts.scheme == "http":
        return is_loopback(parts.hostname or "")
    return parts.scheme != "https" or bool(re.fullmatch(r"[a-z0-9.:-]+", parts.hostname or ""))


def _portless(uri: str) -> str:
    return re.sub(r"^(http://(?:\[::1\]|[^/:?]+))(?::\d+)?/?", r"\1/", uri)


def _basic_credentials(request: Request) -> tuple[str, str] | None:
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        client_id, _, secret = base64.b64decode(encoded).decode().partition(":")
    except ValueError:
        raise OAuthError("invalid_client", "The Authorization header is not valid Basic authentication.") from None
    return unquote(client_id), unquote(secret)
