"""Starting and ending this machine's login."""

import re
from collections.abc import Callable
from pathlib import Path

from handoff.adapters.login import oauth
from handoff.adapters.login.device import sign_in_elsewhere
from handoff.adapters.login.loopback import has_browser, sign_in_here
from handoff.adapters.login.saved import Login, forget_login, locked, read_login, save_login
from handoff.gateway.errors import InvalidInput, Misconfigured, Unavailable
from handoff.gateway.settings import is_loopback


def gateway_url(typed: str) -> str:
    """People paste the URL that they gave their MCP client, or type the host alone."""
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
    except oauth.Refused as refusal:
        raise refusal.explained() from None


def keep(home: Path, login: Login, tell: Callable[[str], None]) -> None:
    with locked(home):
        earlier = _readable(home)
        save_login(home, login)
    if earlier and earlier.revocation_endpoint:
        try:
            oauth.revoke(earlier)
        except (Unavailable, oauth.Refused):
            tell(f"The earlier login to {earlier.url} could not be revoked. It lasts until it expires.")


def end(home: Path, *, force: bool) -> tuple[Login | None, bool]:
    """The login that there was, and whether it was revoked. An API token is not: others may use it too."""
    with locked(home):
        login, revoked = _readable(home), False
        if login and login.revocation_endpoint:
            try:
                oauth.revoke(login)
                revoked = True
            except (Unavailable, oauth.Refused):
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
