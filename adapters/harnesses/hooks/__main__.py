"""Drains the spool. A hook starts this and does not wait for it."""

import asyncio

from handoff.adapters.harnesses.hooks.policy import current_settings
from handoff.adapters.local.backend import open_backend
from handoff.gateway.base.caller import Door


async def _drain() -> None:
    async with open_backend(current_settings(), Door("hook", only_agents=True)) as backend:
        await backend.drain()


if __name__ == "__main__":
    asyncio.run(_drain())
