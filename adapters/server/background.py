"""What a server does between requests. Every replica runs all of it; the store settles who does what."""

from contextlib import AbstractAsyncContextManager

from handoff.adapters.chores import Chore, repeating
from handoff.adapters.outbound.delivery import job as delivery
from handoff.adapters.outbox import sender
from handoff.adapters.reasoning import connect_model
from handoff.gateway.audit import retention
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.memory.embedding import chore as embedding
from handoff.gateway.memory.reasoning import consolidating
from handoff.gateway.memory.recall import archiving

CHORES: tuple[Chore, ...] = (
    Gateway.sweep,
    sender.run,
    delivery.run,
    retention.run,
    consolidating.run,
    embedding.run,
    archiving.run,
)
"""Each is started again a moment after it returns or fails."""


def doing_chores(gateway: Gateway) -> AbstractAsyncContextManager[None]:
    connect_model(gateway)
    return repeating(gateway, *CHORES)
