"""A2A SendMessage and GetTask over JSON-RPC, beside a2a-sdk's default handler.

The peer runs with its tracing off, and an executor that only submits the task. Handoff's search terms for the last
half second are worked out after the measurement.
"""

import asyncio
import itertools
import json
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import uvloop

from conformance.benchmark import processes, prose
from conformance.benchmark.load import Connection, rate
from conformance.benchmark.report import Effort, compare

SUBMITTED = b"TASK_STATE_SUBMITTED"

_CONNECTIONS = 16
_TASKS_TO_READ = 50
_CEILING = "bare Starlette echo (the ceiling)"

_Start = Callable[[], AbstractContextManager[Sequence[processes.Running]]]


def run(effort: Effort) -> None:
    contenders: dict[str, _Start] = {
        "Handoff": partial(processes.replicas, 1),
        "a2a-sdk, SQLite task store": partial(_peer, "sqlite"),
        "a2a-sdk, tasks in memory": partial(_peer, "memory"),
        _CEILING: partial(_peer, "echo"),
    }
    compare_rates("A2A", contenders, effort)


def compare_rates(title: str, contenders: Mapping[str, _Start], effort: Effort) -> None:
    """A contender's processes share the connections equally."""
    sends: dict[str, list[float]] = {name: [] for name in contenders}
    gets: dict[str, list[float]] = {name: [] for name in contenders}
    for _, (name, start) in itertools.product(range(effort.rounds), contenders.items()):
        with start() as servers:  # Fresh each time, so that none works on while another is measured.
            got, sent = uvloop.run(_measure(servers, effort.seconds, echoes=name == _CEILING))
        gets[name].append(got)
        sends[name].append(sent)
    compare(f"{title} send, 2 KB, {_CONNECTIONS} connections: requests a second", sends)
    compare(f"{title} get, {_CONNECTIONS} connections: requests a second", gets)


def request(method: str, **params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def delegations() -> Iterator[bytes]:
    for note in prose.notes():
        message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": [{"text": note}]}
        yield request("SendMessage", message=message, configuration={"returnImmediately": True})


@contextmanager
def _peer(kind: str) -> Iterator[list[processes.Running]]:
    command = (sys.executable, "-m", "conformance.benchmark.a2a_peers", kind, "{port}", "{folder}")
    # The SDK's own tracing would halve its rate.
    with processes.server(*command, variables={"OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false"}) as running:
        yield [running]


async def _measure(servers: Sequence[processes.Running], seconds: float, *, echoes: bool) -> tuple[float, float]:
    expected, sends = b"jsonrpc" if echoes else SUBMITTED, delegations()

    async def together(bodies: Iterator[bytes]) -> float:
        share = _CONNECTIONS // len(servers)
        rates = (rate(f"{each.url}/a2a", each.headers, bodies, expected, seconds, share) for each in servers)
        return sum(await asyncio.gather(*rates))

    made = []
    for server in servers:  # This also warms each up.
        async with Connection(f"{server.url}/a2a", server.headers) as connection:
            made += [json.loads(await connection.post(next(sends), expected)) for _ in range(_TASKS_TO_READ)]
    reads = [request("GetTask", id="" if echoes else answer["result"]["task"]["id"]) for answer in made]
    return await together(itertools.cycle(reads)), await together(sends)
