"""How much of a send is under the write lock, and what a search costs just after a burst of sends."""

import asyncio
import multiprocessing
import threading
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import SUBMITTED, delegations
from conformance.benchmark.load import rate
from conformance.benchmark.report import Effort, show
from conformance.postgresql import scratch_postgresql
from conformance.wire import Link
from handoff import Client
from handoff.adapters.server.serving import running
from handoff.gateway.base.settings import Settings

_DELAY_SECONDS = 0.001
_CONNECTIONS = 64


def run(effort: Effort) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    delayed: dict[str, list[float]] = defaultdict(list)
    searches: dict[str, list[float]] = defaultdict(list)
    with scratch_postgresql() as postgresql:
        for _ in range(effort.rounds):
            for name, url in (("SQLite", None), ("PostgreSQL", postgresql.new_database())):
                shares[name].append(100 * uvloop.run(_share_under_lock(url, effort.seconds)))
            for figures, found in ((delayed, _held(postgresql.new_database(), effort)), (searches, _searches(effort))):
                for name, value in found.items():
                    figures[name].append(value)
    show("Share of the gateway's CPU time that is under the lock, in percent", shares)
    show(f"On PostgreSQL with {_DELAY_SECONDS * 1000:.0f} ms of delay, {_CONNECTIONS} connections", delayed)
    show("A search for a common word on SQLite, ms", searches)


def _send(url: str, token: str, seconds: float, connections: int = 16) -> float:
    headers = processes.Running(url, 0, Path(), token).headers
    return uvloop.run(rate(f"{url}/a2a", headers, delegations(), SUBMITTED, seconds, connections))


async def _share_under_lock(database_url: str | None, seconds: float) -> float:
    """The gateway runs here, where its writer thread's time can be read, and the load comes from another process."""
    with TemporaryDirectory() as home, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as load:
        async with running(Settings(Path(home), database_url=database_url, port=0, rate_limit=10**6)) as server:
            (writer,) = (thread for thread in threading.enumerate() if thread.name == "handoff-writer")
            clocks = (time.pthread_getcpuclockid(writer.ident or 0), time.CLOCK_PROCESS_CPUTIME_ID)
            token = Path(home, "owner-token").read_text().strip()
            for length in (0.5, seconds):  # The first warms it up.
                before = [time.clock_gettime(clock) for clock in clocks]
                await asyncio.wrap_future(load.submit(_send, server.url, token, length))
            locked, whole = (time.clock_gettime(clock) - began for clock, began in zip(clocks, before, strict=True))
    return locked / whole


def _held(database_url: str, effort: Effort) -> dict[str, float]:
    with (
        closing(Link(database_url, _DELAY_SECONDS)) as link,
        processes.handoff(HANDOFF_DATABASE_URL=link.url) as server,
    ):
        _send(server.url, server.token, 1, _CONNECTIONS)
        link.holds.clear()
        sends = effort.seconds * _send(server.url, server.token, effort.seconds, _CONNECTIONS)
        holds = link.holds.copy()
    seconds = sum(hold.seconds for hold in holds)
    return {
        "sends a second": sends / effort.seconds,
        "sends in a batch": sends / len(holds),
        "round trips in a batch": median(hold.round_trips for hold in holds),
        "ms under the lock for a send": 1000 * seconds / sends,
        "derived ceiling, sends a second": sends / seconds,
    }


def _searches(effort: Effort) -> dict[str, float]:
    figures = {}
    with processes.handoff() as server, Client(server.url, server.token) as client:
        client.search(query="time")
        _send(server.url, server.token, effort.seconds)
        for name in ("the first after a burst", "two seconds later"):
            began = time.perf_counter()
            if not client.search(query="time").items:
                raise RuntimeError("The search found nothing.")
            figures[name] = 1000 * (time.perf_counter() - began)
            time.sleep(2)
    return figures
