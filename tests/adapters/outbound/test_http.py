import asyncio
import gzip
from dataclasses import replace

import httpx
import pytest

from handoff.adapters.outbound.http import OutboundRefused, http_client
from tests.support.receivers import never, receiving, response


@pytest.fixture
def resolved():
    return []


@pytest.fixture
def client(settings, resolved):
    async def resolver(host, port):
        resolved.append(host)
        return ["127.0.0.1"]

    def make(*allowed, **options):
        limited = replace(settings, allowed_outbound=allowed, max_request_bytes=1000)
        return http_client(limited, resolver=resolver, **options)

    return make


async def test_a_name_that_resolves_to_loopback_is_refused_before_connecting(client):
    async with receiving() as server, client() as http:
        with pytest.raises(OutboundRefused, match="not at a public address"):
            await http.get(f"https://agent.test:{server.port}")
        assert server.handlers == []


async def test_it_connects_to_the_address_that_it_checked_and_keeps_no_cookie(client, resolved):
    async with receiving(response(set_cookie="a=b")) as server, client("agent.test") as http:
        await http.get(f"http://agent.test:{server.port}")
        assert resolved == ["agent.test"]
        assert (await server.next()).headers["host"] == f"agent.test:{server.port}"
        assert not http.cookies


async def test_a_redirect_is_checked_bounded_and_takes_no_credential_elsewhere(client):
    async with receiving() as server, client("a.test", "b.test", headers={"X-Api-Key": "k"}) as http:
        start = f"http://a.test:{server.port}"
        server.answers = [response(307, location="/same"), response(307, location=f"http://b.test:{server.port}")]
        await http.get(start)
        assert [(await server.next()).headers.get("x-api-key") for _ in range(3)] == ["k", "k", None]

        server.answers = [response(302, location=server.url)]
        with pytest.raises(OutboundRefused):
            await http.get(start)
        server.usual = response(302, location="/again")
        with pytest.raises(httpx.TooManyRedirects):
            await http.get(start)


@pytest.mark.parametrize(
    "answer",
    [
        response(body=b"x" * 1001),
        response(body=gzip.compress(b"x" * 100_000), content_encoding="gzip"),
        response(body=b"data: x\n\n" * 200, content_type="text/event-stream"),
    ],
    ids=["plain", "compressed", "posing as a stream"],
)
async def test_a_large_response_is_refused(client, answer):
    async with receiving(answer) as server, client("loopback") as http:
        with pytest.raises(OutboundRefused, match="max_request_bytes"):
            await http.get(server.url)


async def test_a_small_compressed_response_is_read(client):
    answer = response(body=gzip.compress(b"hi"), content_encoding="gzip")
    async with receiving(answer) as server, client("loopback") as http:
        assert (await http.get(server.url)).text == "hi"


async def test_a_stream_is_bounded_by_event_and_not_in_all(client):
    bodies = (b"data: x\r\n\r\n" * 500, b"data: x\n" * 500)
    answers = [response(body=body, content_type="text/event-stream") for body in bodies]
    async with receiving(*answers) as server, client("loopback") as http:
        async with http.stream("GET", server.url) as many:
            assert await many.aread() == bodies[0]
        async with http.stream("GET", server.url) as one:
            with pytest.raises(OutboundRefused):
                await one.aread()


async def trickle(writer):
    writer.write(response())
    while True:
        writer.write(b"x")
        await asyncio.sleep(0.02)


@pytest.mark.parametrize("answer", [never, trickle])
async def test_a_response_that_never_ends_times_out(client, answer):
    async with receiving(answer) as server, client("loopback", timeout=0.2) as http:
        with pytest.raises(httpx.TimeoutException):
            await http.get(server.url)
