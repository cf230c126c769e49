"""A receiver of pushes and webhooks that comes and goes."""

import asyncio
import json
import random
from contextlib import suppress

from conformance.faults.history import History, Post


class Receiver:
    def __init__(self, history: History, seed: int) -> None:
        self.flapping = True
        self._history, self._random = history, random.Random(seed)
        self._failures_left = 1

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):  # The gateway was killed.
            lines = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[1:-1]
            headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
            body = json.loads(await reader.readexactly(int(headers["content-length"])))
            if status := self._status():
                writer.write(f"HTTP/1.1 {status} \r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
            if status == 200 and "data" in body:
                self._history.posts.append(Post(body["data"]["handoff_id"], body["type"], headers["webhook-id"]))
            elif status == 200 and (update := body.get("statusUpdate")):
                self._history.posts.append(Post(update["taskId"], update["status"]["state"], headers["webhook-id"]))
        writer.close()

    def _status(self) -> int | None:
        """None hangs up with no answer. Failures come in runs."""
        if not self._failures_left and self._random.random() < 0.1:
            self._failures_left = self._random.randint(1, 4)
        if not (self.flapping and self._failures_left):
            return 200
        self._failures_left -= 1
        self._history.faults["posts turned away"] += 1
        return self._random.choice([None, 500, 503])
