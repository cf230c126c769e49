"""Open A2A streams: the delay from a commit to its event, and what the streams cost while nothing happens.

The delay starts when the client hears of the commit, as a gateway process would. Hearing takes a moment too, so
it is also given from the event's own timestamp, which is an upper bound.
"""

import asyncio
import json
import re
import resource
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from datetime import datetime
from statistics import median

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import SUBMITTED, delegations, request
from conformance.benchmark.commits import commit_times
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, compare, show
from conformance.postgresql import scratch_postgresql

_STREAMS = 1000
_CHANGES_IN_A_ROUND = 50
_PAUSE_SECONDS = 0.01  # So that each request finds the servers at rest.
_PATIENCE_SECONDS = 60
_CANCELLED = b"TASK_STATE_CANCELED"
_GET = "a plain get"


def run(effort: Effort, streams: int = _STREAMS) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * _STREAMS), most))
    with processes.replicas(2) as (streaming, other):
        uvloop.run(_measure("SQLite", "", streaming, other, effort, streams))
    with scratch_postgresql() as postgresql:
        url = postgresql.new_database()
        with processes.replicas(2, HANDOFF_DATABASE_URL=url) as (streaming, other):
            uvloop.run(_measure("PostgreSQL", url, streaming, other, effort, streams))


async def _measure(
    database: str, url: str, streaming: processes.Running, other: processes.Running, effort: Effort, count: int
) -> None:
    async with AsyncExitStack() as opened:
        async with _connection(streaming) as sender:
            waiting = await _new_tasks(sender, count)
        before = streaming.memory()
        for task_id in waiting:
            await _subscribe(opened, streaming, task_id)
        costs = {"memory for each stream, KB": [(streaming.memory() - before) / count / 1000]}
        busy, bare = await asyncio.gather(
            *(_percent_of_a_core(each, 20 * effort.seconds) for each in (streaming, other))
        )
        costs |= {"idle, percent of a core": [busy], "the same with no stream": [bare]}

        here, there = [await opened.enter_async_context(_connection(server)) for server in (streaming, other)]
        commits = opened.enter_context(commit_times(streaming.folder, url))
        figures: dict[str, list[float]] = defaultdict(list)
        for _ in range(effort.rounds):
            for name, writer in {"within a process": here, "across processes": there}.items():
                delays = await _delays(streaming, here, writer, commits)
                for start, each in delays.items():
                    figures[f"{name}: {start}"].append(median(each))
        fanned_out = [await _fan_out(streaming, count) for _ in range(effort.rounds)]

    show(f"{database}: a process with {count:,} open streams", costs)
    for name in ("within a process", "across processes"):
        ours = {start: figures[f"{name}: {start}"] for start in delays}
        compare(f"{database}, {name}: to a stream's event, median ms", ours)
    ends = {"the median stream": list(map(median, fanned_out)), "the last": list(map(max, fanned_out))}
    show(f"{database}, {count:,} more streams on one task: from the transaction's start, ms", ends)


async def _delays(
    streaming: processes.Running, reader: Connection, writer: Connection, commits: asyncio.Queue[float]
) -> dict[str, list[float]]:
    """Each task is read, and then cancelled while a stream follows it."""
    delays: dict[str, list[float]] = {"from the commit": [], _GET: [], "from the transaction's start": []}
    async with AsyncExitStack() as opened, asyncio.timeout(_PATIENCE_SECONDS):
        tasks = await _new_tasks(reader, _CHANGES_IN_A_ROUND)
        for task_id, stream in [(task_id, await _subscribe(opened, streaming, task_id)) for task_id in tasks]:
            await asyncio.sleep(_PAUSE_SECONDS)
            asked = time.time()
            await reader.post(request("GetTask", id=task_id), SUBMITTED)
            delays[_GET].append(1000 * (time.time() - asked))

            await asyncio.sleep(_PAUSE_SECONDS)
            (began, arrived), _ = await asyncio.gather(_cancellation(stream), _cancel(writer, task_id))
            while (committed := await commits.get()) < began:
                pass  # Writers take turns, so the first commit since its transaction began is this change's.
            delays["from the commit"].append(1000 * (arrived - committed))
            delays["from the transaction's start"].append(1000 * (arrived - began))
    return delays


async def _fan_out(server: processes.Running, count: int) -> list[float]:
    async with AsyncExitStack() as opened:
        async with _connection(server) as sender:
            (task_id,) = await _new_tasks(sender, 1)
        heard = asyncio.gather(*[_cancellation(await _subscribe(opened, server, task_id)) for _ in range(count)])
        await _cancel(await opened.enter_async_context(_connection(server)), task_id)
        return [1000 * (arrived - began) for began, arrived in await asyncio.wait_for(heard, _PATIENCE_SECONDS)]


async def _percent_of_a_core(server: processes.Running, seconds: float) -> float:
    await asyncio.sleep(1)  # Until the audit events of the last reads are written.
    before = server.processor_seconds()
    await asyncio.sleep(seconds)
    return 100 * (server.processor_seconds() - before) / seconds


def _connection(server: processes.Running) -> Connection:
    return Connection(f"{server.url}/a2a", server.headers)


async def _new_tasks(connection: Connection, count: int) -> list[str]:
    bodies = delegations()
    return [json.loads(await connection.post(next(bodies), SUBMITTED))["result"]["task"]["id"] for _ in range(count)]


async def _subscribe(opened: AsyncExitStack, server: processes.Running, task_id: str) -> Connection:
    stream = await opened.enter_async_context(_connection(server))
    stream.send(request("SubscribeToTask", id=task_id))
    await stream.reader.readuntil(SUBMITTED)
    return stream


async def _cancel(writer: Connection, task_id: str) -> None:
    await writer.post(request("CancelTask", id=task_id), _CANCELLED)


async def _cancellation(stream: Connection) -> tuple[float, float]:
    """When its transaction began, which the event says, and when the event arrived."""
    await stream.reader.readuntil(_CANCELLED)
    arrived = time.time()
    (stamp,) = re.findall(r'"timestamp": ?"(.+?)"', (await stream.reader.readline()).decode())
    return datetime.fromisoformat(stamp).timestamp(), arrived
