"""Keeps background work going for as long as a process serves."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from handoff.gateway.dispatcher import Gateway, masked
from handoff.gateway.errors import Unavailable

_PAUSE_SECONDS = 1

Chore = Callable[[Gateway], Awaitable[None]]


@asynccontextmanager
async def repeating(gateway: Gateway, *chores: Chore) -> AsyncIterator[None]:
    tasks = {asyncio.create_task(_repeat(chore, gateway)) for chore in chores}
    try:
        yield
    finally:
        while tasks:  # A task group that fails while it is being cancelled swallows the cancel.
            for task in tasks:
                task.cancel()
            _, tasks = await asyncio.wait(tasks, timeout=_PAUSE_SECONDS * 3)


async def _repeat(chore: Chore, gateway: Gateway) -> None:
    while True:
        try:
            await chore(gateway)
        except* Unavailable:
            pass  # The store has logged the cause.
        except* Exception as faults:
            for fault in faults.exceptions:
                masked(fault)
        await asyncio.sleep(_PAUSE_SECONDS)
