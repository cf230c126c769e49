"""Signing in with this machine's browser: a code with PKCE, sent back to a loopback port (RFC 8252)."""

import os
import secrets
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from queue import Empty, SimpleQueue
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlencode

from authlib.oauth2.rfc7636 import create_s256_code_challenge

from handoff.adapters.login import oauth
from handoff.adapters.login.saved import Login
from handoff.gateway.signin.models import CLI_CLIENT

_PATIENCE_SECONDS = 600
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Handoff</title>
<meta name="color-scheme" content="light dark">
<body style="font: 1.1rem system-ui; margin: 20vh auto; max-width: 28rem"><h1>{}</h1><p>{}</p></body></html>"""
_BACK = "You can close this tab and go back to your terminal."


def has_browser(environ: Mapping[str, str] = os.environ, platform: str = sys.platform) -> bool:
    if environ.get("SSH_CONNECTION") or environ.get("SSH_TTY"):
        return False
    return platform in ("darwin", "win32") or any(map(environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def sign_in_here(metadata: oauth.Metadata, tell: Callable[[str], None]) -> Login:
    verifier = secrets.token_urlsafe(48)
    with _Listener() as listener:
        redirect_uri = f"http://127.0.0.1:{listener.server_address[1]}/callback"
        request = {
            "response_type": "code",
            "client_id": CLI_CLIENT,
            "redirect_uri": redirect_uri,
            "scope": oauth.SCOPE,
            "state": listener.state,
            "code_challenge": create_s256_code_challenge(verifier),
            "code_challenge_method": "S256",
        }
        address = f"{metadata.authorization_endpoint}?{urlencode(request)}"
        tell(f"Sign in with your browser. If it does not open, go to\n{address}")
        # Opening some browsers returns only when they are closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        answer = listener.wait()
    if "code" not in answer:
        raise oauth.Refused(answer.get("error", "invalid_request"), answer.get("error_description", ""))
    if answer.get("iss", metadata.issuer) != metadata.issuer:  # RFC 9207.
        raise oauth.Refused("invalid_request", "The answer came from another server")
    return oauth.redeem(
        metadata,
        grant_type="authorization_code",
        code=answer["code"],
        redirect_uri=redirect_uri,
        code_verifier=verifier,
    )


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
            raise oauth.Refused("expired_token") from None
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
