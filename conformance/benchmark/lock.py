"""How much of a send is under the write lock, and what a search costs just after a burst of sends.

The share is that of the writer's thread. The time is read off the wire, from the request for the lock to the answer to
the commit, so it includes the writer's waits for a saturated process.
"""

import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import median

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import SUBMITTED, delegations
from conformance.benchmark.load import rate
from conformance.benchmark.report import Effort, show
from conformance.postgresql import scratch_postgresql
from conformance.wire import Link
from handoff import Client

_DELAY_SECONDS = 0.001
_CONNECTIONS = 64


def run(effort: Effort) -> None:
    shares: dict[str, list[float]] = defaultdict(list)
    delayed: dict[str, list[float]] = defaultdict(list)
    searches: dict[str, list[float]] = defaultdict(list)
    with scratch_postgresql() as postgresql:
        for _ in range(effort.rounds):
            for name, url in (("SQLite", ""), ("PostgreSQL", postgresql.new_database())):
                shares[name].append(100 * _share_under_lock(url, effort.seconds))
            for figures, found in ((delayed, _held(postgresql.new_database(), effort)), (searches, _searches(effort))):
                for name, value in found.items():
                    figures[name].append(value)
    show("Share of the gateway's CPU time that is under the lock, in percent", shares)
    show(f"On PostgreSQL with {_DELAY_SECONDS * 1000:.0f} ms of delay, {_CONNECTIONS} connections", delayed)
    show("A search for a common word on SQLite, ms", searches)


def _send(server: processes.Running, seconds: float, connections: int = 16) -> float:
    return uvloop.run(rate(f"{server.url}/a2a", server.headers, delegations(), SUBMITTED, seconds, connections))


def _share_under_lock(database_url: str, seconds: float) -> float:
    """One thread does all that is under the lock. No thread but the main one is busier than the one counted here."""
    with processes.handoff(HANDOFF_DATABASE_URL=database_url) as server:
        _send(server, 0.5)
        before = _thread_times(server)
        _send(server, seconds)
        used = {thread: time - before.get(thread, 0) for thread, time in _thread_times(server).items()}
    return max(time for thread, time in used.items() if thread != server.process_id) / sum(used.values())


def _thread_times(server: processes.Running) -> dict[int, int]:
    threads = Path(f"/proc/{server.process_id}/task").iterdir()
    return {int(thread.name): int((thread / "schedstat").read_text().split()[0]) for thread in threads}


def _held(database_url: str, effort: Effort) -> dict[str, float]:
    with (
        closing(Link(database_url, _DELAY_SECONDS)) as link,
        processes.handoff(HANDOFF_DATABASE_URL=link.url) as server,
    ):
        _send(server, 1, _CONNECTIONS)
        link.holds.clear()
        sends = effort.seconds * _send(server, effort.seconds, _CONNECTIONS)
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
        _send(server, effort.seconds)
        for name in ("the first after a burst", "two seconds later"):
            began = time.perf_counter()
            if not client.search(query="time").items:
                raise RuntimeError("The search found nothing.")
            figures[name] = 1000 * (time.perf_counter() - began)
            time.sleep(2)
    return figures
