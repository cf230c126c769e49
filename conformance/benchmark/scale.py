"""How latency changes as the store grows to 100,000 handoffs."""

import asyncio
import json
import random
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import product
from statistics import median

import httpx
import uvloop

from conformance.benchmark import processes
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, compare
from handoff import Client

_SIZES = (100_000, 10_000, 1_000)
_AGENTS = ("builder", "reviewer", "tester")
_CONNECTIONS = 64
_BOARD = "/ui/p/bench"
_MOVES = (("resume", "complete"), ("resume",), ("resume", "ask"), ("cancel",))
_MOVED_ONE_IN = 20


def run(effort: Effort, sizes: tuple[int, int, int] = _SIZES) -> None:
    large, medium, small = sizes
    with ExitStack() as stack:
        asks = {}
        for size in reversed(sizes):
            running = stack.enter_context(processes.handoff())
            uvloop.run(_fill(running, size))
            asks[size] = _asks(stack, running)
        for name in asks[large]:
            times: dict[int, list[float]] = {large: [], small if name == "Board" else medium: []}
            for _, size in product(range(effort.rounds), times):
                times[size].append(median(_timed(asks[size][name], effort.seconds / 6)))
            compare(f"{name}: median ms", {f"{size:,} handoffs": each for size, each in times.items()})


def _asks(stack: ExitStack, running: processes.Running) -> dict[str, Callable[[], object]]:
    """Each gives something true if it found what it should."""
    client = stack.enter_context(Client(running.url, running.token))
    browser = _signed_in(stack.enter_context(httpx.Client(base_url=running.url)), running)
    choose = random.Random(0)
    codes = [item.code for number in range(0, 1000, 50) for item in client.search(f"{number}", limit=1).items]
    return {
        "Board": lambda: re.search(r"Which one\?.*99\+", browser.get(_BOARD).text, re.DOTALL),
        "Get": lambda: client.get(choose.choice(codes)),
        "Inbox": lambda: client.list(target_agent=choose.choice(_AGENTS), state="open").items,
        "Search": lambda: client.search(f"Which job was {choose.randrange(1000)}?").items,
        "Create": lambda: client.create(goal="One more job"),
    }


def _timed(ask: Callable[[], object], seconds: float) -> Iterator[float]:
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        if not ask():
            raise RuntimeError("A request found nothing.")
        yield 1000 * (time.perf_counter() - start)


async def _fill(running: processes.Running, size: int) -> None:
    """Most stay open, which is the worst case for finding the few that need a person."""
    numbers = iter(range(size))

    async def post(connection: Connection, path: str, **fields: str) -> str:
        answer = await connection.post(json.dumps(fields).encode(), b'"thread_id"', f"/memory/handoffs{path}")
        return str(json.loads(answer)["handoff_id"])

    async def keep_creating() -> None:
        async with Connection(running.url, running.headers) as connection:
            for number in numbers:
                turn, rest = divmod(number, _MOVED_ONE_IN)
                addressed = {"target_agent": _AGENTS[number % len(_AGENTS)]} if rest else {}
                handoff_id = await post(connection, "", goal=f"Job {number}", **addressed)
                for move in () if rest else _MOVES[turn % len(_MOVES)]:
                    await post(
                        connection, f"/{handoff_id}/{move}", **{} if move == "resume" else {"text": "Which one?"}
                    )

    await asyncio.gather(*(keep_creating() for _ in range(_CONNECTIONS)))


def _signed_in(browser: httpx.Client, running: processes.Running) -> httpx.Client:
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get("/signin").text))
    browser.post("/signin", data=hidden | {"token": running.token}, headers={"Origin": running.url})
    return browser
