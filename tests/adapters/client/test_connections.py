import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from handoff import Client, errors

PAGE = b'{"items": [], "next_cursor": "next"}'
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(PAGE), PAGE)


@contextmanager
def answering(answer, *, hangs_up=False, tls=None):
    """Answers as a proxy in front of a gateway might."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append((self.client_address[1], self.path, self.headers["Authorization"]))
            self.wfile.write(answer)
            self.close_connection = hangs_up

    class Server(ThreadingHTTPServer):
        def shutdown_request(self, request):
            super().shutdown_request(request)
            self.hung_up.release()

    with Server(("127.0.0.1", 0), Handler) as server:
        server.asked, server.hung_up = [], threading.Semaphore(0)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_calls_share_a_connection_under_the_urls_path():
    with answering(WHOLE) as server, Client(f"{server.url}/hand off/", "t") as client:
        assert [client.list(name="a&b é").next_cursor for _ in range(2)] == ["next"] * 2
    assert set(server.asked) == {(server.asked[0][0], "/hand%20off/memory/handoffs?name=a%26b+%C3%A9", "Bearer t")}


@pytest.mark.parametrize(
    "answer",
    [
        WHOLE,
        b"HTTP/1.0 200 OK\r\n\r\n" + PAGE,
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE),
    ],
)
def test_any_framing_is_read_and_a_connection_that_was_closed_is_not_used_again(answer):
    with answering(answer, hangs_up=True) as server, Client(server.url) as client:
        for _ in range(2):
            assert client.list().next_cursor == "next"
            assert server.hung_up.acquire(timeout=30)


@pytest.mark.parametrize(
    ("answer", "hangs_up"), [(WHOLE[:-5], True), (b"SSH-2.0\r\n", True), (b"", True), (b"", False)]
)
def test_a_broken_or_missing_answer_is_an_absence(answer, hangs_up):
    absence = pytest.raises(errors.Unavailable, match="no answer")
    with answering(answer, hangs_up=hangs_up) as server, Client(server.url, timeout=0.2) as client, absence:
        client.list()


def test_a_certificate_must_be_trusted_and_for_that_host(tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files], capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with answering(WHOLE, tls=tls) as server:
        with Client(server.url) as client, pytest.raises(errors.Unavailable, match="not trusted"):
            client.list()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        with Client(server.url) as client:
            assert [client.list().next_cursor for _ in range(2)] == ["next"] * 2
        misnamed = Client(server.url.replace("127.0.0.1", "localhost"))
        with misnamed, pytest.raises(errors.Unavailable, match="not trusted"):
            misnamed.list()
    assert len(set(server.asked)) == 1


def test_a_proxy_from_the_environment_is_used(monkeypatch):
    with answering(WHOLE) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        with Client("http://gateway.invalid", "t") as client:
            assert client.list().next_cursor == "next"
    assert proxy.asked[0][1:] == ("http://gateway.invalid/memory/handoffs", "Bearer t")


def test_a_body_or_a_url_that_is_too_large_is_refused_by_name(served):
    ana = served.client("ana")
    with pytest.raises(errors.TooLarge, match="max_request_bytes"):
        ana.create(goal="a" * 20_000_000)
    with pytest.raises(errors.InvalidInput, match="too long for a URL"):
        ana.list(name="a" * 70_000)
    assert ana.list().items == []
