"""The one HTTP client for URLs that callers give: push receivers, Agent Cards and remote agents."""

import asyncio
import re
import socket
import ssl
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from ipaddress import ip_address
from typing import Any

import httpcore
import httpx

from handoff.adapters.outbound.proxy import ProxyFailed, tunnel
from handoff.gateway.base import destinations
from handoff.gateway.base.settings import Settings

Resolver = Callable[[str, int], Awaitable[Sequence[str]]]

_MOST_REDIRECTS = 3
_IDLE_SECONDS = 4  # Uvicorn and Node.js close an idle connection after 5, and a request must not meet that.
_QUIET_STREAM_FACTOR = 4  # Servers commonly ping every 15 seconds, which is also the default timeout.
_SECONDS_FOR_ONE_OF_SEVERAL_ADDRESSES = 3
_CROSS_ORIGINS = {"host", "accept", "user-agent", "content-type", "content-length", "transfer-encoding", "a2a-version"}
"""Any other header may be a credential."""
_EVENT_END = re.compile(rb"\n\r?\n|\r\r")


class OutboundRefused(httpx.TransportError):
    """The destination or its response is outside what the operator allows. The message holds no secret."""


class TooLong(OutboundRefused):
    """The response began, and went on for longer than is allowed."""


async def system_resolver(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def http_client(
    settings: Settings, *, resolver: Resolver = system_resolver, size_factor: int = 1, **options: Any
) -> httpx.AsyncClient:
    """Return a client. A response must arrive within the read timeout, and a stream must not be silent for long.

    A response, or one event, may have `size_factor` times `max_request_bytes`.
    """
    defaults: dict[str, Any] = {
        "timeout": settings.outbound_timeout,
        "follow_redirects": True,
        "max_redirects": _MOST_REDIRECTS,
    }
    return _Client(
        transport=_Guarded(settings, resolver, size_factor),
        trust_env=False,
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),  # One client may serve many projects.
        **defaults | options,
    )


class _Client(httpx.AsyncClient):
    async def send(self, request: httpx.Request, *, stream: bool = False, **options: Any) -> httpx.Response:
        request.extensions["streamed"] = stream
        return await super().send(request, stream=stream, **options)


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()  # SSL_CERT_FILE may name a private authority.


class _CheckedConnections(httpcore.AsyncNetworkBackend):
    """Resolves once and connects to an address that it checked, so a name cannot change its answer in between. A proxy
    too is given that address. It resolves only a name that is allowed at any address."""

    def __init__(self, settings: Settings, resolver: Resolver, *, secure: bool) -> None:
        self._settings, self._resolver, self._secure = settings, resolver, secure
        self._network: Any = httpcore.AnyIOBackend()

    async def connect_tcp(self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any) -> Any:
        if destinations.uses_proxy(host, self._settings) and destinations.is_listed(host, self._settings):
            return await tunnel(self._settings.outbound_proxy or "", _tls(), host, port, timeout)
        *others, last = await self._addresses(host, port)
        for address in others:
            try:
                return await self._connect(host, address, port, _SECONDS_FOR_ONE_OF_SEVERAL_ADDRESSES)
            except (httpcore.ConnectError, httpcore.ConnectTimeout, ProxyFailed):
                continue
        return await self._connect(host, last, port, timeout)

    async def _connect(self, host: str, address: str, port: int, timeout: float | None) -> Any:
        if destinations.uses_proxy(host, self._settings, ip_address(address)):
            return await tunnel(self._settings.outbound_proxy or "", _tls(), address, port, timeout)
        return await self._network.connect_tcp(address, port, timeout)

    async def _addresses(self, host: str, port: int) -> list[str]:
        if problem := destinations.name_problem(host, self._settings):
            raise OutboundRefused(problem)
        literal = destinations.literal_address(host)
        try:
            found = [literal] if literal else [ip_address(each) for each in await self._resolver(host, port)]
        except (OSError, UnicodeError):
            found = []
        if not found:
            cause = f"The name {host} does not resolve."
            if destinations.uses_proxy(host, self._settings):
                raise ProxyFailed(f"{cause} To have the proxy resolve it, list it in allowed_outbound.")
            raise httpcore.ConnectError(cause)
        problems = {
            str(each): destinations.address_problem(each, host, self._settings, secure=self._secure) for each in found
        }
        if allowed := [address for address, problem in problems.items() if not problem]:
            return allowed
        raise OutboundRefused(problems[str(found[0])] or "")


class _Guarded(httpx.AsyncBaseTransport):
    """Every hop of a redirect passes through here."""

    def __init__(self, settings: Settings, resolver: Resolver, size_factor: int) -> None:
        self._settings, self._resolver = settings, resolver
        self._limit = size_factor * settings.max_request_bytes
        self._by_scheme: dict[str, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if problem := destinations.url_problem(str(url), self._settings):
            raise OutboundRefused(problem)
        origin = (url.scheme, url.host, url.port)
        if request.extensions.setdefault("first_origin", origin) != origin:  # A redirect inherits extensions.
            for name in set(request.headers) - _CROSS_ORIGINS:
                del request.headers[name]
        request.headers["Accept-Encoding"] = "identity"

        timeouts = request.extensions.get("timeout", {})
        seconds = timeouts.get("read") or self._settings.outbound_timeout
        deadline = asyncio.get_running_loop().time() + seconds
        # httpcore times each read, which a trickle would satisfy for ever.
        extensions = request.extensions | {"timeout": timeouts | {"read": None}}
        sent = httpx.Request(request.method, url, headers=request.headers, stream=request.stream, extensions=extensions)
        try:
            async with asyncio.timeout_at(deadline):
                response = await self._transport(url.scheme).handle_async_request(sent)
        except TimeoutError:
            raise httpx.ReadTimeout(f"No answer within {seconds:g} seconds.") from None
        silence = max(seconds, _QUIET_STREAM_FACTOR * self._settings.outbound_timeout)
        streamed = request.extensions.get("streamed", False)
        response.stream = _Bounded(response, self._limit, deadline, silence, streamed=streamed)
        return response

    async def aclose(self) -> None:
        for transport in self._by_scheme.values():
            await transport.aclose()

    def _transport(self, scheme: str) -> httpx.AsyncHTTPTransport:
        if scheme not in self._by_scheme:
            limits = httpx.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=_IDLE_SECONDS)
            transport = self._by_scheme[scheme] = httpx.AsyncHTTPTransport(verify=_tls(), limits=limits)
            # httpx has no public way to choose how it connects.
            transport._pool._network_backend = _CheckedConnections(
                self._settings, self._resolver, secure=scheme == "https"
            )
        return self._by_scheme[scheme]


class _Bounded(httpx.AsyncByteStream):
    """A response's body, inflated here because httpx would do so without a limit."""

    def __init__(
        self, response: httpx.Response, limit: int, deadline: float, silence: float, *, streamed: bool
    ) -> None:
        self._stream: Any = response.stream
        self._limit, self._deadline, self._silence = limit, deadline, silence
        # A body that is read whole gains nothing by calling itself a stream.
        self._is_events = (
            streamed and response.is_success and "event-stream" in response.headers.get("content-type", "")
        )
        self._encoding = response.headers.pop("content-encoding", "").strip().lower()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size, tail = 0, b""
        async for chunk in self._inflated():
            sizes = [size + len(chunk)]
            if self._is_events:
                first, *rest = map(len, _EVENT_END.split(tail + chunk))
                sizes, tail = [size + first - len(tail), *rest], (tail + chunk)[-2:]
            if max(sizes) > self._limit:
                raise TooLong(f"The response is larger than {self._limit:,} bytes (see max_request_bytes).")
            size = sizes[-1]
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def _inflated(self) -> AsyncIterator[bytes]:
        inflater = None if self._encoding in ("", "identity") else zlib.decompressobj(zlib.MAX_WBITS | 32)
        chunks = aiter(self._stream)
        while (chunk := await self._next(chunks)) is not None:
            if inflater is None:
                yield chunk
                continue
            while not inflater.eof:
                try:
                    piece = inflater.decompress(chunk, 65_536)
                except zlib.error:
                    raise OutboundRefused("The response is compressed in a way that was not asked for.") from None
                if not piece:
                    break
                yield piece
                chunk = inflater.unconsumed_tail

    async def _next(self, chunks: AsyncIterator[bytes]) -> bytes | None:
        deadline = asyncio.get_running_loop().time() + self._silence if self._is_events else self._deadline
        try:
            async with asyncio.timeout_at(deadline):
                return await anext(chunks, None)
        except TimeoutError:
            raise httpx.ReadTimeout("The response stalled.") from None
