"""A real OpenID provider, npm's oidc-provider. Import the `provider` fixture; all who do share one process.

`serve(**provider.settings())` or `spawn(environment=provider.environment())` gives a gateway that trusts it, under the
name "corp". Its login page has a field labelled "Account", which takes any name, and buttons "Sign in" and "Cancel".
"""

import atexit
import json
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc.jwk import RSAKey

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.providers import Provider
from tests.support.programs import node_script

AUDIENCE = "https://handoff.example.test"
SECRET = "a secret: 100% for tests"
EVERY_SCOPE = " ".join(Scope)
WRITER_SCOPES = "handoff:read handoff:write"
EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange"

_CALLBACK = "http://127.0.0.1/oauth/callback"


def new_key():
    return RSAKey.generate_key(2048, auto_kid=True)


class OpenIdProvider(ExitStack):
    """`stop` and `start` again to take it down or to change its keys. It forgets its accounts and clients then."""

    def __init__(self):
        super().__init__()
        scratch = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._command = node_script(Path(__file__).with_suffix(".mjs"), scratch)
        self._http = self.enter_context(httpx.Client(trust_env=False, verify=False))
        self.keys, self._port = [new_key()], 0
        self.start()
        self.callback(self.stop)

    def start(self):
        keys = [key.as_dict(private=True) for key in self.keys]
        options = json.dumps({"port": self._port, "keys": keys, "audience": AUDIENCE, "scopes": EVERY_SCOPE})
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([*self._command, options], env={}, stdin=pipe, stdout=pipe, text=True)
        self.issuer = next(line.split()[-1] for line in self._process.stdout if line.startswith("listening at"))
        self._port = urlsplit(self.issuer).port
        self.allow_redirects()

    def stop(self):
        self._process.kill()
        with self._process:
            pass

    def settings(self, **changes):
        return {"providers": (Provider.of_kind(**self._config() | {"audience": (AUDIENCE,)} | changes),)}

    def environment(self):
        return {f"HANDOFF_SSO_{name.upper()}": value for name, value in self._config().items()}

    def allow_redirects(self, *uris):
        """For the gateway's client, beside /oauth/callback on any port of 127.0.0.1 and localhost."""
        self._client("gateway", redirect_uris=[_CALLBACK, "http://localhost/oauth/callback", *uris])

    def allow_refresh(self):
        self._client("gateway", redirect_uris=[_CALLBACK], grant_types=["authorization_code", "refresh_token"])

    def account(self, name, **claims):
        """By default its `email` is NAME@example.test, `email_verified` is true and `groups` is empty."""
        self._control(account={"sub": name, **claims})

    def machine(self, client_id, *grants):
        """Its secret is `SECRET`. A client whose id starts with "opaque" gets opaque tokens, and any other JWTs."""
        self._client(client_id, grant_types=grants or ["client_credentials"], response_types=[], redirect_uris=[])

    def machine_token(self, client_id="bot", scope=WRITER_SCOPES, **form):
        self.machine(client_id)
        return self._post("/token", client_id, grant_type="client_credentials", scope=scope, **form)["access_token"]

    def person_tokens(self, account, client_id="assistant", scope=WRITER_SCOPES):
        """The token response, with `access_token` and `id_token`, of a client that the person signs in to. The client
        "lasting" gets a token for a day, and any other for an hour."""
        if client_id != "gateway":
            self._client(client_id, redirect_uris=[_CALLBACK])
        verifier = "v" * 43
        query = {"client_id": client_id, "response_type": "code", "scope": f"openid email profile {scope}".strip()}
        query |= {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
        back = self.log_in(str(httpx.URL(f"{self.issuer}/auth", params=query | {"redirect_uri": _CALLBACK})), account)
        assert "code=" in back, back
        form = {"code": parse_qs(urlsplit(back).query)["code"][0], "code_verifier": verifier, "redirect_uri": _CALLBACK}
        return self._post("/token", client_id, grant_type="authorization_code", **form)

    def log_in(self, authorization_url, account):
        """Does a browser's part at the provider, and returns the URL that it is sent back to."""
        self._http.cookies.clear()
        url = authorization_url
        while url.startswith(f"{self.issuer}/"):
            page = self._http.get(url)
            page = self._http.post(url, data={"login": account}) if page.status_code == 200 else page
            assert page.is_redirect, page.text
            url = str(page.url.join(page.headers["location"]))
        return url

    def revoke(self, token, client_id):
        self._post("/token/revocation", client_id, token=token)

    def answer_once(self, path, status, **body):
        """The next request for the path gets this, as another vendor or a broken provider would answer."""
        self._control(answer={"path": path, "status": status, "body": body})

    def requests_to(self, path):
        return self._control().get(path, 0)

    def _config(self):
        return {
            "name": "corp",
            "issuer": self.issuer,
            "audience": AUDIENCE,
            "client_id": "gateway",
            "client_secret": SECRET,
        }

    def _client(self, client_id, **metadata):
        self._control(client={"client_id": client_id, "client_secret": SECRET, **metadata})

    def _control(self, **order):
        return self._http.post(f"{self.issuer}/control", json=order).raise_for_status().json()

    def _post(self, path, client_id, **form):
        response = self._http.post(self.issuer + path, data=form | {"client_id": client_id, "client_secret": SECRET})
        assert response.is_success, response.text
        return response.content and response.json()


@cache
def shared_provider():
    """A fixture that several files import is set up once for each, so the process is kept here."""
    started = OpenIdProvider()
    atexit.register(started.close)
    return started


@pytest.fixture(scope="session")
def provider():
    return shared_provider()
