import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import httpx
import pytest

from handoff import Client
from tests.adapters.auth.oauth_server.people import App, Browser
from tests.support.provider import OpenIdProvider


@pytest.fixture(scope="module")
def provider():
    """Its own, since a test takes it down."""
    with OpenIdProvider() as started:
        yield started


@pytest.fixture
def served(serve, provider):
    return serve(**provider.settings())


@pytest.fixture
def browser(served):
    with Browser(served) as opened:
        yield opened


def allow_grants(provider, *grants):
    provider._client("gateway", redirect_uris=["http://127.0.0.1/oauth/callback"], grant_types=grants)


def projects(served, tokens):
    with Client(served.url, tokens["access_token"]) as client:
        return [project.name for project in client.whoami().projects if project.kind == "team"]


def test_each_refresh_asks_the_provider_again(served, browser, app, provider, clock):
    served.client("owner", role="admin").member_add(project_id="team", group="corp:staff", role="writer")
    allow_grants(provider, "authorization_code", "refresh_token")
    provider.account("ana", groups=["staff"])
    assert browser.sign_in_at(provider, "ana").headers["location"] == "/oauth/device"
    two = [app.connect(), app.connect()]

    clock.advance(hours=2)
    with ThreadPoolExecutor() as threads:
        tokens, other = (response.raise_for_status().json() for response in threads.map(app.refresh, two))
    assert projects(served, tokens) == ["team"]
    provider.account("ana", groups=[])
    tokens = app.refresh(tokens).json()
    assert projects(served, tokens) == []

    provider.stop()
    down = app.refresh(tokens)
    provider.start()  # It has forgotten her.
    assert (down.status_code, down.json()["error"]) == (503, "temporarily_unavailable")
    assert app.works(tokens)
    allow_grants(provider, "authorization_code", "refresh_token")
    assert app.refresh(tokens).json()["error"] == "invalid_grant"
    assert not app.works(other)
    assert not browser.is_signed_in()


def test_a_provider_that_cannot_be_asked_again_gives_twelve_hours(browser, provider, clock):
    allow_grants(provider, "authorization_code")
    browser.sign_in_at(provider, "ben")
    app = App(browser)
    tokens = app.refresh(app.connect()).raise_for_status().json()
    clock.advance(hours=13)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"


def test_a_callback_counts_once_in_its_own_browser_and_from_its_own_provider(served, browser, provider):
    def callback():
        return httpx.URL(provider.log_in(browser.get("/signin?provider=corp").headers["location"], "cy"))

    assert browser.get(callback().copy_set_param("iss", "https://other.example.test")).status_code == 401
    assert browser.get(callback().copy_set_param("code", callback().params["code"])).status_code == 401
    back = callback()
    with Browser(served) as other:
        assert other.get(back).status_code == 401
    assert not browser.is_signed_in()
    assert [browser.get(back).status_code for _ in range(2)] == [303, 401]


@pytest.mark.parametrize(("userinfo", "joined"), [(True, ["by-address", "by-group"]), (False, [])])
def test_the_address_and_groups_come_from_userinfo(serve, provider, userinfo, joined):
    served = serve(**provider.settings(userinfo=userinfo))
    served.client("owner", role="admin").project_create(name="by-group")
    served.client("owner", role="admin").project_create(name="by-address")
    served.client("owner", role="admin").member_add(project_id="by-group", group="corp:staff")
    served.client("owner", role="admin").member_add(project_id="by-address", email="dee@example.test")
    provider.account("dee", groups=["staff"])
    with Browser(served) as browser:
        browser.sign_in_at(provider, "dee")
        assert sorted(projects(served, App(browser).connect())) == joined


@pytest.mark.parametrize(
    ("status", "body", "signed_in"),
    [(200, {"sub": "another"}, False), (200, {}, False), (500, {}, False), (401, {"error": "invalid_token"}, True)],
)
def test_userinfo_about_someone_else_never_counts(served, browser, provider, status, body, signed_in):
    served.client("owner", role="admin").member_add(project_id="team", group="corp:staff")
    provider.answer_once("/me", status, groups=["staff"], **body)
    assert browser.sign_in_at(provider, "eve").status_code == (303 if signed_in else 503)
    assert browser.is_signed_in() == signed_in
    if signed_in:
        assert projects(served, App(browser).connect()) == []


def test_a_refresh_checks_userinfo_too_and_can_be_tried_again(served, browser, provider):
    allow_grants(provider, "authorization_code", "refresh_token")
    browser.sign_in_at(provider, "eve")
    app = App(browser)
    tokens = app.connect()
    provider.answer_once("/me", 200, sub="another")
    assert [app.refresh(tokens).status_code for _ in range(2)] == [503, 200]


@pytest.mark.parametrize(
    ("said", "answered"),
    [
        ("interaction_required", "invalid_grant"),
        ("login_required", "invalid_grant"),
        ("consent_required", "invalid_grant"),
        ("temporarily_unavailable", "temporarily_unavailable"),
        ("invalid_client", "temporarily_unavailable"),
    ],
)
def test_a_provider_that_wants_the_person_back_is_not_down(browser, provider, said, answered):
    allow_grants(provider, "authorization_code", "refresh_token")
    browser.sign_in_at(provider, "fay")
    app = App(browser)
    tokens = app.connect()
    provider.answer_once("/token", 400, error=said)
    assert app.refresh(tokens).json()["error"] == answered
    assert browser.is_signed_in() == (answered != "invalid_grant")


@pytest.mark.parametrize(
    ("changes", "another", "offline", "prompt"),
    [
        ({}, "", True, "consent"),
        ({}, "1", True, "login consent"),
        ({"offline_access": False}, "", False, None),
        ({"kind": "keycloak"}, "1", True, "login"),
        ({"kind": "keycloak", "offline_access": False}, "", False, None),
        ({"kind": "entra"}, "1", True, "select_account"),
        ({"kind": "google"}, "1", False, "select_account consent"),
    ],
)
def test_what_each_provider_is_asked_for(serve, provider, changes, another, offline, prompt):
    with Browser(serve(**provider.settings(**changes))) as browser:
        asked = httpx.URL(browser.get(f"/signin?provider=corp&another={another}").headers["location"]).params
    assert ("offline_access" in asked["scope"], asked.get("prompt")) == (offline, prompt)


def test_a_refusal_of_offline_access_names_the_setting(browser, provider):
    provider.answer_once("/token", 400, error="not_allowed")
    assert "offline_access to false" in browser.sign_in_at(provider, "gus").text


def test_use_another_account_gets_past_the_providers_own_session(browser, provider):
    def follow(page, pattern):
        return browser.get(unescape(re.search(pattern, page.text)[1]))

    def submit(page, **fields):
        """The page's last form, with its hidden fields."""
        form = page.text.rpartition("<form")[2]
        hidden = {name: unescape(value) for name, value in re.findall(r'hidden" name="(\w+)" value="([^"]*)"', form)}
        action = re.search(r'action="([^"]+)"', form)
        return browser.post(action[1] if action else page.url, data=hidden | fields)

    browser.follow_redirects, button = True, r'href="([^"]+provider=[^"]+)"'
    consent = submit(follow(browser.get(App(browser).url()), button), login="hal")
    assert "hal@example.test" in consent.text
    asked_again = follow(submit(consent), button)
    assert "Test provider" in asked_again.text
    consent = submit(submit(asked_again, login="ida"))  # The provider ends the first session with a form.
    assert "ida@example.test" in consent.text and "Allow" in consent.text


def test_a_group_role_lasts_as_long_as_the_gateways_own_token(serve, provider, clock):
    served = serve(**provider.settings(), access_token_lifetime=5400)
    served.client("owner", role="admin").member_add(project_id="team", group="corp:staff")
    provider.account("jo", groups=["staff"])
    with Browser(served) as browser:
        browser.sign_in_at(provider, "jo")
        tokens = App(browser).connect()
    clock.advance(minutes=89)
    assert projects(served, tokens) == ["team"]
