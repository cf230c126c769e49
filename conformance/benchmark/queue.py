"""Small jobs from create to result: Handoff on PostgreSQL, beside Procrastinate on the same server.

The time runs from the first create until no job is unfinished. Procrastinate's sender and worker talk straight to the
database, and Handoff's to one gateway process. Procrastinate keeps no results, so its task inserts one.
"""

import itertools
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psycopg

from conformance.benchmark import processes, queue_sides
from conformance.benchmark.installing import INSTALLED, install, isolated
from conformance.benchmark.queue_sides import RESULT, goal_of
from conformance.benchmark.report import Effort, compare, show
from conformance.postgresql import scratch_postgresql
from handoff import Client

_PROCRASTINATE = "3.10.0"
_JOBS_FOR_EACH_SECOND = 1000 / 3
_WARMING_JOBS = 100
_POLL_SECONDS = 0.02
_PATIENCE_SECONDS = 300

Outcome = tuple[str, object]
"""A job's goal and its result."""


class Queue(NamedTuple):
    sender: "subprocess.Popen[str]"
    worker: "subprocess.Popen[str]"
    is_busy: Callable[[str], bool]
    """Whether any job is unfinished. It is given the id of the last."""
    outcomes: Callable[[Sequence[str]], list[Outcome | None]]
    """For each id; None unless the job succeeded, and has one result."""
    database: str
    gateway: processes.Running | None = None


def run(effort: Effort) -> None:
    jobs = max(1, round(effort.seconds * _JOBS_FOR_EACH_SECOND))
    rates, costs = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    with (
        scratch_postgresql() as postgresql,
        _procrastinate(postgresql.new_database()) as procrastinate,
        handoff(postgresql.new_database()) as ours,
    ):
        queues = {"Handoff": ours, f"Procrastinate {_PROCRASTINATE}": procrastinate}
        for queue in queues.values():
            measure(queue, range(min(jobs, _WARMING_JOBS)))
        for turn, (name, queue) in itertools.product(range(1, effort.rounds + 1), queues.items()):
            seconds, spent = measure(queue, range(turn * jobs, (turn + 1) * jobs))
            rates[name].append(jobs / seconds)
            for program, used in spent.items():
                costs[f"{name.split()[0]}: {program}"].append(1000 * used / jobs)
    compare(f"{jobs:,} small jobs, from create to result: jobs a second", rates)
    show("Processor time for each job: ms", costs)


def measure(queue: Queue, numbers: range) -> tuple[float, dict[str, float]]:
    """Return the seconds from the first create to the last result, and those that each program spent working."""
    assert queue.sender.stdin and queue.sender.stdout
    before, began = _processor_seconds(queue), time.perf_counter()
    print(numbers.start, numbers.stop, file=queue.sender.stdin, flush=True)
    ids = queue.sender.stdout.readline().split()
    if len(set(ids)) != len(numbers):
        raise RuntimeError(f"The sender made {len(set(ids))} jobs, not {len(numbers)}.")
    while queue.is_busy(ids[-1]):
        if queue.worker.poll() is not None or time.perf_counter() - began > _PATIENCE_SECONDS:
            raise RuntimeError("The worker has stopped, or is stuck, with jobs left.")
        time.sleep(_POLL_SECONDS)
    seconds = time.perf_counter() - began
    spent = defaultdict[str, float](float)
    for (program, process_id), used in _processor_seconds(queue).items():
        spent[program] += used - before.get((program, process_id), 0)
    for number, outcome in zip(numbers, queue.outcomes(ids), strict=True):
        if outcome != (goal_of(number), RESULT):
            raise RuntimeError(f"Job {number} ended as {outcome!r}")
    return seconds, spent


def _processor_seconds(queue: Queue) -> dict[tuple[str, int], float]:
    programs = [("sender", queue.sender.pid), ("worker", queue.worker.pid)]
    programs += [("gateway", queue.gateway.process_id)] if queue.gateway else []
    with psycopg.connect(queue.database) as connection:
        backends = connection.execute("SELECT pid FROM pg_stat_activity WHERE datname = current_database()")
        programs += [("PostgreSQL", process_id) for (process_id,) in backends]
    used = {}
    for program, process_id in programs:
        with suppress(OSError):  # A connection has closed.
            used[program, process_id] = processes.processor_seconds(process_id)
    return used


@contextmanager
def handoff(database: str) -> Iterator[Queue]:
    with processes.handoff(HANDOFF_DATABASE_URL=database) as gateway, Client(gateway.url, gateway.token) as client:

        def is_busy(last: str) -> bool:
            waits = client.get(last, wait=5).state in ("open", "accepted")  # Lists would slow the work down.
            return waits or bool(client.list(state="live", limit=1).items)

        def outcomes(ids: Sequence[str]) -> list[Outcome | None]:
            with ThreadPoolExecutor(4) as threads:
                found = threads.map(client.get, ids)
                return [(each.goal, each.result) if each.state == "completed" else None for each in found]

        program = [sys.executable, "-m", queue_sides.__name__, "handoff"]
        with _sides(program, gateway.url, processes.clean_environment(HANDOFF_TOKEN=gateway.token)) as (sender, worker):
            yield Queue(sender, worker, is_busy, outcomes, database, gateway)


@contextmanager
def _procrastinate(database: str) -> Iterator[Queue]:
    folder = INSTALLED / f"procrastinate-{_PROCRASTINATE}"
    install(
        folder,
        ["uv", "venv", "--quiet", "--no-project", "--python", sys.executable, "."],
        ["uv", "pip", "install", "--quiet", "--python", ".", f"procrastinate=={_PROCRASTINATE}", "psycopg[binary]"],
    )
    with TemporaryDirectory() as home, psycopg.connect(database, autocommit=True) as connection:

        def is_busy(last: str) -> bool:
            unfinished = "SELECT 1 FROM procrastinate_jobs WHERE status IN ('todo', 'doing') LIMIT 1"
            return bool(connection.execute(unfinished).fetchall())

        def outcomes(ids: Sequence[str]) -> list[Outcome | None]:
            stored = defaultdict[str, list[Outcome]](list)
            query = "SELECT id, goal, result FROM results JOIN procrastinate_jobs USING (id) WHERE status = 'succeeded'"
            for job_id, goal, result in connection.execute(query):
                stored[str(job_id)].append((goal, result))
            return [stored[each][0] if len(stored[each]) == 1 else None for each in ids]

        # Without -I, this module would hide the standard library's `queue` from its neighbour.
        program = [*isolated(Path(home)), str(folder / "bin/python"), "-I", queue_sides.__file__, "procrastinate"]
        subprocess.run([*program, "prepare", database], check=True)
        with _sides(program, database) as (sender, worker):
            yield Queue(sender, worker, is_busy, outcomes, database)


@contextmanager
def _sides(
    program: Sequence[str], address: str, environment: Mapping[str, str] | None = None
) -> Iterator[list["subprocess.Popen[str]"]]:
    with ExitStack() as running:
        sides = []
        for role in ("send", "work"):
            command, pipe = [*program, role, address], subprocess.PIPE
            side = running.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, text=True))
            running.callback(side.kill)
            sides.append(side)
        yield sides
