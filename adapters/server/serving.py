"""Running the server: its socket, its background work, and a clean stop."""

import asyncio
import errno
import gc
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn
from uvicorn.loops.auto import auto_loop_factory

from handoff.adapters.server.app import open_app
from handoff.adapters.server.background import doing_chores
from handoff.gateway.access.caller import OWNER, Role, owner
from handoff.gateway.access.operations import TOKEN_CREATE
from handoff.gateway.dispatcher import Gateway, system_clock
from handoff.gateway.errors import Misconfigured
from handoff.gateway.private_files import create_private_file
from handoff.gateway.settings import Settings, is_loopback
from handoff.gateway.telemetry import start_exporting

_GRACE_SECONDS = 10
# Longer than clients and load balancers keep an idle connection, so that they close it and never race us.
_KEEP_ALIVE_SECONDS = 75


class Server(NamedTuple):
    url: str
    gateway: Gateway
    access: str
    """How to get in, in words."""


def serve(settings: Settings) -> None:
    """Until SIGINT or SIGTERM."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    start_exporting()
    with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
        runner.run(_serve(settings))


@asynccontextmanager
async def running(settings: Settings, clock: Callable[[], int] = system_clock) -> AsyncIterator[Server]:
    with _listen(settings) as listener:
        url = _url_of(listener)
        # gRPC starts before the app, whose task group would wrap its refusal in an ExceptionGroup.
        async with Gateway(settings, clock) as gateway, _grpc(gateway, url), open_app(gateway) as app:
            access = "No token is needed (--no-auth)." if settings.no_auth else await _owners_token(gateway)
            config = uvicorn.Config(
                app,
                interface="asgi3",
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,  # A path or a query may hold a name or search words.
                server_header=False,
                proxy_headers=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            server = _Uvicorn(config)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                async with doing_chores(gateway):
                    yield Server(url, gateway, access)
            finally:
                gateway.drain()
                server.should_exit = True
                await serving


def _grpc(gateway: Gateway, url: str) -> AbstractAsyncContextManager[None]:
    if not gateway.settings.grpc_port:
        return nullcontext()
    try:
        from handoff.adapters.a2a.grpc_server import serving_grpc
    except ImportError:
        raise Misconfigured(
            "gRPC needs an extra. Run `pip install 'handoff-gateway[grpc]'`, or unset HANDOFF_GRPC_PORT."
        ) from None
    return serving_grpc(gateway, gateway.settings.public_url or url, _GRACE_SECONDS)


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Whoever runs the server decides when it stops.


async def _serve(settings: Settings) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    async with running(settings) as server:
        public = settings.public_url or server.url
        print(f"Handoff is listening at {server.url}", file=sys.stderr)
        print(f"  A2A   {public}/a2a\n  MCP   {public}/mcp\n  HTTP  {public}/openapi.json", file=sys.stderr)
        if settings.grpc_port:
            print(f"  gRPC  port {settings.grpc_port}", file=sys.stderr)
        print(server.access, file=sys.stderr)
        gc.freeze()  # What start-up made lives for good, and need not be walked again.
        await stop.wait()


async def _owners_token(gateway: Gateway) -> str:
    """It goes to a file, since whatever a server prints ends up in a log."""
    path = gateway.settings.home / "owner-token"
    if not path.exists() and not await gateway.ever_had_token(OWNER):
        made = await gateway.call(TOKEN_CREATE, owner("cli"), {"subject": OWNER, "role": Role.ADMIN})
        create_private_file(path, made.token + "\n")
    return f"The owner's token is in {path}." if path.exists() else "`handoff token create` makes a token."


def _listen(settings: Settings) -> socket.socket:
    reachable_at = (settings.host, urlsplit(settings.public_url or "//localhost").hostname or "")
    if settings.no_auth and not all(map(is_loopback, reachable_at)):
        raise Misconfigured("--no-auth works on loopback only. Drop it, or drop --host and HANDOFF_PUBLIC_URL.")
    host = settings.host.strip("[]")
    try:
        return socket.create_server(
            (host, settings.port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
        )
    except (OSError, TypeError) as error:
        in_use = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = "something else listens there" if in_use else "it is not an address that this process may use"
        raise Misconfigured(f"Cannot listen on {host}:{settings.port}: {cause}. Change --host or --port.") from None


def _url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
