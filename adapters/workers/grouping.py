"""Sending a stream's chunks in groups, so that the function that makes them does not wait for each commit."""

import queue
import threading
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, Self

Chunk = dict[str, Any]

_MOST_WAITING = 500
_LARGEST_GROUP = 64 * 1024  # In characters, which leaves a request far below max_request_bytes.


class GroupSender:
    """Each call of `send` gets all that was added during the one before. Leaving the block sends the rest."""

    def __init__(self, send: Callable[[list[Chunk]], object]) -> None:
        self._send = send
        self._waiting: queue.Queue[Chunk | None] = queue.Queue(_MOST_WAITING)
        self._error: Exception | None = None
        self._thread = threading.Thread(target=copy_context().run, args=(self._run,), daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._waiting.put(None)
        self._thread.join()
        if self._error and not error:
            raise self._error

    def add(self, chunk: Chunk) -> None:
        """Queue a chunk. Raises whatever stopped an earlier one."""
        if self._error:
            raise self._error
        self._waiting.put(chunk)

    def flush(self) -> None:
        self._waiting.join()

    def _run(self) -> None:
        taken: list[Chunk | None] = []
        while None not in taken:
            taken, size = [], 0
            while not taken or (size < _LARGEST_GROUP and not self._waiting.empty()):
                taken.append(chunk := self._waiting.get())
                size += len(chunk["parts"][0]) + 100 if chunk else 0
            try:
                if (group := [chunk for chunk in taken if chunk]) and not self._error:
                    self._send(group)
            except Exception as error:
                self._error = error
            for _ in taken:
                self._waiting.task_done()
