"""A server embeds the records that lack a vector, outside any transaction. Replicas may do so at the same time."""

import asyncio
import time
from typing import TYPE_CHECKING

from handoff.gateway.access.caller import owner
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.embedding.operations import VECTOR_BACKLOG, VECTOR_STORE, Waiting

if TYPE_CHECKING:
    from handoff.gateway.memory.embedding.encoder import Encoder

_PAUSE_SECONDS = 2


async def run(gateway: Gateway) -> None:
    log_at = None
    while name := gateway.settings.embedding_model:
        started, loading = time.monotonic(), load(name)
        loading.has_chore = True
        if loading.encoder:
            log_at = await embed_backlog(gateway, loading.encoder, log_at)
        # Looking takes longer in a larger store, which is therefore looked at less often.
        await asyncio.sleep(_PAUSE_SECONDS + 10 * min(time.monotonic() - started, 0.5))


async def embed_backlog(gateway: Gateway, encoder: "Encoder", unless_log_at: int | None = None) -> int:
    """Returns where the log stood at the start: until it moves, there is nothing new to look for."""

    def embed(waiting: list[Waiting]) -> list[dict[str, object]]:
        return [each.embedded(encoder.record(each.content)).model_dump() for each in waiting]

    caller, asked = owner("server"), {"model": encoder.id}
    backlog = first = await gateway.call(VECTOR_BACKLOG, caller, asked | {"unless_log_at": unless_log_at})
    while backlog.items:
        await gateway.call(VECTOR_STORE, caller, asked | {"items": await asyncio.to_thread(embed, backlog.items)})
        backlog = await gateway.call(VECTOR_BACKLOG, caller, asked | {"after": backlog.items[-1].seq})
    return first.log_at
