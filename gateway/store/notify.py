"""How a process that has committed tells the others on its store. That may be lost, so listeners also poll."""

import asyncio
import errno
import logging
import os
import secrets
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

logger = logging.getLogger(__name__)

_RECONNECT_SECONDS = 0.5
_POLL_SECONDS = 0.1


class Notifier(Protocol):
    in_transaction: tuple[str, ...]
    """The statements that a batch ends with."""

    def after_commit(self) -> None: ...

    async def listen(self, heard: Callable[[], None]) -> None:
        """Call `heard` after other processes' commits until cancelled. `heard` is also called whenever listening
        begins, for what may have been missed."""


class PostgresNotifier:
    """PostgreSQL's LISTEN and NOTIFY. A pooler does not pass notifications on, so behind one it polls."""

    in_transaction: tuple[str, ...] = ("NOTIFY handoff",)

    def __init__(self, options: Mapping[str, Any], *, can_listen: bool) -> None:
        self._options, self._can_listen = options, can_listen

    def after_commit(self) -> None:
        pass

    async def listen(self, heard: Callable[[], None]) -> None:
        if not self._can_listen:
            await _poll(heard)
        elif sys.platform == "win32":  # psycopg refuses the usual event loop there, which may be the caller's own.
            from anyio.from_thread import start_blocking_portal

            pass_on = partial(asyncio.get_running_loop().call_soon_threadsafe, heard)
            with start_blocking_portal(backend_options={"loop_factory": asyncio.SelectorEventLoop}) as portal:
                await asyncio.wrap_future(portal.start_task_soon(self._listen, pass_on))
        else:
            await self._listen(heard)

    async def _listen(self, heard: Callable[[], object]) -> None:
        import psycopg

        reported = None
        while True:
            try:
                connection = await psycopg.AsyncConnection.connect(**self._options, autocommit=True)
                try:
                    await connection.execute("LISTEN handoff")
                    reported = None
                    heard()
                    async for _ in connection.notifies():
                        heard()
                finally:
                    await connection.close()
            except psycopg.Error as error:
                if (cause := str(error).partition("\n")[0]) != reported:
                    logger.warning(
                        "Other processes' changes will be seen late, as PostgreSQL's LISTEN failed: %s", cause
                    )
                    reported = cause
            await asyncio.sleep(_RECONNECT_SECONDS)


class PipeNotifier:
    """Each listener keeps a named pipe in a folder beside the SQLite file, and a writer sends a byte down each."""

    in_transaction: tuple[str, ...] = ()

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def after_commit(self) -> None:
        with suppress(OSError):
            for entry in list(os.scandir(self._folder)):
                if not entry.name.startswith(".") and not entry.is_file() and not entry.is_symlink():
                    with suppress(OSError):  # A full pipe has rung already.
                        _ring(entry.path)

    async def listen(self, heard: Callable[[], None]) -> None:
        loop, name = asyncio.get_running_loop(), secrets.token_hex(8)
        hidden, path = self._folder / f".{name}", self._folder / name

        def drain() -> None:
            with suppress(BlockingIOError):
                os.read(pipe, 65536)
            heard()

        with suppress(OSError, AttributeError), ExitStack() as opened:  # Not every system or disk has named pipes.
            self._folder.mkdir(mode=0o700, exist_ok=True)
            os.mkfifo(hidden, 0o600)  # Hidden until it has its reader, or a writer would take it for a dead one.
            pipe = os.open(hidden, os.O_RDWR | os.O_NONBLOCK)
            opened.callback(os.close, pipe)
            hidden.rename(path)
            opened.callback(_remove, path)
            loop.add_reader(pipe, drain)
            opened.callback(loop.remove_reader, pipe)
            heard()
            await loop.create_future()
        await _poll(heard)


async def _poll(heard: Callable[[], None]) -> None:
    while True:
        heard()
        await asyncio.sleep(_POLL_SECONDS)


def _ring(path: str) -> None:
    try:
        pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:  # Its listener was killed.
            os.unlink(path)
        return
    try:
        os.write(pipe, b".")
    finally:
        os.close(pipe)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
