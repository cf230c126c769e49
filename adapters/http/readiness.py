"""Readiness for a probe, which has no token."""

import asyncio
import time

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError

_FRESH_SECONDS = 1
_PATIENCE_SECONDS = 3


class Readiness:
    """Anyone may ask, so all who do share one check of the store, and the next begins a second after it ends."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._check: asyncio.Task[bool] | None = None
        self._stale_at = 0.0

    async def holds(self) -> bool:
        if self._check is None or (self._check.done() and time.monotonic() >= self._stale_at):
            self._check = asyncio.create_task(self._can_commit())
        done, _ = await asyncio.wait([self._check], timeout=_PATIENCE_SECONDS)
        return any(check.result() for check in done) and not self._gateway.draining

    async def _can_commit(self) -> bool:
        try:
            await self._gateway.check_store()
        except HandoffError:
            return False
        finally:
            self._stale_at = time.monotonic() + _FRESH_SECONDS
        return True
