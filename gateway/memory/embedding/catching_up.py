"""Embedding the records that lack a vector, outside any transaction. Replicas may do so at the same time."""

import asyncio
import math
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from handoff.gateway.access.caller import owner
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import HandoffError
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.embedding.operations import VECTOR_BACKLOG, VECTOR_STORE, Waiting

if TYPE_CHECKING:
    from handoff.gateway.memory.embedding.encoder import Encoder

_PAUSE_SECONDS = 1
_LOADING_SECONDS = 30


async def run(gateway: Gateway) -> None:
    """A server's chore."""
    log_at = None
    while name := gateway.settings.embedding_model:
        started = time.monotonic()
        if encoder := load(name).encoder:
            log_at = await _embed_backlog(gateway, encoder, math.inf, log_at)
        # Looking takes longer in a larger store, which is therefore looked at less often.
        await asyncio.sleep(_PAUSE_SECONDS + min(time.monotonic() - started, 0.2) * 10)


async def catch_up(gateway: Gateway, seconds: float = 2) -> None:
    """For a store that no server has open: wait for the model, then embed for about this long."""
    if name := gateway.settings.embedding_model:
        loading = load(name)
        with suppress(TimeoutError, HandoffError):  # The recall that follows says what is missing.
            await asyncio.wait_for(asyncio.wrap_future(loading.finished), _LOADING_SECONDS)
            if loading.encoder:
                await _embed_backlog(gateway, loading.encoder, time.monotonic() + seconds, None)


async def _embed_backlog(gateway: Gateway, encoder: "Encoder", deadline: float, unless_log_at: int | None) -> int:
    """Returns where the log stood at the start: until it moves, there is nothing new to look for."""
    caller, asked = owner("server"), {"model": encoder.id}
    backlog = first = await gateway.call(VECTOR_BACKLOG, caller, asked | {"unless_log_at": unless_log_at})
    while backlog.items:
        items = await asyncio.to_thread(_embed, encoder, backlog.items, deadline)
        await gateway.call(VECTOR_STORE, caller, asked | {"items": items})
        if time.monotonic() >= deadline:
            break
        backlog = await gateway.call(VECTOR_BACKLOG, caller, asked | {"after": backlog.items[-1].seq})
    return first.log_at


def _embed(encoder: "Encoder", waiting: list[Waiting], deadline: float) -> list[dict[str, object]]:
    items: list[dict[str, object]] = []
    for each in waiting:
        vector = encoder.record(each.content).astype("<f2").tobytes().hex()
        items.append({"seq": each.seq, "fingerprint": each.fingerprint, "vector": vector})
        if time.monotonic() >= deadline:
            break
    return items
