from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client as McpClient
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from handoff import Client
from tests.adapters.auth.oauth_server.people import REDIRECT, App, Browser, sent_back


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


def identity(served, tokens):
    with Client(served.url, tokens["access_token"]) as client:
        return client.whoami()


@pytest.mark.parametrize("method", ["none", "client_secret_basic", "client_secret_post"])
async def test_the_official_client_goes_from_the_bare_url_to_work_addressed_to_it(served, browser, method):
    served.client("ben").create(goal="Review the launch plan", target_agent="Claude")
    answers = []

    async def visit(url):
        answers.append(sent_back(browser.submit(url, decision="allow")))

    async def come_back():
        return AuthorizationCodeResult(**answers.pop())

    metadata = OAuthClientMetadata(client_name="Claude", redirect_uris=[REDIRECT], token_endpoint_auth_method=method)
    auth = OAuthClientProvider(f"{served.url}/mcp", metadata, Storage(), visit, come_back)
    async with (
        httpx2.AsyncClient(auth=auth) as http,
        McpClient(streamable_http_client(f"{served.url}/mcp", http_client=http)) as agent,
    ):
        resumed = await agent.call_tool("memory_handoff_resume", {})
    assert resumed.structured_content["goal"] == "Review the launch plan"


def test_each_step_may_reach_another_replica(database, serve, clock):
    one, other = serve(), serve()
    with Browser(one) as browser:
        browser.sign_in(one.token("ana"))
        app = App(browser)
        browser.base_url = other.url
        code = app.code()
        browser.base_url = one.url
        first = app.redeem(code).json()
        clock.advance(days=2)
        assert not app.works(first)
        browser.base_url = other.url
        second = app.refresh(first).json()
        assert (identity(one, second).subject, identity(one, second).agent) == ("ana", "chatgpt")
        assert app.post("revoke", token=second["refresh_token"]).status_code == 200
        browser.base_url = one.url
        assert not app.works(second)
        assert App(browser, "handoff-cli").post("device_authorization").status_code == 200


def test_two_windows_that_refresh_at_once_on_two_replicas_both_go_on(database, serve, clock):
    one, other = serve(), serve()
    with Browser(one) as here, Browser(other) as there:
        here.sign_in(one.token("ana"))
        app = App(here)
        first = app.connect()
        with ThreadPoolExecutor() as threads:
            both = list(threads.map(lambda window: window.refresh(first).json(), [app, App(there, app.id)]))
        assert [app.works(each) for each in both] == [True, True]
        for index in (0, 1):
            clock.advance(hours=2)
            assert app.works(app.refresh(both[index]).json())


async def test_the_official_client_steps_up_to_the_scope_that_a_tool_needs(served, browser):
    asked, answers = [], []

    async def visit(url):
        asked.append(set(httpx2.URL(url).params["scope"].split()))
        narrowed = url if asked[1:] else str(httpx2.URL(url).copy_set_param("scope", "handoff:read"))
        answers.append(sent_back(browser.submit(narrowed, decision="allow")))

    async def come_back():
        return AuthorizationCodeResult(**answers.pop())

    metadata = OAuthClientMetadata(client_name="Claude", redirect_uris=[REDIRECT])
    auth = OAuthClientProvider(f"{served.url}/mcp", metadata, Storage(), visit, come_back)
    async with (
        httpx2.AsyncClient(auth=auth) as http,
        McpClient(streamable_http_client(f"{served.url}/mcp", http_client=http)) as agent,
    ):
        await agent.list_resources()
        assert len(asked) == 1
        made = await agent.call_tool("memory_handoff_create", {"goal": "Write"})
    assert not made.is_error
    assert len(asked) == 2 and asked[1] >= {"handoff:read", "handoff:write"}
    assert len(served.client("ana").list().items) == 1


def test_a_device_signs_in_with_a_code_typed_carelessly(served, browser, clock):
    cli = App(browser, "handoff-cli")
    device = cli.post("device_authorization").json()
    assert cli.poll(device).json()["error"] == "authorization_pending"
    clock.advance(seconds=-30)
    assert cli.poll(device).json()["error"] == "slow_down"
    typed = device["user_code"].lower().replace("-", " ")
    assert "Signed in" in browser.submit(f"{device['verification_uri']}?user_code={typed}", decision="allow").text
    who = identity(served, cli.poll(device).json())
    assert (who.subject, who.agent) == ("ana", None)


def test_admin_is_given_only_when_asked_for_and_held(served, browser):
    cli = App(browser, "handoff-cli", redirect_uris=["http://127.0.0.1:49152/callback"])
    assert cli.connect(scope="admin handoff:read")["scope"] == "handoff:read"
    browser.sign_in(served.token("cy", role="admin"))
    assert cli.connect(scope="admin handoff:read")["scope"] == "admin handoff:read"
    assert App(browser).connect(scope="openid")["scope"] == "handoff:read handoff:write memory:read memory:write"


def test_a_sign_in_is_no_wider_than_its_api_token(served, browser, app, clock):
    browser.sign_in(served.token("ben", "review-bot", role="reader", expires_at="10m"))
    tokens = app.connect()
    assert (tokens["scope"], identity(served, tokens).agent) == ("handoff:read memory:read", "review-bot")
    clock.advance(minutes=11)
    assert not app.works(tokens)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"
    assert not browser.is_signed_in()


def test_revoking_the_api_token_ends_what_came_from_it(served, browser, app):
    owner = served.client("owner", role="admin")
    made = owner.token_create(subject="ben")
    browser.sign_in(made.token)
    tokens, code = app.connect(), app.code()
    owner.token_revoke(token_id=made.token_id)
    assert not browser.is_signed_in()
    assert app.redeem(code).json()["error"] == "invalid_grant"
    assert not app.works(tokens)
    assert app.refresh(tokens).json()["error"] == "invalid_grant"


def test_the_consent_page_names_the_client_as_text_and_denying_gives_nothing(served, browser):
    app = App(browser, client_name="<script>x</script>\u202e", redirect_uris=[f"{REDIRECT}?tab=1"])
    page = browser.get(app.url(scope="handoff:read"))
    assert "<bdi>&lt;script&gt;x&lt;/script&gt;</bdi>" in page.text
    assert "<strong>client.example.test</strong>" in page.text
    assert "Read the handoffs" in page.text
    assert "Create, take" not in page.text
    answer = sent_back(browser.submit(app.url(), decision="deny"))
    del answer["error_description"]
    assert answer == {"tab": "1", "error": "access_denied", "state": "a b&c", "iss": served.url}


@pytest.mark.parametrize(
    ("registered", "used", "name", "agent"),
    [
        ("http://localhost/callback", "http://localhost:51234/callback", "Claude Code (handoff)", "claude-code"),
        ("http://[::1]:1/", "http://[::1]:2", "Codex", "codex"),
        ("cursor://anysphere.cursor-mcp/oauth/callback", None, "Cursor", "cursor"),
    ],
)
def test_desktop_clients_connect(served, browser, registered, used, name, agent):
    app = App(browser, client_name=name, redirect_uris=[registered])
    app.redirect = used
    assert identity(served, app.connect(resource=f"{served.url.upper()}/mcp/")).agent == agent
