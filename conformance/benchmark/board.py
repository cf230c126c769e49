"""How long the dashboard's board takes with few handoffs stored, and with many."""

import asyncio
import json
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median

import httpx
import uvloop

from conformance.benchmark import processes
from conformance.benchmark.load import Connection
from conformance.benchmark.report import Effort, compare

_SIZES = (100_000, 1_000)
_CONNECTIONS = 64
_BOARD = "/ui/p/bench"
_MOVES = (("resume", "complete"), ("resume",), ("resume", "ask"), ("cancel",))
_MOVED_ONE_IN = 20


def run(effort: Effort, sizes: tuple[int, int] = _SIZES) -> None:
    with ExitStack() as stack:
        browsers = {}
        for size in sizes:
            running = stack.enter_context(processes.handoff())
            uvloop.run(_fill(running, size))
            browsers[f"{size:,} handoffs"] = _signed_in(
                stack.enter_context(httpx.Client(base_url=running.url)), running
            )
        times: dict[str, list[float]] = {name: [] for name in browsers}
        for _ in range(effort.rounds):
            for name, browser in browsers.items():
                times[name].append(median(_loads(browser, effort.seconds)))
    compare("Board: milliseconds for the page (the target is a ratio of at most 2)", times)


async def _fill(running: processes.Running, size: int) -> None:
    """Most stay open, which is the worst case for finding the few that need a person."""
    url, headers = f"{running.url}/memory/handoffs", {"Authorization": f"Bearer {running.token}"}
    numbers = iter(range(size))

    async def post(connection: Connection, **fields: str) -> str:
        answer = json.loads(await connection.post(json.dumps(fields).encode()))
        if "handoff_id" not in answer or "state" not in answer:
            raise RuntimeError(f"{url} answered {answer}")
        return str(answer["handoff_id"])

    async def keep_creating() -> None:
        async with Connection(url, headers) as connection:
            for number in numbers:
                handoff_id = await post(connection, goal=f"Job {number}")
                turn, rest = divmod(number, _MOVED_ONE_IN)
                for move in () if rest else _MOVES[turn % len(_MOVES)]:
                    async with Connection(f"{url}/{handoff_id}/{move}", headers) as once:
                        await post(once, **{} if move == "resume" else {"text": "Which one?"})

    await asyncio.gather(*(keep_creating() for _ in range(_CONNECTIONS)))


def _signed_in(browser: httpx.Client, running: processes.Running) -> httpx.Client:
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get("/signin").text))
    browser.post("/signin", data=hidden | {"token": running.token}, headers={"Origin": running.url})
    return browser


def _loads(browser: httpx.Client, seconds: float) -> Iterator[float]:
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        page = browser.get(_BOARD)
        yield 1000 * (time.perf_counter() - start)
        if "Which one?" not in page.text or "99+" not in page.text:
            raise RuntimeError(f"The board answered {page.status_code} without the stored work.")
