"""The sender and the worker of each queue, as programs: `queue_sides.py QUEUE ROLE ADDRESS`.

Procrastinate's run in its own environment, so each imports only what it uses.
"""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

THREADS = CONCURRENCY = 8
AGENT, RESULT = "counter", "Counted"


def goal_of(number: int) -> str:
    return f"Count crate {number}"


def _send_when_told(create: Callable[[int], object]) -> None:
    """Each line of input gives a range of numbers, and is answered with the ids of their jobs."""
    with ThreadPoolExecutor(THREADS) as threads:
        for line in sys.stdin:
            print(*threads.map(create, range(*map(int, line.split()))), flush=True)


def _handoff(role: str, url: str) -> None:
    from handoff import Client, Worker

    client = Client(url, os.environ["HANDOFF_TOKEN"])
    if role == "send":
        _send_when_told(lambda number: client.create(goal=goal_of(number), target_agent=AGENT).handoff_id)
    else:
        Worker(client, lambda job: RESULT, concurrency=CONCURRENCY, agent=AGENT).run()


def _procrastinate(role: str, url: str) -> None:
    import procrastinate  # type: ignore[import-not-found]

    logging.getLogger("procrastinate").setLevel(logging.ERROR)  # It warns of an app in the main module.
    connector = procrastinate.PsycopgConnector if role == "work" else procrastinate.SyncPsycopgConnector
    app: Any = procrastinate.App(connector=connector(conninfo=url, min_size=THREADS, max_size=THREADS + 2))

    async def count(context: Any, goal: str) -> None:
        """Procrastinate keeps no results, so the task stores its own."""
        insert = "INSERT INTO results VALUES (%(id)s, %(goal)s, %(result)s)"
        await app.connector.execute_query_async(insert, id=context.job.id, goal=goal, result=RESULT)

    task = app.task(name="count", pass_context=True)(count)

    async def work() -> None:
        async with app.open_async():
            await app.run_worker_async(concurrency=CONCURRENCY)

    if role == "work":
        asyncio.run(work())
        return
    with app.open():
        if role == "send":
            _send_when_told(lambda number: task.defer(goal=goal_of(number)))
        else:
            app.schema_manager.apply_schema()
            app.connector.execute_query("CREATE TABLE results (id bigint, goal text, result text)")


if __name__ == "__main__":
    {"handoff": _handoff, "procrastinate": _procrastinate}[sys.argv[1]](*sys.argv[2:])
