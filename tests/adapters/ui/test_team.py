import csv
import html
import json
import re
import subprocess

import anyio
import pytest

from handoff import Client
from handoff.gateway.base.errors import Unauthenticated
from tests.adapters.ui.people import Person
from tests.support.programs import require
from tests.support.receivers import receiving, response

MARKUP = "<img src=x onerror=alert(1)>"
PAGES = ["agents", "connect", "project", "project/tokens", "project/links", "project/webhooks"]


def person(served, name, role="admin", **token):
    return Person(served, name, "/ui/p/team/", follow_redirects=True, role=role, **token)


@pytest.fixture
def ada(served):
    return person(served, "ada")


def snippet(page, name):
    return html.unescape(re.search(f'<pre id="{name}"[^>]*>(.*?)</pre>', page.text, re.DOTALL)[1])


def hidden(page, name):
    return re.findall(f'name="{name}" value="([^"]+)"', page.text)


def test_a_reader_sees_no_control_and_a_stranger_nothing(served, ada):
    writer = served.client("wes")
    writer.share(writer.create(goal="Ship").handoff_id)
    reader, stranger = person(served, "rae", "reader"), person(served, "sam", project="other")
    for path in PAGES:
        page = reader.look(path)
        assert page.status_code == 200
        assert set(re.findall(r'method="post" action="[^"]*/project/([^"]*)"', page.text)) == set()
        assert "Audit trail" not in page.text
        assert stranger.look(path).status_code == 404
    assert reader.fill("project/members", subject="rae", role="admin").status_code == 403
    assert [reader.look(path).status_code for path in ("project/audit", "project/audit.csv")] == [403, 403]


def test_the_agents_page_charts_the_work_and_keeps_names_as_text(served, ada):
    assert "No agents yet" in ada.look("agents").text
    sender, taker = served.client("wes", MARKUP), served.client("kim", "codex")
    sender.agent_add(name="codex", description=MARKUP, skills=[{"name": MARKUP}])
    made = sender.create(goal="Ship", target_agent="codex")
    taker.resume(made.handoff_id)
    taker.complete(made.handoff_id)
    page = ada.look("agents").text
    assert "<img src=x" not in page
    assert "Completed: 1. Failed: 0." in page
    assert f"{html.escape(MARKUP)} to codex: 1" in page
    card = ada.get(re.findall(r'href="([^"]+)">Agent Card', page)[-1]).json()
    assert (card["name"], card["description"]) == ("codex", MARKUP)
    assert "Secrets are masked · card for members only" in page
    assert "No agent matches" in ada.look("agents", q="zebra").text
    assert ada.look("agents", days="soon").status_code == 400


def test_a_fault_or_a_bad_request_gets_a_page(ada, monkeypatch, caplog):
    monkeypatch.setattr("handoff.adapters.ui.agents._draw", lambda flows: {}["a packet's words"])
    upload = ada.post("/ui/p/team/new", files={"goal": b"Ship"})
    pages = [ada.look("agents"), ada.fill("project/nowhere"), upload]
    assert [(page.status_code, "<h1>" in page.text) for page in pages] == [(500, True), (404, True), (400, True)]
    assert "KeyError" in caplog.text
    assert "a packet" not in pages[0].text


def test_an_admin_manages_members(served, ada):
    for fields in ({"subject": "bo"}, {"email": "cy@example.com"}, {"group": f"okta:{MARKUP}"}):
        assert "<img src=x" not in ada.fill("project/members", role="writer", **fields).text
    ada.fill("project/members", subject="bo", role="reader", expected_role="writer")
    ada.fill("project/members/remove", email="cy@example.com")
    with Client(served.url, ada.token) as client:
        roles = {member.name: member.role for member in client.member_list(project_id="team").items}
    assert (roles["bo"], roles[f"okta:{MARKUP}"], "cy@example.com" in roles) == ("reader", "writer", False)
    refused = ada.fill("project/members", form="email", email="not an address", role="admin")
    assert refused.status_code == 400
    assert "not an address</textarea>" in refused.text
    ada.fill("project/members", subject="bo", role="admin")
    assert "You are in no project yet" in ada.go_ahead(ada.fill("project/members/remove", subject="ada")).text


@pytest.mark.parametrize("name", ["ada", "owner"])
def test_a_token_is_shown_once_and_can_be_revoked(served, name):
    holder = person(served, name)
    before = hidden(holder.look("project/tokens"), "token_id")
    refused = holder.fill("project/tokens", form="token", name="nightly", access="read only", expires_at="whenever")
    assert (refused.status_code, 'value="nightly"' in refused.text) == (400, True)
    made = holder.fill("project/tokens", name="nightly", access="read only", expires_at="7d")
    assert made.request.method == "GET"  # So a reload makes no second one.
    token = snippet(made, "secret")
    page = holder.look("project/tokens")
    assert token not in page.text
    (token_id,) = set(hidden(page, "token_id")) - set(before)
    with Client(served.url, token) as client:
        assert client.whoami().scopes == ["handoff:read", "memory:read"]
        holder.go_ahead(holder.fill("project/tokens/revoke", token_id=token_id))
        with pytest.raises(Unauthenticated):
            client.whoami()


def test_a_link_is_revoked(served, ada):
    writer = served.client("wes")
    shared = writer.share(writer.create(goal="Ship").handoff_id)
    assert hidden(ada.look("project/links"), "link_id") == [shared.link_id]
    asked = ada.fill("project/links/revoke", handoff_id=shared.handoff_id, link_id=shared.link_id)
    assert "stops working for good" in asked.text and ada.get(shared.url).status_code == 200
    assert "Nothing is shared" in ada.go_ahead(asked).text
    assert ada.get(shared.url).status_code == 404


def test_the_audit_trail_is_filtered_and_exported_whole(serve):
    served = serve(max_page=2)
    ada, writer = person(served, "ada"), served.client("wes", "=cmd")
    made = [writer.create(goal=f"Task {number}").handoff_id for number in range(5)]
    assert "Next page" in ada.look("project/audit", action="create").text
    lines = ada.look("project/audit.jsonl", action="create").text.splitlines()
    assert [json.loads(line)["handoff_id"] for line in lines] == made
    rows = csv.DictReader(ada.look("project/audit.csv", action="create").text.splitlines())
    assert [row["agent"] for row in rows] == ["'=cmd"] * 5
    refused = ada.look("project/audit", since="whenever")
    assert (refused.status_code, 'value="whenever"' in refused.text) == (400, True)


@pytest.mark.parametrize("protocol", ["a2a", "http"])
def test_a_pasted_snippet_makes_a_handoff_in_this_project(served, ada, protocol):
    served.token("ada", project="other")
    page = ada.look("connect")
    assert snippet(page, "snippet-claude-code").endswith(f"{served.url}/mcp")
    command = snippet(page, f"snippet-{protocol}").replace("curl", require("curl"), 1)
    subprocess.run(["/bin/sh", "-c", command], env={"HANDOFF_TOKEN": ada.token}, check=True, capture_output=True)
    assert [each.goal for each in served.client("wes").list().items] == ["Fix the flaky login test"]


def test_only_the_owner_starts_a_project(served):
    owner = Person(served, "owner", "/ui", role="admin")
    assert owner.fill("/welcome", name="Night shift").headers["location"] == "/ui/p/night-shift/project"
    assert Person(served, "ada", "/ui", role="admin").fill("/welcome", name="Day shift").status_code == 403


async def test_a_chat_webhook_made_here_goes_on_after_signing_out(serve):
    served = serve(allowed_outbound=("127.0.0.1",))
    ada = person(served, "ada")
    async with receiving() as receiver:
        made = ada.fill("project/webhooks", url=receiver.url, format="slack")
        assert ("Slack format" in made.text, "whsec_" in made.text) == (True, False)
        assert "/signin" in str(ada.press(made.text, "Sign out").url)
        served.client("wes").create(goal="Ship")
        assert (await receiver.next()).json["blocks"][1]["text"]["text"] == "Ship"


async def test_a_dead_webhook_is_retried_and_removed(serve):
    served = serve(allowed_outbound=("127.0.0.1",), retry_delay=0.00001)
    ada = person(served, "ada")
    async with receiving() as receiver:
        receiver.usual = response(410)
        made = ada.fill("project/webhooks", url=f"{receiver.url}/hook")
        assert (made.request.method, snippet(made, "secret")[:6]) == ("GET", "whsec_")
        served.client("wes").create(goal="Ship")
        await receiver.next()
        with anyio.fail_after(30):
            while "is-dead" not in (page := ada.look("project/webhooks")).text:
                await anyio.sleep(0.02)
        assert "whsec_" not in page.text
        receiver.usual = response()
        while not receiver.requests.empty():
            await receiver.next()
        assert (
            "Nothing has failed"
            in ada.fill("project/webhooks/retry", subscription_id=hidden(page, "subscription_id")).text
        )
        assert (await receiver.next()).path == "/hook"
    asked = ada.fill("project/webhooks/remove", webhook_id=hidden(page, "webhook_id"))
    assert "No webhooks" in ada.go_ahead(asked).text
