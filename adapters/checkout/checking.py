"""Checked resume: `with_hashes` on the way to a save, and `checked` around a resume or a peek."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from handoff.adapters.checkout.recording import with_hashes
from handoff.adapters.checkout.staleness import Staleness, warnings_for
from handoff.gateway.errors import HandoffError
from handoff.gateway.handoffs.operations import GET, PEEK, RESUME
from handoff.gateway.operation import Operation

__all__ = ["Staleness", "checked", "warnings_for", "with_hashes"]

Send = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]


async def checked(
    send: Send, operation: Operation[Any, Any], arguments: Mapping[str, Any], folder: Path | str = Path()
) -> Any:
    """Sends any operation. A resume or a peek comes back with the warnings in its brief.

    The work is taken first and once, so what is checked is what was taken, whoever else is resuming.
    """
    reply = await send(operation, arguments)
    if operation not in (RESUME, PEEK) or arguments.get("warnings") or not reply.handoff_id:
        return reply
    about = {"handoff_id": reply.handoff_id} | {name: arguments[name] for name in ("agent",) if name in arguments}
    try:
        staleness = await asyncio.to_thread(warnings_for, await send(GET, about), folder)
        if staleness.warnings:
            budget = {name: arguments[name] for name in ("budget",) if name in arguments}
            again = await send(PEEK, about | budget | {"warnings": staleness.warnings})
            if again.handoff_id == reply.handoff_id:
                reply.brief = again.brief
    except HandoffError as error:
        # The lease is in this reply, so it must reach the caller.
        reply.notices.append(f"The handoff could not be compared with this folder: {error.message}")
    return reply
