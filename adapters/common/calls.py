"""Following a call to an agent piece by piece, for the doors that show its progress."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any

from handoff.gateway.base.errors import HandoffError, RateLimited, Unavailable
from handoff.gateway.delivery.calls.api import Called

_LONGEST_SILENCE = 3.0
_PAUSE_IN_A_STREAM = 0.1


async def follow(
    send: Callable[[Mapping[str, Any]], Awaitable[Called]],
    arguments: Mapping[str, Any],
    seconds: float = math.inf,
    *,
    stops_if_held_up: bool,
) -> AsyncIterator[Called]:
    """Make the call, and yield where it stands after any news and every few seconds. The last has all the notices."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    called = await send({"after": 0, **arguments, "wait": 0})
    yield called
    while not (called.is_settled or (stops_if_held_up and called.reason)) and (left := deadline - loop.time()) > 0:
        if any(news.artifact_id for news in called.news):
            await asyncio.sleep(_PAUSE_IN_A_STREAM)
        place = {"handoff_id": called.handoff_id, "project_id": called.project_id, "after": called.cursor}
        try:
            now = await send(place | {"wait": min(left, _LONGEST_SILENCE)})
        except (Unavailable, RateLimited) as fault:  # It was sent, so the caller must learn how to wait on.
            yield called.model_copy(update={"news": [], "reason": _interrupted(fault)})
            return
        called = now.model_copy(update={"notices": list(dict.fromkeys([*called.notices, *now.notices]))})
        yield called


def _interrupted(fault: HandoffError) -> str:
    return f"The message was taken, but the wait broke off. {fault.message}"
