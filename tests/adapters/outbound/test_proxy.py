"""Outbound calls through a real proxy. Every server here is on loopback, so `outbound_direct` is emptied."""

import asyncio
import ssl
from contextlib import asynccontextmanager, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from conformance.benchmark.processes import free_port
from handoff import Client
from handoff.adapters.outbound import http as outbound
from handoff.adapters.outbound.delivery.errors import NoToken
from handoff.adapters.outbound.delivery.oauth import request_token
from handoff.adapters.outbound.http import OutboundRefused, http_client
from handoff.adapters.outbound.proxy import proxy_options
from handoff.gateway.auth.agents.api import OAuthClient
from handoff.gateway.base.destinations import uses_proxy
from handoff.gateway.memory.api import MEMORY_REFLECT
from tests.adapters.auth.oauth_server.people import Browser
from tests.support.provider import provider
from tests.support.proxy import PASSWORD, Proxy
from tests.support.receivers import Receiver, receiving, response
from tests.support.remote_agents import eventually
from tests.support.scripted_agent import chunks, status, streamed_text, task

__all__ = ["provider"]


@pytest.fixture
def proxy(tmp_path):
    with Proxy(tmp_path) as running:
        yield running


@pytest.fixture
def settings(settings, proxy):
    return replace(settings, outbound_proxy=proxy.url, outbound_direct=(), allowed_outbound=("127.0.0.1",))


@pytest.fixture
def client(settings):
    async def resolver(host, port):
        return ["127.0.0.1"] if host.endswith("agent.test") else []

    return lambda **changes: http_client(replace(settings, **changes), resolver=resolver)


async def test_the_proxy_is_given_the_checked_address_and_the_server_no_password(client, proxy):
    async with receiving() as server, client(allowed_outbound=("127.0.0.0/8", "10.0.0.0/8")) as http:
        await http.get(f"http://agent.test:{server.port}/secret-path")
        seen = await server.next()
    assert proxy.requests == [f"CONNECT 127.0.0.1:{server.port}"]
    assert (seen.headers["host"], "proxy-authorization" in seen.headers) == (f"agent.test:{server.port}", False)


async def test_a_listed_name_is_left_to_the_proxy_to_resolve(client, proxy):
    async with receiving() as server, client(allowed_outbound=("localhost",)) as http:
        assert (await http.get(f"http://localhost:{server.port}")).is_success
    assert proxy.requests == [f"CONNECT localhost:{server.port}"]


async def test_the_address_rules_still_hold(client, proxy):
    async with receiving() as server, client(allowed_outbound=("localhost",)) as http:
        for url in (server.url, f"https://agent.test:{server.port}"):
            with pytest.raises(OutboundRefused, match="not at a public address"):
                await http.get(url)
        with pytest.raises(httpx.ConnectError, match="list it in allowed_outbound"):
            await http.get("https://unknown.test")
        assert proxy.requests == []
        server.answers = [response(302, location=server.url)]
        with pytest.raises(OutboundRefused):
            await http.get(f"http://localhost:{server.port}")
    assert proxy.requests == [f"CONNECT localhost:{server.port}"]


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """For a server named agent.test or localhost, which the gateway trusts."""
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=agent.test"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed = builder.add_extension(
        x509.SubjectAlternativeName(map(x509.DNSName, ("agent.test", "localhost"))), False
    ).sign(key, None)
    pem, path = serialization.Encoding.PEM, tmp_path / "tls.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + private)
    monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=path))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@asynccontextmanager
async def behind_tls(proxy, tls):
    """Tinyproxy has no TLS of its own."""

    async def copy(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65_536):
                writer.write(data)

    async def relay(reader, writer):
        from_proxy, to_proxy = await asyncio.open_connection("127.0.0.1", proxy.port)
        await asyncio.gather(copy(reader, to_proxy), copy(from_proxy, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0, ssl=tls) as front:
        yield f"https://handoff:{PASSWORD}@localhost:{front.sockets[0].getsockname()[1]}"


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_tls_is_checked_against_the_name_through_the_tunnel(client, proxy, tls, scheme):
    answering = Receiver([response(200, b"hello", content_length=5)]).handle
    async with (
        await asyncio.start_server(answering, "127.0.0.1", 0, ssl=tls) as server,
        behind_tls(proxy, tls) as secure_url,
        client(outbound_proxy=secure_url if scheme == "https" else proxy.url) as http,
    ):
        port = server.sockets[0].getsockname()[1]
        assert (await http.get(f"https://agent.test:{port}")).text == "hello"
        with pytest.raises(httpx.ConnectError, match="Hostname mismatch"):
            await http.get(f"https://other.agent.test:{port}")
    assert proxy.requests == [f"CONNECT 127.0.0.1:{port}"] * 2


@pytest.mark.parametrize("direct", ["loopback", "127.0.0.0/24", "agent.test", ".test", "*.TEST"])
async def test_a_direct_host_goes_round_it(client, proxy, direct):
    async with (
        receiving() as server,
        client(allowed_outbound=("loopback", "10.0.0.0/8"), outbound_direct=(direct,)) as http,
    ):
        assert (await http.get(f"http://agent.test:{server.port}")).is_success
    assert proxy.requests == []


def test_a_domain_covers_only_the_names_under_it(settings):
    settings = replace(settings, outbound_direct=("corp.test", "loopback"))
    hosts = ("corp.test", "a.corp.test", "localhost", "::1", "notcorp.test", "corp.test.other.test")
    assert [host for host in hosts if uses_proxy(host, settings)] == ["notcorp.test", "corp.test.other.test"]


async def test_a_direct_host_of_the_operators_ignores_the_proxy_variables(settings, proxy, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.url)
    async with receiving() as server:
        options = proxy_options(server.url, replace(settings, outbound_direct=("loopback",)))
        async with httpx.AsyncClient(**options) as http:
            assert (await http.get(server.url)).is_success
    assert proxy.requests == []


async def test_a_failure_names_the_proxy_and_not_its_password(client, proxy, tmp_path):
    (tmp_path / "strict").mkdir()
    with Proxy(tmp_path / "strict", "ConnectPort 443") as strict:
        causes = {
            f"http://127.0.0.1:{proxy.port}": "answered 407.*password in outbound_proxy",
            f"http://handoff:wrong{PASSWORD}@127.0.0.1:{proxy.port}": "answered 40[17].*password in outbound_proxy",
            strict.url: "answered 403.*outbound_direct",
            f"http://handoff:{PASSWORD}@127.0.0.1:{free_port()}": "outbound_proxy. cannot be reached",
        }
        for url, cause in causes.items():
            async with receiving() as server, client(outbound_proxy=url) as http:
                with pytest.raises(httpx.ConnectError, match=cause) as failure:
                    await http.get(server.url)
                assert (PASSWORD in str(failure.value), server.handlers) == (False, [])


def test_a_relayed_stream_passes_through_it(serve, behind, scripted, proxy):
    agent = scripted(lambda call: [task("WORKING"), *chunks(["Bon", "jour"]), status("COMPLETED")])
    assert streamed_text(list(behind(agent, serve()).ana.stream("Hello"))) == "Bonjour"
    assert set(proxy.requests) == {f"CONNECT 127.0.0.1:{agent.port}"}


def test_an_agents_last_error_names_the_proxy(serve, scripted, proxy):
    adam = serve(outbound_proxy=f"http://127.0.0.1:{proxy.port}").client("adam", role="admin")
    adam.agent_add("translator", card_url=scripted(lambda call: []).url)
    assert "password in outbound_proxy" in eventually(lambda: adam.agent_get("translator").last_error)


async def test_a_token_request_that_fails_names_the_proxy(settings, proxy):
    async with receiving() as server:
        client = OAuthClient(auth="client_credentials", token_url=server.url, client_id="a", client_secret="b")
        with pytest.raises(NoToken, match="password in outbound_proxy"):
            await request_token(replace(settings, outbound_proxy=f"http://127.0.0.1:{proxy.port}"), client)


async def test_the_language_model_is_asked_through_it(serve, proxy):
    async with receiving(response(500)) as model:
        ana = serve(reasoning_url=model.url, reasoning_model="any").client("ana")
        await asyncio.to_thread(ana.call, MEMORY_REFLECT, {"summary": "It turned out that the bank throttles retries."})
    assert proxy.requests == [f"POST {model.url}/v1/chat/completions"]


def test_the_identity_provider_is_asked_through_it(serve, provider, proxy):
    served = serve(**provider.settings())
    with Client(served.url, provider.machine_token()) as client:
        client.whoami()
    assert proxy.requests == [f"GET {provider.issuer}/{path}" for path in (".well-known/openid-configuration", "jwks")]
    with Browser(served) as browser:
        browser.sign_in_at(provider, "ana")
        assert browser.is_signed_in()
    assert {f"POST {provider.issuer}/token", f"GET {provider.issuer}/me"} <= set(proxy.requests)
