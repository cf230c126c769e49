"""What needs no browser. tests/browser/ has the rest."""

import io
import json
import stat
from pathlib import Path

import pytest

from conformance.benchmark.processes import free_port
from handoff.adapters.auth.cli_login.flows import gateway_url, has_browser
from handoff.adapters.auth.cli_login.saved import Login, save_login

SAVED = Path("laptop/login.json")


@pytest.fixture
def log_in(handoff, monkeypatch):
    monkeypatch.setenv("HANDOFF_HOME", "laptop")

    def with_token(url, content):
        piped = content if isinstance(content, bytes) else content.encode()
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
        return handoff("login", url, "--with-token")

    return with_token


def subject(handoff):
    answer = handoff("whoami", "--json").json
    return answer.get("subject") or answer["code"]


def test_commands_go_to_the_gateway_until_logout(served, handoff, log_in):
    token = served.token("ana")
    done = log_in(f"{served.url}/mcp", token)
    assert (done.status, done.out) == (0, f"Logged in to {served.url} as ana.\n")
    assert stat.S_IMODE(SAVED.stat().st_mode) == 0o600

    code = handoff("create", "--goal", "Ship it", "--json").json["code"]
    assert served.client("ben").get(code).goal == "Ship it"
    assert not Path("laptop/handoff.db").exists()

    assert "still works" in handoff("logout").err
    assert subject(handoff) == "owner"
    assert handoff("logout")[:2] == (0, "You are not logged in.\n")


def test_variables_come_first_and_the_token_stays_with_its_url(served, handoff, log_in, monkeypatch):
    log_in(served.url, served.token("ana"))
    monkeypatch.setenv("HANDOFF_URL", served.url + "/")
    assert subject(handoff) == "ana"
    # The same server, so the token would work if it were sent.
    monkeypatch.setenv("HANDOFF_URL", served.url.replace("127.0.0.1", "localhost"))
    assert subject(handoff) == "unauthenticated"
    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", served.token("ben"))
    assert subject(handoff) == "ben"
    monkeypatch.delenv("HANDOFF_URL")
    assert subject(handoff) == "unauthenticated"  # The embedded store does not know Ben.


def test_the_operators_commands_stay_on_this_machine(served, handoff, log_in):
    handoff("create", "--goal", "Kept here")
    log_in(served.url, served.token("ana"))
    assert handoff("admin", "export", "copy").status == 0
    assert "Kept here" in Path("copy").read_text()


def test_an_owner_who_is_logged_in_offboards_at_the_gateway(served, handoff, log_in):
    served.token("ana")
    log_in(served.url, served.token("owner", role="admin"))
    assert "ended 1 token(s)" in handoff("admin", "offboard", "ana").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_token_file_from_any_editor_works(served, log_in, encoding):
    assert log_in(served.url, f" {served.token('ana')}\r\n".encode(encoding)).status == 0


def test_a_failed_login_leaves_the_last_one(served, handoff, log_in):
    log_in(served.url, served.token("ana"))
    attempts = {"hof_wrong": 1, "": 2, "two words": 2, "sécret": 1}
    assert {token: log_in(served.url, token).status for token in attempts} == attempts
    assert "gave no answer" in handoff("login", f"127.0.0.1:{free_port()}").err
    assert "not as a Handoff gateway does" in handoff("login", f"{served.url}/elsewhere").err
    assert "must look like" in handoff("login", "ftp://example.com").err
    assert subject(handoff) == "ana"


def test_the_first_login_needs_a_url(handoff):
    assert handoff("login").status == 2


@pytest.mark.parametrize(
    "content", [b"", b"\xff\xfe{", b"[]", b"{}", b'{"url": 1, "access_token": 2}', b"[" * 2000], ids=len
)
def test_a_damaged_login_never_falls_back_to_the_embedded_store(handoff, log_in, content):
    SAVED.parent.mkdir()
    SAVED.write_bytes(content)
    assert "is damaged" in handoff("create", "--goal", "Ship it").err
    assert handoff("logout").status == 0
    assert not SAVED.exists()


def test_logout_keeps_a_login_that_it_could_not_revoke(handoff, log_in):
    url = f"http://127.0.0.1:{free_port()}"
    save_login(SAVED.parent, Login(url, "access", "refresh", 0, f"{url}/oauth/token", f"{url}/oauth/revoke"))
    assert subject(handoff) == "unavailable"
    assert "`--force`" in handoff("logout").err
    assert json.loads(SAVED.read_text())["refresh_token"] == "refresh"
    assert handoff("logout", "--force", "--json").json == {"url": url, "revoked": False}
    assert not SAVED.exists()


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Handoff.Example.com", "https://handoff.example.com"),
        (" https://example.com/mcp/ ", "https://example.com"),
        ("https://example.com/Team/mcp", "https://example.com/Team"),
        ("https://mcp", "https://mcp"),
        ("localhost:8470", "http://localhost:8470"),
        ("[::1]:8470/", "http://[::1]:8470"),
    ],
)
def test_a_url_may_be_typed_loosely(typed, url):
    assert gateway_url(typed) == url


@pytest.mark.parametrize(
    ("environ", "platform", "expected"),
    [
        ({}, "linux", False),
        ({}, "darwin", True),
        ({"WAYLAND_DISPLAY": "wayland-0"}, "linux", True),
        ({"DISPLAY": ":10", "SSH_CONNECTION": "set"}, "linux", False),
        ({"SSH_TTY": "set"}, "darwin", False),
    ],
)
def test_the_device_flow_is_chosen_where_no_browser_can_open(environ, platform, expected):
    assert has_browser(environ, platform) is expected
