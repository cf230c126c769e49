"""What exporting spans costs: A2A sends with export off, to a collector, and to one that is down."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import SUBMITTED, delegations
from conformance.benchmark.load import rate
from conformance.benchmark.report import Effort, show

_WARM_UP_SECONDS = 0.5


def run(effort: Effort) -> None:
    with _collector() as (url, received), socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        endpoints = {"export off": "", "export on": url, "collector down": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        rates: dict[str, list[float]] = {name: [] for name in endpoints}
        for turn in range(effort.rounds):
            for name in reversed(endpoints) if turn % 2 else endpoints:  # So that drift favours none.
                rates[name].append(_sends(endpoints[name], effort.seconds))
    if not received:
        raise RuntimeError("The collector got no spans, so nothing was measured.")
    show("Tracing: A2A send, 2 KB, 16 connections: requests a second", rates)
    off = rates.pop("export off")
    costs = {name: [100 * (1 - on / base) for on, base in zip(rates[name], off, strict=True)] for name in rates}
    show("Tracing: percent of throughput lost (the target is at most 15)", costs)


def _sends(endpoint: str, seconds: float) -> float:
    with processes.handoff(OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=endpoint, OTEL_BSP_SCHEDULE_DELAY="500") as running:
        load = (f"{running.url}/a2a", running.headers, delegations(), SUBMITTED)
        uvloop.run(rate(*load, _WARM_UP_SECONDS))
        return uvloop.run(rate(*load, seconds))


@contextmanager
def _collector() -> Iterator[tuple[str, list[int]]]:
    """Reads each batch and keeps only its size: a real collector's work is done on another machine."""
    sizes: list[int] = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            sizes.append(len(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments: object) -> None:
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1/traces", sizes
        finally:
            server.shutdown()
