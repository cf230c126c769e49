"""Drains the spool. A hook starts this and does not wait for it."""

import asyncio

from handoff.adapters.backend import open_backend
from handoff.adapters.capture.policy import current_settings


async def _drain() -> None:
    async with open_backend(current_settings(), "hook") as backend:
        await backend.drain()


if __name__ == "__main__":
    asyncio.run(_drain())
