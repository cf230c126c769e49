"""`handoff demo --ui`: a scratch gateway that is filled and left running."""

import asyncio
import signal
import tempfile
from dataclasses import replace
from pathlib import Path

from handoff.adapters.demo.story import StoryClock, play, settings_for
from handoff.adapters.server.serving import on_a_free_port, running
from handoff.gateway.auth.signin.api import SESSION_CODE
from handoff.gateway.base.settings import Settings


def run_demo(port: int) -> None:
    with tempfile.TemporaryDirectory(prefix="handoff-demo-") as home:
        settings = on_a_free_port(replace(settings_for(Path(home)), port=port))
        if settings.port != port:
            print(f"Port {port} is taken, so the demo uses a free one.")
        asyncio.run(_run(settings))
    print("\nThe scratch store is gone. For the dashboard of your own: handoff ui")


async def _run(settings: Settings) -> None:
    stop, loop, clock = asyncio.Event(), asyncio.get_running_loop(), StoryClock()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *signalled: loop.call_soon_threadsafe(stop.set))
    async with running(settings, clock) as server:
        print("Filling a scratch gateway over A2A, MCP and HTTP. The story is made up, and model-written.", flush=True)
        token = await play(server, clock)
        code = await server.gateway.call(SESSION_CODE, await server.gateway.authenticate(token, "cli"), {})
        print(f"\nOpen this link, which signs you in once:\n  {server.url}/signin?code={code.secret}")
        print(f"\nTo sign in again, or to connect an agent, use this token:\n  {token}")
        print("\nCtrl-C stops the gateway and erases its store.", flush=True)
        await stop.wait()
