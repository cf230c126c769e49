"""Starting and ending this machine's login, with its own browser or one elsewhere."""

import os
import re
import secrets
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl

from authlib.integrations.httpx_client import OAuthError
from pydantic import BaseModel

from handoff.adapters.auth.cli_login import oauth
from handoff.adapters.auth.cli_login.saved import Login, forget_login, locked, read_login, save_login
from handoff.gateway.auth.signin.api import CLI_CLIENT
from handoff.gateway.base.backoff import backoff
from handoff.gateway.base.errors import InvalidInput, Misconfigured, Unavailable
from handoff.gateway.base.settings import is_loopback

_PATIENCE_SECONDS = 600
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Handoff</title>
<meta name="color-scheme" content="light dark">
<body style="font: 1.1rem system-ui; margin: 20vh auto; max-width: 28rem"><h1>{}</h1><p>{}</p></body></html>"""
_BACK = "You can close this tab and go back to your terminal."
_GRANT = "urn:ietf:params:oauth:grant-type:device_code"


def gateway_url(typed: str) -> str:
    """Return the gateway's own URL. People paste the URL that they gave their MCP client, or type the host alone."""
    found = re.fullmatch(
        r"(?:(https?)://)?(\[[\da-f:.]+\]|[\w.-]+)(:\d{1,5})?(/[^\s?#]*?)??(?:/(?:mcp|a2a|ui))?/*", typed.strip(), re.I
    )
    if not found:
        raise InvalidInput("The gateway's URL must look like https://handoff.example.com.")
    scheme, host, port, path = found.groups("")
    return f"{scheme or ('http' if is_loopback(host) else 'https')}://{host}{port}".lower() + path.rstrip("/")


def sign_in(url: str, tell: Callable[[str], None], *, browser: bool) -> Login:
    flow = sign_in_here if browser and has_browser() else sign_in_elsewhere
    try:
        return flow(oauth.discover(url), tell)
    except OAuthError as refusal:
        raise oauth.explained(refusal) from None


def keep(home: Path, login: Login, tell: Callable[[str], None]) -> None:
    with locked(home):
        earlier = _readable(home)
        save_login(home, login)
    if earlier and earlier.revocation_endpoint:
        try:
            oauth.revoke(earlier)
        except (Unavailable, OAuthError):
            tell(f"The earlier login to {earlier.url} could not be revoked. It lasts until it expires.")


def end(home: Path, *, force: bool) -> tuple[Login | None, bool]:
    """The login that there was, and whether it was revoked. An API token is not: others may use it too."""
    with locked(home):
        login, revoked = _readable(home), False
        if login and login.revocation_endpoint:
            try:
                oauth.revoke(login)
                revoked = True
            except (Unavailable, OAuthError):
                if not force:
                    raise Unavailable(
                        f"{login.url} did not revoke the login, so it is still saved. "
                        "Try again, or remove it from this machine with `force`."
                    ) from None
        forget_login(home)
    return login, revoked


def _readable(home: Path) -> Login | None:
    try:
        return read_login(home)
    except Misconfigured:
        return None


def has_browser(environ: Mapping[str, str] = os.environ, platform: str = sys.platform) -> bool:
    if environ.get("SSH_CONNECTION") or environ.get("SSH_TTY"):
        return False
    return platform in ("darwin", "win32") or any(map(environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def sign_in_here(metadata: oauth.Metadata, tell: Callable[[str], None]) -> Login:
    verifier = secrets.token_urlsafe(48)
    with _Listener() as listener:
        redirect_uri = f"http://127.0.0.1:{listener.server_address[1]}/callback"
        asked = {"scope": oauth.SCOPE, "redirect_uri": redirect_uri, "code_challenge_method": "S256"}
        with oauth.client_for(metadata.issuer, **asked) as client:
            address, _ = client.create_authorization_url(metadata.authorization_endpoint, listener.state, verifier)
        tell(f"Sign in with your browser. If it does not open, go to\n{address}")
        # Opening some browsers returns only when they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        answer = listener.wait()
    if "code" not in answer:
        raise OAuthError(answer.get("error", "invalid_request"), answer.get("error_description", ""))
    if answer.get("iss", metadata.issuer) != metadata.issuer:  # RFC 9207.
        raise OAuthError("invalid_request", "The answer came from another server")
    return oauth.redeem(metadata, code=answer["code"], redirect_uri=redirect_uri, code_verifier=verifier)


class _Listener(ThreadingTCPServer):
    daemon_threads = True  # Browsers open spare connections and leave them idle.

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Callback)
        self.state = secrets.token_urlsafe(24)
        self.answers = SimpleQueue[dict[str, str]]()

    def wait(self) -> dict[str, str]:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            return self.answers.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            raise OAuthError("expired_token") from None
        finally:
            self.shutdown()

    def handle_error(self, *_: Any) -> None:
        """A browser that hangs up is no news."""


class _Callback(BaseHTTPRequestHandler):
    server: _Listener

    def do_GET(self) -> None:
        answer = dict(parse_qsl(self.path.partition("?")[2]))
        if not secrets.compare_digest(answer.get("state", "").encode(), self.server.state.encode()):
            self._show(400, "This is not the sign-in that is waiting", "Use the address that your terminal shows.")
            return
        try:
            self._show(200, "Access allowed" if "code" in answer else "Not signed in", _BACK)
        finally:
            self.server.answers.put(answer)

    def log_message(self, *_: Any) -> None:
        """The request line holds the code."""

    def _show(self, status: int, heading: str, text: str) -> None:
        page = _PAGE.format(heading, text).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(page)


class _Invitation(BaseModel):
    device_code: str
    user_code: str
    verification_uri: str
    expires_in: float
    interval: float = 5


def sign_in_elsewhere(metadata: oauth.Metadata, tell: Callable[[str], None]) -> Login:
    with oauth.client_for(metadata.issuer) as client:  # authlib has no client for RFC 8628's first request.
        form = {"client_id": CLI_CLIENT, "scope": oauth.SCOPE}
        asked = client.request("POST", metadata.device_authorization_endpoint, data=form, withhold_token=True)
        invitation = _Invitation.model_validate_json(asked.content)
    tell(f"In a browser on any machine, open {invitation.verification_uri}\nand enter the code {invitation.user_code}")
    pause, deadline = max(invitation.interval, 1), time.monotonic() + invitation.expires_in
    while time.monotonic() < deadline:
        time.sleep(pause)
        try:
            return oauth.redeem(metadata, grant_type=_GRANT, device_code=invitation.device_code)
        except OAuthError as refusal:
            if refusal.error == "slow_down":
                pause += 5
            elif refusal.error != "authorization_pending":
                raise
        except Unavailable:
            pause = backoff(1, pause, 60)  # Section 3.5. A replica that restarts should not cost the person their code.
    raise OAuthError("expired_token")
