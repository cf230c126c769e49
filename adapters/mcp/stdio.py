"""MCP over standard input and output, on the embedded store or the gateway at `HANDOFF_URL`."""

import asyncio
import codecs
import os
import signal
import threading
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, suppress
from functools import cache, partial
from typing import Any, cast

import anyio
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from handoff.adapters.local.backend import Backend, open_backend, with_host
from handoff.adapters.mcp import DOOR
from handoff.adapters.mcp.framing import parse_error
from handoff.adapters.mcp.server import Context, agent_named, build_server, client_name
from handoff.adapters.mcp.toolsets import configured
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs.api import CREATE, RESUME


def serve_stdio(settings: Settings) -> None:
    """Returns when the client closes standard input, or sends SIGINT or SIGTERM."""
    asyncio.run(_serve(settings, configured(settings.toolsets)))


async def _serve(settings: Settings, toolsets: frozenset[str]) -> None:
    async def readable_lines() -> AsyncIterator[str]:
        async for line in _input_lines():
            if not (message := line.removeprefix(codecs.BOM_UTF8).strip()):
                continue
            if refusal := parse_error(message, settings):
                await outgoing.send(SessionMessage(refusal))
            else:
                yield message.decode()

    # The SDK only iterates over the one, and writes and flushes the other.
    lines, output = cast("anyio.AsyncFile[str]", readable_lines()), cast("anyio.AsyncFile[str]", _Output())
    async with AsyncExitStack() as cleanup, stdio_server(lines, output) as (incoming, outgoing):
        backend = _LazyBackend(settings, cleanup)
        server = build_server(lambda ctx: partial(backend.call, ctx), toolsets)
        await server.run(incoming, outgoing, server.create_initialization_options())


async def _input_lines() -> AsyncIterator[bytes]:
    """A signal counts as the end of input, so that the store is closed. The SDK's own reader cannot be interrupted."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

    def put(line: bytes) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(lines.put_nowait, line)

    # On Windows, whatever else touches standard input waits for the read below, and some libraries do as they load.
    wire = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def read() -> None:
        # Not `sys.stdin`: Python aborts at exit if a thread is still reading that.
        with suppress(OSError), open(wire, "rb") as stdin:
            for line in stdin:
                put(line)
        put(b"")

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: put(b""))
    threading.Thread(target=read, daemon=True).start()
    while line := await lines.get():
        yield line


class _Output:
    """Writes at once, where the SDK's own takes two turns on another thread for each reply."""

    def __init__(self) -> None:
        self._wire = os.dup(1)
        with suppress(OSError):
            os.dup2(2, 1)  # A stray print must not reach the client.

    async def write(self, text: str) -> None:
        # A client that has gone needs no reply, and the end of its input stops the server.
        with suppress(OSError), open(self._wire, "wb", closefd=False) as wire:
            wire.write(text.encode())

    async def flush(self) -> None:
        pass


class _LazyBackend:
    """Opens at the first call, since clients leave out a server that is slow to list its tools.

    If it cannot open, that call fails with the reason, and the next one tries again.
    """

    def __init__(self, settings: Settings, cleanup: AsyncExitStack) -> None:
        self._settings = settings
        self._cleanup = cleanup
        self._agent_named = cache(partial(agent_named, settings))
        self._opening = asyncio.Lock()
        self._backend: Backend | None = None

    async def call(self, ctx: Context, operation: Operation[Any, Any], arguments: Mapping[str, Any]) -> Any:
        async with self._opening:
            if self._backend is None:
                self._backend = await self._cleanup.enter_async_context(open_backend(self._settings, DOOR))
        agent = self._agent_named(client_name(ctx))
        if operation not in (CREATE, RESUME):
            return await self._backend.call(operation, with_host(operation.name, arguments), agent)
        session_id = arguments.get("session_id") or _harness_session(ctx, agent)
        return await self._backend.call(operation, {**arguments, "session_id": session_id}, agent)


def _harness_session(ctx: Context, agent: str | None) -> str | None:
    """The id that the harness's hooks report. Any program that Claude Code starts inherits its variable."""
    inherited = os.environ.get("CLAUDE_CODE_SESSION_ID") if agent == "claude-code" else None
    session_id = (ctx.meta or {}).get("sessionId") or inherited
    return session_id if isinstance(session_id, str) and len(session_id) < 200 and session_id.isprintable() else None
