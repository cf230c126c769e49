"""A loopback HTTP server that records requests and answers as a test tells it to."""

import asyncio
import json
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple


class Received(NamedTuple):
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def response(status=200, body=b"", **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\nconnection: close\r\n{lines}\r\n".encode() + body


class Receiver:
    """`answers` are given first and `usual` afterwards. An answer is bytes, or an async function of the writer."""

    def __init__(self, answers):
        self.answers, self.usual, self.requests = list(answers), response(), asyncio.Queue()
        self.handlers = []

    async def next(self):
        return await asyncio.wait_for(self.requests.get(), 30)

    async def handle(self, reader, writer):
        self.handlers.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            answer = self.answers.pop(0) if self.answers else self.usual
            self.requests.put_nowait(Received(first.split()[1], headers, body))
            await answer(writer) if callable(answer) else writer.write(answer)
        writer.close()


async def never(writer):
    await asyncio.Event().wait()


@asynccontextmanager
async def receiving(*answers):
    receiver = Receiver(answers)
    server = await asyncio.start_server(receiver.handle, "127.0.0.1", 0)
    receiver.port = server.sockets[0].getsockname()[1]
    receiver.url = f"http://127.0.0.1:{receiver.port}"
    try:
        yield receiver
    finally:
        server.close()
        for handler in receiver.handlers:
            handler.cancel()
        await asyncio.gather(*receiver.handlers)
