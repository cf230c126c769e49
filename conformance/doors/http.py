"""HTTP, through the public Python client."""

import asyncio
from typing import Any

from conformance.doors.door import TIMEOUT, Door, Json
from handoff import Client


class HttpDoor(Door):
    name = "http"

    async def _connect(self) -> None:
        self.client = self._resources.enter_context(Client(self.url, self.token, timeout=TIMEOUT))

    async def call(self, operation: str, /, **arguments: Any) -> Json:
        reply = await asyncio.to_thread(getattr(self.client, operation), **arguments)
        shown: Json = reply.model_dump(mode="json", exclude_none=True)
        return shown
