import json
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from handoff.adapters.outbound import http as outbound
from handoff.gateway.auth.signin import clients
from tests.adapters.auth.oauth_server.people import REDIRECT, App, Browser


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves `publisher.document` over HTTPS, with a certificate that the gateway trusts."""
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=localhost"), datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(key, None)
    pem, path = serialization.Encoding.PEM, tmp_path / "tls.pem"
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + private)
    monkeypatch.setattr(outbound, "_tls", lambda: ssl.create_default_context(cafile=path))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.fetches += 1
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(server.document).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url, server.fetches = f"https://localhost:{server.server_port}/client.json", 0
        server.document = {"client_id": server.url, "client_name": "Editor", "redirect_uris": [REDIRECT]}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_metadata_document_stands_in_for_registering(serve, publisher):
    served = serve(allowed_outbound=("localhost",), allowed_clients=(publisher.url,))
    with Browser(served) as browser:
        app = App(browser, publisher.url)
        assert browser.get(app.url()).headers["location"].startswith("/signin?")
        assert publisher.fetches == 0
        browser.sign_in(served.token("ana"))
        assert "Allow <bdi>Editor</bdi>" in browser.get(app.url()).text
        assert app.works(app.refresh(app.connect()).json())
        assert browser.get(app.url(redirect_uri=f"{REDIRECT}2")).status_code == 400
        assert "does not allow" in browser.get(app.url(client_id=f"{publisher.url}2")).text
        publisher.document["client_id"] += "2"
        assert "its own URL" in browser.get(app.url()).text


def test_a_document_is_fetched_under_the_outbound_rules(serve, publisher):
    served = serve(public_url="https://handoff.example.test")
    with Browser(served) as browser:
        browser.headers["Cookie"] = browser.sign_in(served.token("ana")).headers["set-cookie"].partition(";")[0]
        assert "cannot be fetched" in browser.get(App(browser, publisher.url).url()).text
    assert publisher.fetches == 0


def test_an_operator_restricts_clients_by_where_they_redirect(serve, browser, app):
    tokens = app.connect()
    browser.base_url = serve(allowed_clients=("Allowed.example.test",)).url
    assert app.refresh(tokens).json()["error"] == "invalid_client"
    assert app.works(App(browser, redirect_uris=["https://allowed.example.test/"]).connect())
    both = {"redirect_uris": ["https://allowed.example.test/", REDIRECT]}
    assert "HANDOFF_ALLOWED_CLIENTS" in browser.post("/oauth/register", json=both).json()["error_description"]


def test_a_flood_of_registrations_pushes_out_only_unused_ones(browser, app, monkeypatch):
    monkeypatch.setattr(clients, "MOST_UNUSED", 2)
    app.connect()
    flood = [App(browser) for _ in range(3)]
    assert [browser.get(each.url()).status_code for each in (app, *flood)] == [200, 400, 200, 200]
