"""Bounds on what any client can hold: headers, unfinished requests, unread replies and connections.

When there is no more room, whoever has kept the server waiting longest is dropped, so a caller who is prompt gets in.
"""

import asyncio
import sys
from collections import Counter, OrderedDict
from contextlib import suppress
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from handoff.adapters.common.web import problem
from handoff.adapters.server.logs import logger
from handoff.gateway.base.errors import TooLarge, Unavailable
from handoff.gateway.base.settings import Settings

_SLICE_BYTES = 16 * 1024  # The parser takes no limit, so it is fed this much between checks.
_BYTES_FOR_A_HEADER = 128  # What Python adds to each.
_MOST_PIPELINED = 16
_SPARE_FILES = 1024  # For the store and for calls to other servers.
_MOST_IN_A_WINDOWS_WORKER = 300  # Its event loop fails at 512 sockets, and calls to other servers count.
_LOG_EVERY_SECONDS = 10
_LINGER_SECONDS = 1


def room_for_connections(wanted: int) -> int:
    """Raise the process's limit on open files, which is often 1,024, and return how many connections fit in it."""
    if sys.platform == "win32":
        is_worker = isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop)
        return min(wanted, _MOST_IN_A_WINDOWS_WORKER) if is_worker else wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY:
        return wanted
    needed = wanted + _SPARE_FILES if hard == resource.RLIM_INFINITY else min(wanted + _SPARE_FILES, hard)
    if soft < needed:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
            soft = needed
    if (room := soft - min(_SPARE_FILES, soft // 4)) < wanted:
        logger.warning("Only %s connections fit in %s open files. Raise `ulimit -n` for max_connections.", room, soft)
    return min(wanted, room)


class Connections:
    """What one server's connections hold between them."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        ports = 2 if settings.grpc_port else 1
        self._most = room_for_connections(ports * settings.max_connections) // ports
        self._most_bytes = max(settings.max_arriving_bytes, 2 * settings.max_request_bytes)
        self._open: set[Connection] = set()
        self._waited_for: OrderedDict[Connection, None] = OrderedDict()  # Idle, or in mid-request. Oldest first.
        self._arriving: OrderedDict[Connection, int] = OrderedDict()
        self._arriving_bytes = 0
        self._dropped: Counter[str] = Counter()

    def protocol(self) -> type[asyncio.Protocol]:
        return type("Connection", (Connection,), {"shared": self})

    def opened(self, connection: "Connection") -> None:
        self._open.add(connection)
        self.wait_for(connection)
        if len(self._open) > self._most:
            words = f"The gateway has {self._most:,} connections open (max_connections). Try again."
            next(iter(self._waited_for)).drop(503, Unavailable.code, words, "max_connections", at_once=True)

    def wait_for(self, connection: "Connection") -> None:
        if connection in self._open:
            self._waited_for[connection] = None
            self._waited_for.move_to_end(connection)

    def holds(self, connection: "Connection", size: int) -> None:
        """Note how much of an unfinished request is in memory."""
        self._arriving_bytes += size - self._arriving.get(connection, 0)
        self._arriving[connection] = size
        while self._arriving_bytes > self._most_bytes:
            words = f"Unfinished requests hold over {self._most_bytes:,} bytes (max_arriving_bytes). Try again."
            next(iter(self._arriving)).drop(503, Unavailable.code, words, "max_arriving_bytes", at_once=True)

    def release(self, connection: "Connection") -> None:
        self._arriving_bytes -= self._arriving.pop(connection, 0)

    def arrived(self, connection: "Connection") -> None:
        self._waited_for.pop(connection, None)
        self.release(connection)

    def closed(self, connection: "Connection") -> None:
        self.arrived(connection)
        self._open.discard(connection)

    def note_drop(self, limit: str) -> None:
        """Log the first at once and the rest as a sum, so that a flood cannot fill the log."""
        if limit not in self._dropped:
            self._dropped[limit] = 1
            self._log(limit)
        else:
            self._dropped[limit] += 1

    def _log(self, limit: str) -> None:
        if count := self._dropped.pop(limit):
            logger.warning("Dropped %s connection(s) over the limit %s.", count, limit)
            self._dropped[limit] = 0
            asyncio.get_running_loop().call_later(_LOG_EVERY_SECONDS, self._log, limit)


class Connection(HttpToolsProtocol):
    """uvicorn's has no limit on headers, and no timeout until it has sent a reply."""

    shared: Connections
    _deadline: asyncio.TimerHandle | None = None
    _reader_deadline: asyncio.TimerHandle | None = None
    _dropped = _in_request = _in_body = False
    _head_bytes = _body_bytes = 0
    _bytes_outside_body = 0  # In a row: the head, or what comes between or after a body's chunks.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._close_if_idle()
        self.shared.opened(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._unset_keepalive_if_required()
        self._clear_deadline()
        if self._reader_deadline:
            self._reader_deadline.cancel()
        self.shared.closed(self)

    def data_received(self, data: bytes) -> None:
        for start in range(0, len(data), _SLICE_BYTES):
            if self._dropped or self.transport.is_closing():
                return
            self._feed(data[start : start + _SLICE_BYTES])
        if self._dropped:
            return
        if self._in_request:
            self._deadline = self._deadline or self.loop.call_later(self.shared.settings.request_timeout, self._expire)
            if not self._is_answered_early:
                size = self._head_bytes + self._body_bytes + _BYTES_FOR_A_HEADER * len(self.headers)
                self.shared.holds(self, size)
        elif self.cycle is None or self.cycle.response_complete:
            self._close_if_idle()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._watch_reader(self.transport.get_write_buffer_size())

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._reader_deadline:
            self._reader_deadline.cancel()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._in_request, self._head_bytes, self._body_bytes = True, 0, 0
        self.shared.wait_for(self)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        self._in_body, self._bytes_outside_body = True, 0

    def on_body(self, body: bytes) -> None:
        super().on_body(body)
        self._body_bytes += len(body)
        self._bytes_outside_body = 0

    def on_message_complete(self) -> None:
        super().on_message_complete()
        if not self.cycle.response_complete:
            self.shared.arrived(self)
        self._in_request, self._in_body, self._bytes_outside_body = False, False, 0
        self._clear_deadline()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.cycle.response_complete and not self._dropped:
            self.shared.wait_for(self)
            if self._in_body or not self._in_request:  # uvicorn would keep the request for as long as it is idle.
                self.url, self.headers, self.cycle.body = b"", [], bytearray()
                self.scope = self.cycle.scope = cast(Any, {})
                self.shared.release(self)

    def drop(self, status: int, code: str, words: str, limit: str, *, at_once: bool = False) -> None:
        """Say why, unless that would be taken for another request's reply, and close."""
        is_reading = not self.transport.get_write_buffer_size()
        if not self._dropped:
            self.shared.note_drop(limit)
            if self._may_answer and not self.transport.is_closing():
                response = problem(status, code, words, limit=limit)
                extra = [(b"connection", b"close"), *([(b"retry-after", b"1")] if status == 503 else [])]
                head = b"".join(b"%b: %b\r\n" % each for each in (*response.raw_headers, *extra))
                self.transport.write(STATUS_LINE[status] + head + b"\r\n" + response.body)
        self._dropped = True
        self._clear_deadline()
        if self.cycle:
            self.cycle.disconnected = True
            self.cycle.message_event.set()
        if at_once:
            self.shared.closed(self)
            (self.transport.close if is_reading else self.transport.abort)()
        else:  # Closing on unread data resets the connection, and the client would lose the reason.
            self.shared.wait_for(self)
            self._deadline = self.loop.call_later(_LINGER_SECONDS, self.transport.abort)

    @property
    def _is_answered_early(self) -> bool:
        """Then the rest of the body is read and thrown away."""
        return self._in_body and self.cycle.response_complete

    @property
    def _may_answer(self) -> bool:
        if self._in_body:
            return not self.cycle.response_started and not self.pipeline
        return self.cycle is None or (self._in_request and self.cycle.response_complete)

    def _feed(self, data: bytes) -> None:
        self._bytes_outside_body += len(data)
        super().data_received(data)
        self._head_bytes += 0 if self._in_body else len(data)
        if self._bytes_outside_body > (limit := self.shared.settings.max_header_bytes):
            words = f"The URL and headers are over {limit:,} bytes (max_header_bytes). Send long values in the body."
            self.drop(431, TooLarge.code, words, "max_header_bytes")
        elif len(self.pipeline) > _MOST_PIPELINED:
            self.drop(429, TooLarge.code, "", "on pipelined requests", at_once=True)

    def _expire(self) -> None:
        seconds = self.shared.settings.request_timeout
        words = f"The request did not arrive whole within {seconds:g} seconds (request_timeout). Send it again."
        self.drop(408, "request_timeout", words, "request_timeout")

    def _watch_reader(self, unsent: int) -> None:
        """A reply stays in memory until it is read, so a client that has stopped reading is dropped."""

        def check() -> None:
            if (left := self.transport.get_write_buffer_size()) < unsent:
                self._watch_reader(left)
            else:
                self.drop(408, "request_timeout", "", "request_timeout", at_once=True)

        self._reader_deadline = self.loop.call_later(self.shared.settings.request_timeout, check)

    def _close_if_idle(self) -> None:
        self._unset_keepalive_if_required()
        self.timeout_keep_alive_task = self.loop.call_later(self.timeout_keep_alive, self.timeout_keep_alive_handler)

    def _clear_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
            self._deadline = None
