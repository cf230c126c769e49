"""A server embeds the records that lack a vector, outside any transaction. Replicas may do so at the same time."""

import asyncio
import time

from handoff.gateway.access.caller import owner
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.embedding.operations import VECTOR_BACKLOG, VECTOR_STORE
from handoff.gateway.memory.reasoning.default import Rules

_PAUSE_SECONDS = 2


async def run(gateway: Gateway) -> None:
    log_at = None
    while name := gateway.settings.embedding_model:
        started, loading = time.monotonic(), load(name)
        loading.has_chore = True
        if loading.encoder:
            log_at = await embed_backlog(gateway, loading.encoder.id, log_at)
        # Looking takes longer in a larger store, which is therefore looked at less often.
        await asyncio.sleep(_PAUSE_SECONDS + 10 * min(time.monotonic() - started, 0.5))


async def embed_backlog(gateway: Gateway, model: str, unless_log_at: int | None = None) -> int:
    """Returns where the log stood at the start: until it moves, there is nothing new to look for."""
    provider, caller, asked = Rules(gateway.settings), owner("server"), {"model": model}
    backlog = first = await gateway.call(VECTOR_BACKLOG, caller, asked | {"unless_log_at": unless_log_at})
    while backlog.items:
        items = [(await each.embedded_by(provider)).model_dump() for each in backlog.items]
        await gateway.call(VECTOR_STORE, caller, asked | {"items": items})
        backlog = await gateway.call(VECTOR_BACKLOG, caller, asked | {"after": backlog.items[-1].seq})
    return first.log_at
