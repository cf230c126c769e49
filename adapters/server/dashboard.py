"""Getting a person to the dashboard: the remote gateway's, a running server's, or that of one started for them."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import quote, urlencode

from handoff.adapters.local.backend import open_backend, prepare
from handoff.adapters.server import address
from handoff.gateway.auth.signin.api import SESSION_CODE
from handoff.gateway.base.settings import Settings

_ONCE = "The link signs you in once, within two minutes. `handoff ui` makes another."


def open_dashboard(settings: Settings, show: Callable[[str, str], None]) -> None:
    """Get a person to the dashboard. `show` gets the link and words about it. If this has to start a server, it returns
    when that stops."""
    path = f"/ui/p/{quote(settings.project, safe='')}" if settings.project else "/ui"
    if settings.url:
        show(settings.url.rstrip("/") + path, "")
        return
    entrance = "/signin?" + urlencode({"code": asyncio.run(_code(settings)), "next": path})
    if url := address.find(settings):
        show(url + entrance, _ONCE)
        return
    from handoff.adapters.server import serving

    local = serving.on_a_free_port(replace(settings, host="127.0.0.1", public_url=None, grpc_port=0))
    serving.run(local, lambda server: show(server.url + entrance, f"{_ONCE}\nServing until Ctrl-C."))


async def _code(settings: Settings) -> str:
    person = replace(settings, agent=None, project=None)
    async with open_backend(person, "cli") as backend:
        return str((await backend.send(prepare(person, SESSION_CODE, {}))).secret)
