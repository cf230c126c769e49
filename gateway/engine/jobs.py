"""Background jobs, which run for as long as a process serves. Replicas may run the same one at the same time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import Forbidden, Unavailable
from handoff.gateway.base.models import Batched
from handoff.gateway.base.operation import Operation
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.dispatcher import Dispatcher
from handoff.gateway.engine.faults import log_internal_error

SERVER = owner("server")
"""The caller of a job's operations."""

_RETRY_SECONDS = 1
_STOP_SECONDS = 3


class BackgroundJob(NamedTuple):
    """Work that a server repeats. `run` makes one pass. It runs again `every` so many seconds after it returns, and a
    second after it fails."""

    run: Callable[[Any], Awaitable[object]]
    every: float = _RETRY_SECONDS


def in_batches(operation: Operation[Any, Batched]) -> Callable[[Dispatcher], Awaitable[None]]:
    """Return a job's pass that calls the operation until no work is left, or the store cannot be written."""

    async def run(dispatcher: Dispatcher) -> None:
        while (batch := await dispatcher.call(operation, SERVER, {})).more and not batch.notices:
            pass

    return run


def require_server(call: Call) -> None:
    """Refuse a job's operation to anyone but the gateway itself."""
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself runs its background jobs.")


@asynccontextmanager
async def running_jobs(dispatcher: Dispatcher, *jobs: BackgroundJob) -> AsyncIterator[None]:
    tasks = {asyncio.create_task(_repeat(job, dispatcher)) for job in jobs}
    try:
        yield
    finally:
        while tasks:  # A task group that fails while it is being cancelled swallows the cancel.
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=_STOP_SECONDS)


async def _repeat(job: BackgroundJob, dispatcher: Dispatcher) -> None:
    while True:
        pause: float = _RETRY_SECONDS
        try:
            await job.run(dispatcher)
            pause = job.every
        except* Unavailable:
            pass  # The store has logged the cause.
        except* Exception as faults:
            for fault in faults.exceptions:
                log_internal_error(fault)
        await asyncio.sleep(pause)
