from concurrent.futures import ThreadPoolExecutor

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


def test_each_refresh_asks_the_provider_again(served, browser, app, provider, clock):
    def projects(tokens):
        with Client(served.url, tokens["access_token"]) as client:
            return [project.name for project in client.whoami().projects if project.kind == "team"]

    served.client("owner", role="admin").member_add(project_id="team", group="corp:staff", role="writer")
    allow_grants(provider, "authorization_code", "refresh_token")
    provider.account("ana", groups=["staff"])
    assert browser.sign_in_at(provider, "ana").headers["location"] == "/oauth/device"
    two = [app.connect(), app.connect()]

    clock.advance(hours=2)
    with ThreadPoolExecutor() as threads:
        tokens, other = (response.raise_for_status().json() for response in threads.map(app.refresh, two))
    assert projects(tokens) == ["team"]
    provider.account("ana", groups=[])
    tokens = app.refresh(tokens).json()
    assert projects(tokens) == []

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
