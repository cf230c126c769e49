"""The server's memory when idle, and over 100,000 requests of many kinds through three doors."""

import asyncio
import json
import time
import uuid
from collections.abc import Iterator
from itertools import islice

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import SUBMITTED, delegations, request
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, show

_REQUESTS = 100_000
_REQUESTS_IN_A_STORY = 10
_READINGS = 10
_CONNECTIONS = 16
_SETTLING_SECONDS = 2
_MCP_HEADERS = {"Accept": "application/json", "MCP-Protocol-Version": "2025-11-25"}


def run(effort: Effort, requests: int = _REQUESTS) -> None:
    """One run, since it is a curve that matters."""
    step, sends = requests // _READINGS, delegations()
    with processes.handoff() as running:
        time.sleep(_SETTLING_SECONDS)
        memory = {"idle": [running.memory() / 1e6]}
        for done in range(step, requests + 1, step):
            uvloop.run(_work(running, islice(sends, step // _REQUESTS_IN_A_STORY)))
            memory[f"after {done:,} requests"] = [running.memory() / 1e6]
        stored = (running.folder / "handoff.db").stat().st_size / (requests / _REQUESTS_IN_A_STORY)
    show("The server's resident memory, MB", memory)
    show("The store's file, KB", {"for each handoff, with its events": [stored / 1000]})


async def _work(running: processes.Running, sends: Iterator[bytes]) -> None:
    url, headers = f"{running.url}/a2a", running.headers | _MCP_HEADERS

    async def keep_working() -> None:
        async with Connection(url, headers) as connection:
            for send in sends:
                async with Connection(url, headers) as stream:
                    await _story(connection, stream, send)

    await asyncio.gather(*(keep_working() for _ in range(_CONNECTIONS)))


async def _story(connection: Connection, stream: Connection, send: bytes) -> None:
    """One handoff from start to end, with a search, a list and a refusal."""

    async def over_http(path: str, expected: bytes, **fields: str) -> bytes:
        return await connection.post(json.dumps(fields).encode(), expected, f"/memory/handoffs/{path}")

    task = json.loads(await connection.post(send, SUBMITTED))["result"]["task"]
    task_id, code = task["id"], task["metadata"]["code"]
    stream.send(request("SubscribeToTask", id=task_id))
    await stream.reader.readuntil(SUBMITTED)
    await over_http("search", task_id.encode(), query=code)
    await over_http("search", b"handoff_id", state="open")
    lease = json.loads(await over_http(f"{task_id}/resume", b"brief"))["lease"]
    await connection.post(request("GetTask", id=task_id), b"TASK_STATE_WORKING")
    await over_http(f"{task_id}/complete", b"completed", lease=lease, result="Done")
    await stream.reader.readuntil(b"TASK_STATE_COMPLETED")
    get = request("tools/call", name="memory_handoff_get", arguments={"handoff_id": code})
    await connection.post(get, task_id.encode(), "/mcp")
    await connection.post(request("GetTask", id=task_id), b"TASK_STATE_COMPLETED")
    await connection.post(request("GetTask", id=str(uuid.uuid4())), b"error")
