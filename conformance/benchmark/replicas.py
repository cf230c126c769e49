"""A2A SendMessage and GetTask with two replicas on PostgreSQL, beside one."""

from contextlib import AbstractContextManager
from functools import partial

from conformance.benchmark import processes
from conformance.benchmark.a2a_rates import compare_rates
from conformance.benchmark.report import Effort
from conformance.postgresql import scratch_postgresql


def run(effort: Effort) -> None:
    with scratch_postgresql() as postgresql:

        def start(count: int) -> AbstractContextManager[list[processes.Running]]:
            return processes.replicas(count, HANDOFF_DATABASE_URL=postgresql.new_database())

        compare_rates("On PostgreSQL, A2A", {"two replicas": partial(start, 2), "one": partial(start, 1)}, effort)
