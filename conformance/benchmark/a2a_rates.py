"""A2A SendMessage and GetTask over JSON-RPC, beside a2a-sdk's default handler."""

import itertools
import json
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import uvloop

from conformance.benchmark import processes, prose
from conformance.benchmark.load import Connection, rate
from conformance.benchmark.report import Effort, compare

_TASKS_TO_READ = 50


def run(effort: Effort) -> None:
    contenders: dict[str, Callable[[], AbstractContextManager[processes.Running]]] = {
        "Handoff": processes.handoff,
        "a2a-sdk, SQLite task store": partial(_peer, "sqlite"),
        "a2a-sdk, tasks in memory": partial(_peer, "memory"),
        "bare Starlette echo (the ceiling)": partial(_peer, "echo"),
    }
    sends: dict[str, list[float]] = {name: [] for name in contenders}
    gets: dict[str, list[float]] = {name: [] for name in contenders}
    for _, (name, start) in itertools.product(range(effort.rounds), contenders.items()):
        with start() as running:  # A fresh server each time, so that none works on while another is measured.
            got, sent = uvloop.run(_measure(running, effort.seconds, echoes="echo" in name))
        gets[name].append(got)
        sends[name].append(sent)
    compare("A2A send, 2 KB, 16 connections: requests a second", sends)
    compare("A2A get, 16 connections: requests a second", gets)


def request(method: str, **params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def delegations() -> Iterator[bytes]:
    for note in prose.notes():
        message = {"messageId": uuid.uuid4().hex, "role": "ROLE_USER", "parts": [{"text": note}]}
        yield request("SendMessage", message=message, configuration={"returnImmediately": True})


def headers_for(running: processes.Running) -> dict[str, str]:
    return {"A2A-Version": "1.0", "Authorization": f"Bearer {running.token}"}


def _peer(kind: str) -> AbstractContextManager[processes.Running]:
    command = (sys.executable, "-m", "conformance.benchmark.a2a_peers", kind, "{port}", "{folder}")
    # The SDK's own tracing would halve its rate.
    return processes.server(*command, variables={"OTEL_INSTRUMENTATION_A2A_SDK_ENABLED": "false"})


async def _measure(running: processes.Running, seconds: float, *, echoes: bool) -> tuple[float, float]:
    url, headers, bodies = f"{running.url}/a2a", headers_for(running), delegations()
    expected = b"jsonrpc" if echoes else b"TASK_STATE_SUBMITTED"
    async with Connection(url, headers) as connection:
        made = [json.loads(await connection.post(next(bodies))) for _ in range(_TASKS_TO_READ)]
    reads = [request("GetTask", id="" if echoes else answer["result"]["task"]["id"]) for answer in made]
    got = await rate(url, headers, itertools.cycle(reads), expected, seconds)
    return got, await rate(url, headers, bodies, expected, seconds)
