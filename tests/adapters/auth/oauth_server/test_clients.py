import json
import secrets
import ssl
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey, RSAKey

from handoff.adapters.auth.oidc import providers
from handoff.adapters.outbound import http as outbound
from handoff.gateway.auth.signin import clients
from tests.adapters.auth.oauth_server.people import REDIRECT, App, Browser

KEY = RSAKey.generate_key(2048, auto_kid=True)
OTHER_KEY = ECKey.generate_key(auto_kid=True)


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves `publisher.document` and `publisher.keys` over HTTPS, with a certificate that the gateway trusts."""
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
            body = server.keys if self.path == "/keys.json" else server.document
            self.wfile.write(b"HTTP/1.0 %d \r\n\r\n" % (200 if body else 500) + json.dumps(body).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url, server.fetches = f"https://localhost:{server.server_port}/client.json", 0
        server.document = {"client_id": server.url, "client_name": "Editor", "redirect_uris": [REDIRECT]}
        server.keys = {"keys": [KEY.as_dict(private=False)]}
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


def test_with_documents_off_none_is_advertised_fetched_or_honoured(serve, publisher):
    def advertised():
        metadata = browser.get("/.well-known/oauth-authorization-server").json()
        signing = "private_key_jwt" in metadata["token_endpoint_auth_methods_supported"]
        return metadata["client_id_metadata_document_supported"], signing

    served = serve(allowed_outbound=("localhost",))
    with Browser(served) as browser:
        browser.sign_in(served.token("ana"))
        app = App(browser, publisher.url)
        tokens, fetches = app.connect(), publisher.fetches
        assert advertised() == (True, True)
        browser.base_url = serve(allowed_outbound=("localhost",), client_documents=False).url
        assert advertised() == (False, False)
        assert "HANDOFF_CLIENT_DOCUMENTS" in browser.get(app.url()).text
        assert app.refresh(tokens).json()["error"] == "invalid_client"
        assert app.works(App(browser).connect())
    assert publisher.fetches == fetches


class SigningApp(App):
    def proof(self, key=KEY, kid=None, **changes):
        audience = str(self.browser.base_url.join("/oauth/token"))
        claims = {"iss": self.id, "sub": self.id, "aud": audience, "exp": time.time() + 60, "jti": secrets.token_hex()}
        header = {"alg": {"RSA": "RS256", "EC": "ES256", "oct": "HS256"}[key.key_type], "kid": kid or key.kid}
        return {
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": jwt.encode(header, claims | changes, key),
        }

    def connect(self):
        return self.redeem(self.code(), **self.proof()).raise_for_status().json()


@pytest.fixture
def signer(serve, publisher, monkeypatch):
    """A client whose document names only private_key_jwt."""
    monkeypatch.setattr(providers, "RETRY_SECONDS", 0)
    monkeypatch.setattr(providers, "_REFETCH_SECONDS", 0)
    keys_url = publisher.url.replace("client.json", "keys.json")
    publisher.document |= {"token_endpoint_auth_method": "private_key_jwt", "jwks_uri": keys_url}
    served = serve(allowed_outbound=("localhost",), max_failed_sign_ins=99)
    with Browser(served) as browser:
        browser.sign_in(served.token("ana"))
        yield SigningApp(browser, publisher.url)


def test_a_client_that_signs_must_do_so_for_every_token(signer):
    code = signer.code()
    assert signer.redeem(code).json()["error"] == "invalid_client"
    tokens = signer.redeem(code, client_id=None, **signer.proof()).json()
    assert signer.refresh(tokens).json()["error"] == "invalid_client"
    tokens = signer.refresh(tokens, **signer.proof(aud=[str(signer.browser.base_url)])).json()
    assert signer.post("revoke", token=tokens["refresh_token"]).status_code == 401
    assert signer.works(tokens)
    assert signer.post("revoke", token=tokens["refresh_token"], **signer.proof()).status_code == 200
    assert not signer.works(tokens)


def test_a_bad_assertion_is_refused_with_its_cause_and_uses_nothing_up(signer):
    code, ours = signer.code(), str(signer.browser.base_url)
    for cause, proof in [
        ("not signed by", signer.proof(OTHER_KEY)),
        ("not signed by", signer.proof(RSAKey.generate_key(2048), KEY.kid)),
        ("not signed by", signer.proof(OctKey.import_key(KEY.as_dict()["n"]), KEY.kid)),
        ("its iss", signer.proof(iss="another")),
        ("its sub", signer.proof(sub="another")),
        ("its aud", signer.proof(aud="https://other.example.test")),
        ("its aud", signer.proof(aud=[ours, "https://other.example.test"])),
        ("its aud", signer.proof(aud=[])),
        ("an exp", signer.proof(exp=time.time() - 120)),
        ("an exp", signer.proof(exp=time.time() + 7200)),
        ("an exp", signer.proof(exp=None)),
        ("not valid yet", signer.proof(nbf=time.time() + 600)),
        ("a jti", signer.proof(jti=None)),
        ("a signed JWT", signer.proof() | {"client_assertion": "a.b"}),
        ("client_assertion_type", signer.proof() | {"client_assertion_type": "saml"}),
    ]:
        refused = signer.redeem(code, **proof).json()
        assert refused["error"] == "invalid_client" and cause in refused["error_description"], cause
    assert signer.works(signer.redeem(code, **signer.proof()).json())


def test_an_assertion_works_once_on_whichever_replica(database, serve, signer, clock):
    proof = signer.proof(exp=time.time() + 3600)
    tokens = signer.redeem(signer.code(), **proof).json()
    clock.advance(minutes=62)
    signer.connect()  # Forgets what is old.
    signer.browser.headers["Host"] = signer.browser.base_url.netloc.decode()
    signer.browser.base_url = serve(allowed_outbound=("localhost",)).url
    assert "used before" in signer.refresh(tokens, **proof).json()["error_description"]


def test_a_clients_keys_are_kept_followed_and_waited_for(signer, publisher):
    assert signer.redeem("made up", **signer.proof()).json()["error"] == "invalid_grant"
    assert publisher.fetches == 0
    tokens, fetches = signer.connect(), publisher.fetches
    tokens = signer.refresh(tokens, **signer.proof()).raise_for_status().json()
    assert publisher.fetches == fetches
    publisher.keys = None
    assert signer.refresh(tokens, **signer.proof(OTHER_KEY)).status_code == 503
    del publisher.document["jwks_uri"]
    publisher.document["jwks"] = {"keys": [OTHER_KEY.as_dict(private=False)]}
    assert signer.works(signer.refresh(tokens, **signer.proof(OTHER_KEY)).json())
    del publisher.document["jwks"]
    assert "with an https jwks_uri" in signer.browser.get(signer.url()).text


def test_keys_are_fetched_under_the_outbound_rules(signer, publisher, serve):
    code, fetches = signer.code(), publisher.fetches
    signer.browser.base_url = serve(public_url="https://handoff.example.test").url
    refused = signer.redeem(code, **signer.proof(aud="https://handoff.example.test"))
    assert "HANDOFF_ALLOWED_OUTBOUND" in refused.json()["error_description"]
    assert publisher.fetches == fetches


def test_a_client_that_also_allows_none_need_not_sign_but_is_checked_if_it_does(signer, publisher):
    publisher.document["token_endpoint_auth_methods_supported"] = ["none", "private_key_jwt"]
    tokens = signer.redeem(signer.code()).json()
    assert signer.refresh(tokens, **signer.proof(OTHER_KEY)).status_code == 401
    assert signer.works(signer.refresh(tokens, **signer.proof()).json())
