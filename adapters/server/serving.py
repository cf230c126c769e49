"""Running the server: its socket, its background work, and a clean stop."""

import asyncio
import ctypes
import errno
import gc
import os
import platform
import signal
import socket
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from dataclasses import replace
from multiprocessing.connection import Connection, wait
from typing import NamedTuple
from urllib.parse import urlsplit

import uvicorn
from uvicorn.loops.auto import auto_loop_factory

from handoff.adapters.auth.throttle import proxy_networks
from handoff.adapters.server.address import published
from handoff.adapters.server.app import open_app
from handoff.adapters.server.connections import Connections
from handoff.adapters.server.jobs import background_jobs
from handoff.adapters.server.logs import announce, logger, start_logging
from handoff.gateway.admin import metrics_export
from handoff.gateway.app import Gateway
from handoff.gateway.auth.api import TOKEN_CREATE
from handoff.gateway.base.caller import OWNER, Role, owner
from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.files import create_private_file
from handoff.gateway.base.settings import Settings, is_loopback
from handoff.gateway.telemetry.export import start_exporting

# Windows has no SIGTERM to send. Service managers there send Ctrl-Break.
STOP_SIGNALS = (signal.SIGINT, getattr(signal, "SIGBREAK", signal.SIGTERM))
_GRACE_SECONDS = 10
LONGEST_STOP_SECONDS = 25  # Within the 30 that Kubernetes allows.
# Longer than clients and load balancers keep an idle connection, so that they close it and never race us.
_KEEP_ALIVE_SECONDS = 75
_SHORT_COLLECTIONS = (10_000, 5, 100)  # Every thread waits for one, so each looks at few objects.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # From malloc.h.


class Server(NamedTuple):
    url: str
    gateway: Gateway
    access: str
    """How to get in, in words."""


class Inheritance(NamedTuple):
    """What a worker has from its supervisor."""

    listener: socket.socket
    lifeline: Connection
    """It closes when the supervisor stops or is gone."""
    serves_grpc: bool


def serve(settings: Settings) -> None:
    run(settings, lambda server: announce(settings, server.url, server.access))


def run(settings: Settings, on_ready: Callable[[Server], None], shared: Inheritance | None = None) -> None:
    """Serve until SIGINT or SIGTERM."""
    start_logging(settings)
    start_exporting(serving=True)
    _give_memory_back()
    # A small write needs the GIL dozens of times, and each time waits this long for a thread with a large request.
    sys.setswitchinterval(0.0005)
    # The usual event loop of Windows cannot share a socket with another process.
    with asyncio.Runner(loop_factory=auto_loop_factory(use_subprocess=bool(shared))) as runner:
        runner.run(_serve(settings, on_ready, shared))


def _give_memory_back() -> None:
    """Left alone, glibc keeps a heap for each thread, and each stays as large as its largest requests made it."""
    if platform.libc_ver()[0] == "glibc":
        for option, value in {_M_MMAP_THRESHOLD: 2**20, _M_TRIM_THRESHOLD: 2**23, _M_ARENA_MAX: 2}.items():
            ctypes.CDLL(None).mallopt(option, value)


@asynccontextmanager
async def running(
    settings: Settings, clock: Callable[[], int] | None = None, shared: Inheritance | None = None
) -> AsyncIterator[Server]:
    with shared.listener if shared else listen(settings) as listener:
        url = url_of(listener)
        # gRPC starts before the app, whose task group would wrap its refusal in an ExceptionGroup.
        async with (
            Gateway(settings, clock) as gateway,
            metrics_export.while_serving(gateway),
            _grpc(gateway, url, shared),
            open_app(gateway) as app,
        ):
            access = "" if shared else await ensure_owner_token(gateway)
            config = uvicorn.Config(
                app,
                interface="asgi3",
                http=Connections(settings).protocol(),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,  # A path or a query may hold a name or search words.
                server_header=False,
                proxy_headers=False,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
            server = EmbeddedUvicorn(config)
            serving = asyncio.create_task(server.serve([listener]))
            try:
                async with background_jobs(gateway):
                    yield Server(url, gateway, access)
            finally:
                gateway.drain()
                server.should_exit = True
                await serving


def _grpc(gateway: Gateway, url: str, shared: Inheritance | None) -> AbstractAsyncContextManager[None]:
    if not gateway.settings.grpc_port or (shared and not shared.serves_grpc):
        return nullcontext()
    try:
        from handoff.adapters.a2a.grpc_server import serving_grpc
    except ImportError:
        raise Misconfigured(
            "gRPC needs an extra. Run `pip install '.[grpc]'` in your clone of Handoff, or unset HANDOFF_GRPC_PORT."
        ) from None
    return serving_grpc(gateway, gateway.settings.public_url or url, _GRACE_SECONDS)


class EmbeddedUvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Whoever runs the server decides when it stops.


async def _serve(settings: Settings, on_ready: Callable[[Server], None], shared: Inheritance | None) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def begin_stopping(*signalled: object) -> None:
        watchdog = threading.Timer(LONGEST_STOP_SECONDS, _stop_now)
        watchdog.daemon = True
        watchdog.start()
        if not loop.is_closed():
            loop.call_soon_threadsafe(stop.set)

    def follow(lifeline: Connection) -> None:
        wait([lifeline])
        begin_stopping()

    for number in STOP_SIGNALS:
        signal.signal(number, begin_stopping)
    if shared:
        threading.Thread(target=follow, args=(shared.lifeline,), daemon=True).start()
    async with running(settings, shared=shared) as server:
        with published(settings, server.url):
            on_ready(server)
            gc.freeze()  # What start-up made lives for good, and need not be walked again.
            gc.set_threshold(*_SHORT_COLLECTIONS)
            await stop.wait()


def _stop_now() -> None:
    """Safe, as a write is acknowledged only once it is on disk."""
    logger.error("Still stopping after %s s, perhaps because the store does not answer. Exiting.", LONGEST_STOP_SECONDS)
    os._exit(1)


async def ensure_owner_token(gateway: Gateway) -> str:
    """Makes the owner's first token. It goes to a file, since whatever a server prints ends up in a log."""
    if gateway.settings.no_auth:
        return "No token is needed (--no-auth)."
    path = gateway.settings.home / "owner-token"
    if not path.exists() and not await gateway.ever_had_token(OWNER):
        made = await gateway.call(TOKEN_CREATE, owner("cli"), {"subject": OWNER, "role": Role.ADMIN})
        create_private_file(path, made.token + "\n")
    return f"The owner's token is in {path}." if path.exists() else "`handoff token create` makes a token."


def listen(settings: Settings) -> socket.socket:
    proxy_networks(settings.trusted_proxies)  # A bad one stops the start, rather than every request.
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


def on_a_free_port(settings: Settings) -> Settings:
    """Keep the port of the settings, unless it is taken."""
    try:
        listen(settings).close()
    except Misconfigured:
        return replace(settings, port=0)
    return settings


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
