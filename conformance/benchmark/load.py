"""A small HTTP load generator: keep-alive connections, one request at a time on each, every answer checked."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from urllib.parse import urlsplit


class Connection:
    """Far lighter than an HTTP library, which would be slower than the servers that it measures."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        self._address = urlsplit(url)
        lines = [f"POST {self._address.path} HTTP/1.1", f"Host: {self._address.netloc}"]
        lines += [f"{name}: {value}" for name, value in {"Content-Type": "application/json", **headers}.items()]
        self._head = "\r\n".join([*lines, "Content-Length: "]).encode()

    async def __aenter__(self) -> "Connection":
        self.reader, self._writer = await asyncio.open_connection(self._address.hostname, self._address.port)
        return self

    async def __aexit__(self, *error: object) -> None:
        self._writer.close()

    def send(self, body: bytes) -> None:
        self._writer.write(b"%s%d\r\n\r\n%s" % (self._head, len(body), body))

    async def post(self, body: bytes) -> bytes:
        self.send(body)
        head = (await self.reader.readuntil(b"\r\n\r\n")).lower()
        return await self.reader.readexactly(int(head.partition(b"content-length:")[2].partition(b"\r")[0]))


async def rate(
    url: str,
    headers: Mapping[str, str],
    bodies: Iterator[bytes],
    expected: bytes,
    seconds: float,
    connections: int = 16,
) -> float:
    """Answers a second. One that lacks `expected` ends the benchmark: errors are quick, and must not count."""

    async def keep_asking() -> int:
        answered = 0
        async with Connection(url, headers) as connection:
            while time.perf_counter() < start + seconds:
                answer = await connection.post(next(bodies))
                if expected not in answer:
                    raise RuntimeError(f"{url} answered {answer[:300]!r}")
                answered += time.perf_counter() <= start + seconds
        return answered

    start = time.perf_counter()
    return sum(await asyncio.gather(*(keep_asking() for _ in range(connections)))) / seconds
