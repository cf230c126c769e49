"""What a server does between requests. Every replica runs all of it; the store settles who does what."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from handoff.adapters.delivery import courier
from handoff.adapters.outbox import sender
from handoff.adapters.reasoning import connect_model
from handoff.gateway.audit import retention
from handoff.gateway.dispatcher import Gateway, masked
from handoff.gateway.errors import Unavailable
from handoff.gateway.memory.embedding import chore as embedding
from handoff.gateway.memory.reasoning import consolidating
from handoff.gateway.memory.recall import archiving

_PAUSE_SECONDS = 1

Chore = Callable[[Gateway], Awaitable[None]]

CHORES: tuple[Chore, ...] = (
    Gateway.sweep,
    sender.run,
    courier.run,
    retention.run,
    consolidating.run,
    embedding.run,
    archiving.run,
)
"""Each is started again a moment after it returns or fails."""


@asynccontextmanager
async def doing_chores(gateway: Gateway, chores: tuple[Chore, ...] = CHORES) -> AsyncIterator[None]:
    connect_model(gateway)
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
