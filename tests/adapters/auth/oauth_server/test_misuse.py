"""Every misuse is refused. One server takes them all, each from a new person's browser."""

import secrets

import pytest

from handoff.gateway.base.settings import Settings
from tests.adapters.auth.oauth_server.people import REDIRECT, App, Browser, sent_back
from tests.support.servers import Clock, Served

CLOCK = Clock()


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(Settings(tmp_path_factory.mktemp("home"), port=0), CLOCK) as server:
        yield server


def later(value, **span):
    CLOCK.advance(**span)
    return value


def register(app, **metadata):
    return app.browser.post("/oauth/register", json={"redirect_uris": [REDIRECT], **metadata})


def confidential(app):
    return App(app.browser, token_endpoint_auth_method="client_secret_post")


def answered_device(app, decision, *, polls=0, minutes=0):
    cli = App(app.browser, "handoff-cli")
    device = cli.post("device_authorization").json()
    app.browser.submit(device["verification_uri_complete"], decision=decision)
    for _ in range(polls):
        cli.poll(device).raise_for_status()
    return cli.poll(later(device, minutes=minutes))


AT_THE_ENDPOINTS = {
    "invalid_grant": {
        "changed redirect": lambda app: app.redeem(app.code(), redirect_uri=f"{REDIRECT}/other"),
        "wrong verifier": lambda app: app.redeem(app.code(), code_verifier="w" * 43),
        "no verifier": lambda app: app.redeem(app.code(), code_verifier=None),
        "another client's code": lambda app: App(app.browser).redeem(app.code()),
        "expired code": lambda app: app.redeem(later(app.code(), minutes=6)),
        "made-up code": lambda app: app.redeem(secrets.token_urlsafe()),
        "another client's refresh token": lambda app: App(app.browser).refresh(app.connect()),
        "expired refresh token": lambda app: app.refresh(later(app.connect(), days=31)),
        "access token as refresh token": lambda app: app.refresh({"refresh_token": app.connect()["access_token"]}),
        "revoking another's token": lambda app: App(app.browser).post("revoke", token=app.connect()["access_token"]),
        "replayed device code": lambda app: answered_device(app, "allow", polls=1),
    },
    "access_denied": {"denied device": lambda app: answered_device(app, "deny")},
    "expired_token": {"expired device code": lambda app: answered_device(app, "allow", minutes=11)},
    "invalid_scope": {"wider refresh": lambda app: app.refresh(app.connect(scope="memory:read"), scope="memory:write")},
    "invalid_target": {"foreign resource": lambda app: app.redeem(app.code(), resource="https://other.example.test")},
    "invalid_client": {
        "unknown client": lambda app: app.redeem(app.code(), client_id="nobody"),
        "no secret": lambda app: (other := confidential(app)).redeem(other.code()),
        "wrong secret": lambda app: (other := confidential(app)).redeem(other.code(), client_secret="guess"),
        "unused registration": lambda app: later(app, days=2).redeem("code"),
    },
    "unauthorized_client": {"device flow by another client": lambda app: app.post("device_authorization")},
    "unsupported_grant_type": {"password grant": lambda app: app.post("token", grant_type="password")},
    "invalid_request": {
        "repeated parameter": lambda app: app.redeem([app.code(), "other"]),
        "JSON for a form": lambda app: app.browser.post("/oauth/token", json={"grant_type": "refresh_token"}),
    },
    "invalid_redirect_uri": {
        "script redirect": lambda app: register(app, redirect_uris=["javascript://x/%0Aalert(1)"]),
        "plain HTTP redirect": lambda app: register(app, redirect_uris=["http://localhost.example.test/"]),
        "redirect with a user": lambda app: register(app, redirect_uris=["https://claude.ai@example.test/"]),
        "redirect with a fragment": lambda app: register(app, redirect_uris=[f"{REDIRECT}#x"]),
    },
    "invalid_client_metadata": {
        "oversized registration": lambda app: register(app, client_name="x" * 20_000),
        "broken registration": lambda app: app.browser.post("/oauth/register", content=b"\xff{"),
    },
}


@pytest.mark.parametrize(
    ("error", "misuse"),
    [pytest.param(error, act, id=name) for error, acts in AT_THE_ENDPOINTS.items() for name, act in acts.items()],
)
def test_a_misuse_is_refused(app, error, misuse):
    response = misuse(app)
    assert (response.status_code, response.json()["error"]) == (401 if error == "invalid_client" else 400, error)


@pytest.mark.parametrize(
    "change",
    [
        {"redirect_uri": "https://other.example.test/back"},
        {"redirect_uri": f"{REDIRECT}/../other"},
        {"redirect_uri": "https://client.example.test:8443/back"},
        {"client_id": "handoff-cli"},
        {"client_id": "nobody"},
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"response_type": "token"},
        {"resource": "https://other.example.test/mcp"},
    ],
    ids=str,
)
def test_a_faulty_authorization_request_redirects_nowhere(app, change):
    response = app.browser.get(app.url(**change))
    assert response.status_code == 400
    assert "Cannot sign in" in response.text


def test_a_program_on_this_computer_is_told_its_fault(served, browser):
    cli = App(browser, "handoff-cli", redirect_uris=["http://127.0.0.1:1/"])
    assert sent_back(browser.get(cli.url(resource=f"{served.url}0/mcp")))["error"] == "invalid_target"


def test_a_replayed_code_ends_what_it_gave(served, app):
    code = app.code()
    tokens = app.redeem(code).json()
    app.redeem(code, code_verifier="w" * 43)
    assert app.works(tokens)
    assert app.redeem(code).json()["error"] == "invalid_grant"
    assert not app.works(tokens)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"


def test_a_reused_refresh_token_ends_its_grant_and_no_other(app):
    first, other = app.connect(), app.connect()
    second = app.refresh(first).json()
    in_the_grace = app.refresh(later(first, seconds=20)).json()
    assert app.works(second) and app.works(in_the_grace)
    assert app.refresh(later(first, seconds=11)).json()["error"] == "invalid_grant"
    for ended in (second, in_the_grace):
        assert not app.works(ended)
        assert app.refresh(ended).json()["error"] == "invalid_grant"
    assert app.works(other)


def test_the_grace_brings_back_no_grant_that_was_revoked(app):
    first = app.connect()
    second = app.refresh(first).json()
    app.post("revoke", token=second["access_token"]).raise_for_status()
    assert [app.refresh(each).json()["error"] for each in (first, second)] == ["invalid_grant"] * 2


def test_tokens_are_good_only_for_their_own_purpose(browser, app):
    tokens = app.connect()
    assert not app.works({"access_token": tokens["refresh_token"]})
    assert browser.sign_in(tokens["access_token"]).status_code == 401


def test_consent_needs_the_form_of_this_very_session(served, browser, app):
    assert browser.post(app.url(), data={"decision": "allow"}).status_code == 403
    with Browser(served) as other:
        other.sign_in(served.token("ben"))
        csrf = other.get(app.url()).text.partition('name="csrf" value="')[2][:64]
    assert browser.submit(app.url(), decision="allow", csrf=csrf).status_code == 403


@pytest.mark.parametrize("elsewhere", ["//example.test", "/\\example.test", "https://example.test", "/\t/example.test"])
def test_signing_in_leads_nowhere_else(served, browser, elsewhere):
    assert browser.sign_in(served.token("ana"), next=elsewhere).headers["location"] == "/ui"
