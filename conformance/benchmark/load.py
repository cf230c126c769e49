"""A small HTTP load generator: keep-alive connections, one request at a time on each, every answer checked."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit


class Connection:
    """Far lighter than an HTTP library, which would be slower than the servers that it measures."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._address = urlsplit(url)
        fields = {"Host": self._address.netloc, "Content-Type": "application/json", **headers}
        self._fields = "".join(f"{name}: {value}\r\n" for name, value in fields.items())

    async def __aenter__(self) -> "Connection":
        self.reader, self._writer = await asyncio.open_connection(self._address.hostname, self._address.port)
        return self

    async def __aexit__(self, *error: object) -> None:
        self._writer.close()

    def send(self, body: bytes, path: str = "") -> None:
        """To the URL's path, unless another is given."""
        head = f"POST {path or self._address.path} HTTP/1.1\r\n{self._fields}Content-Length: {len(body)}\r\n\r\n"
        self._writer.write(head.encode() + body)

    async def post(self, body: bytes, expected: bytes, path: str = "") -> bytes:
        """An answer that lacks `expected` ends the benchmark: errors are quick, and must not count."""
        self.send(body, path)
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        answer = await self.reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))
        if expected not in answer:
            raise RuntimeError(f"{path or self._address.path} answered {answer[:300]!r}")
        return answer

    async def stream(self, body: bytes) -> bytes:
        """The whole of a chunked answer."""
        self.send(body)
        head = await self.reader.readuntil(b"\r\n\r\n")
        if b"transfer-encoding: chunked" not in head.lower():
            raise RuntimeError(f"{self._address.path} answered {head + await self.reader.read(300)!r}")
        pieces = []
        while size := int(await self.reader.readline(), 16):
            pieces.append((await self.reader.readexactly(size + 2))[:-2])
        await self.reader.readline()
        return b"".join(pieces)


async def rate(
    url: str,
    headers: Mapping[str, str],
    bodies: Iterator[bytes],
    expected: bytes,
    seconds: float,
    connections: int = 16,
) -> float:
    """Answers a second."""

    async def keep_asking() -> int:
        answered = 0
        async with Connection(url, headers) as connection:
            while time.perf_counter() < end:
                await connection.post(next(bodies), expected)
                answered += time.perf_counter() <= end
        return answered

    end = time.perf_counter() + seconds
    return sum(await asyncio.gather(*(keep_asking() for _ in range(connections)))) / seconds


async def post_all(url: str, headers: Mapping[str, str], bodies: Iterator[bytes], expected: bytes) -> None:
    """To fill a store, over enough connections for each commit to take many."""

    async def keep_posting() -> None:
        async with Connection(url, headers) as connection:
            for body in bodies:
                await connection.post(body, expected)

    await asyncio.gather(*(keep_posting() for _ in range(64)))
