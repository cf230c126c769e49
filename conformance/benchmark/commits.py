"""When a store commits. A writer tells the other gateway processes after each commit, and this listens as they do."""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psycopg

_Source = tuple[int, Callable[[], object]]
"""A descriptor that a commit makes readable, and what empties it."""


def commit_count(home: Path) -> int:
    """SQLite's own count for the embedded store: `iChange` in the WAL index, which each commit raises by one.

    Not for the process that has the store open, since closing the file would drop its locks.
    """
    with open(home / "handoff.db-shm", "rb") as index:
        return int.from_bytes(index.read(12)[8:], sys.byteorder)


@contextmanager
def commit_times(home: Path, database_url: str) -> Iterator[asyncio.Queue[float]]:
    """Without a URL, the store is the embedded one in `home`."""
    loop, times = asyncio.get_running_loop(), asyncio.Queue[float]()
    with _notifications(database_url) if database_url else _pipe(home) as (descriptor, empty):

        def hear() -> None:
            times.put_nowait(time.time())
            empty()

        loop.add_reader(descriptor, hear)
        try:
            yield times
        finally:
            loop.remove_reader(descriptor)


@contextmanager
def _notifications(url: str) -> Iterator[_Source]:
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("LISTEN handoff")
        yield connection.fileno(), lambda: list(connection.notifies(timeout=0))


@contextmanager
def _pipe(home: Path) -> Iterator[_Source]:
    path = home / "handoff.db-listeners/benchmark"
    hidden = path.with_name(".benchmark")  # A writer removes a pipe that has no reader.
    path.parent.mkdir(exist_ok=True)
    os.mkfifo(hidden)
    with open(hidden, "r+b", buffering=0) as pipe:
        hidden.rename(path)
        yield pipe.fileno(), lambda: pipe.read(4096)
