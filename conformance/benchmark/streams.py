"""Many open A2A streams on one process: their memory, and the delay from a change to its event."""

import asyncio
import itertools
import json
import resource
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from statistics import median, quantiles

import uvloop

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import delegations, headers_for, request
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, show

_STREAMS = 1000
_PATIENCE_SECONDS = 60


def run(effort: Effort) -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * _STREAMS), most))
    figures: dict[str, list[float]] = defaultdict(list)
    for _ in range(effort.rounds):
        with processes.handoff() as running:
            for name, value in uvloop.run(_measure(running)).items():
                figures[name].append(value)
    show(f"{_STREAMS:,} open streams, each of which got its event", figures)


async def _measure(running: processes.Running) -> dict[str, float]:
    url, headers = f"{running.url}/a2a", headers_for(running)

    async def subscribe(streams: AsyncExitStack, task_id: str) -> Connection:
        stream = await streams.enter_async_context(Connection(url, headers))
        stream.send(request("SubscribeToTask", id=task_id))
        await stream.reader.readuntil(b"TASK_STATE_SUBMITTED")
        return stream

    async with Connection(url, headers) as sender, AsyncExitStack() as apart, AsyncExitStack() as together:

        async def delays(task_id: str, *streams: Connection) -> list[float]:
            async def heard(stream: Connection) -> float:
                await stream.reader.readuntil(b"TASK_STATE_CANCELED")
                return 1000 * (time.perf_counter() - start)

            listening = asyncio.gather(*map(heard, streams))
            start = time.perf_counter()
            await sender.post(request("CancelTask", id=task_id))
            return await asyncio.wait_for(listening, _PATIENCE_SECONDS)

        bodies = itertools.islice(delegations(), _STREAMS + 1)
        shared, *own = [json.loads(await sender.post(body))["result"]["task"]["id"] for body in bodies]
        before = running.memory()
        streams = [await subscribe(apart, task_id) for task_id in own]
        memory = (running.memory() - before) / _STREAMS
        each = [(await delays(task_id, stream))[0] for task_id, stream in zip(own, streams, strict=True)]
        await apart.aclose()
        fanned_out = await delays(shared, *[await subscribe(together, shared) for _ in range(_STREAMS)])
    return {
        "memory for each stream, KB": memory / 1000,
        "a task each: median delay, ms": median(each),
        "a task each: 99th percentile, ms": quantiles(each, n=100)[-1],
        "all on one task: median delay, ms": median(fanned_out),
        "all on one task: the last, ms": max(fanned_out),
    }
