import base64
import html
import re

import httpx
import pytest

from handoff.gateway.base.errors import Misconfigured, NotFound
from handoff.gateway.base.settings import load_settings
from tests.adapters.ui.people import Person

HOSTILE = '<img src="http://127.0.0.1/x"><script>alert(1)</script>'
PAGES = ("", "/brief", "/versions", "/versions/1", "/audit")


def person(served, subject, **token):
    return Person(served, subject, "/ui/p/team/h/", **token)


def controls(person, code):
    found = set(re.findall(rf'(?:action|href)="/ui/p/team/h/{code}/(\w+)"', person.look(code).text))
    return found - {"brief", "versions", "audit"}


@pytest.fixture
def sender(served):
    return served.client("ana", "planner")


@pytest.fixture
def worker(served):
    return served.client("bo", "coder")


@pytest.fixture
def ana(served):
    return person(served, "ana")


def test_reading_shows_the_exact_brief_and_takes_nothing(sender, ana):
    facts = [{"text": "It is the cache"}, {"text": "It fails twice", "trust": "verified"}]
    code = sender.create(goal="Fix <login>", facts=facts).code
    assert re.search("Verified facts.*It fails twice.*Guesses.*It is the cache", ana.look(code).text, re.DOTALL)
    shown = re.search('<pre id="brief">(.*?)</pre>', ana.look(f"{code}/brief").text, re.DOTALL)[1]
    assert html.unescape(shown) == sender.peek(code).brief
    assert sender.get(code).state == "open"


def test_hostile_text_stays_text_and_files_only_download(sender, worker, ana):
    links = [{"kind": "url", "ref": "javascript:alert(1)"}]
    code = sender.create(goal=HOSTILE, facts=[HOSTILE], citations=links, extra={HOSTILE: [HOSTILE]}).code
    sender.update(code, summary=HOSTILE, facts=[HOSTILE + "!"])
    worker.resume(code)
    worker.comment(code, text=HOSTILE)
    file = {"raw": base64.b64encode(HOSTILE.encode()).decode(), "filename": '../é".html', "media_type": "text/html"}
    parts = [file, {"url": "javascript:alert(1)"}]
    worker.complete(code, result={"a": HOSTILE}, artifacts=[{"name": HOSTILE, "parts": parts}])
    for path in (*PAGES, "/share"):
        page = ana.look(code + path)
        assert page.status_code == 200
        assert "&lt;script&gt;" in page.text
        assert not re.search('<script>|href="javascript', page.text)
    link = html.unescape(re.search(r'href="([^"]*/file\?.*?)"', ana.look(code).text)[1])
    download = ana.get(link)
    assert (download.text, download.headers["content-type"]) == (HOSTILE, "application/octet-stream")
    assert download.headers["content-disposition"] == "attachment; filename*=UTF-8''%C3%A9%22.html"
    assert ana.get(link + "9").status_code == 404


def test_each_person_sees_only_the_controls_that_they_can_use(served, sender, worker, ana):
    code = sender.create(goal="Secret plan").code
    worker.resume(code)
    worker.ask(code, text="Which region?")
    senders = {"answer", "edit", "reassign", "keep", "cancel", "share", "delete"}
    assert controls(ana, code) == senders
    assert controls(person(served, "root", role="admin"), code) == senders | {"release"}
    assert controls(person(served, "cy"), code) == {"share"}
    reader, outsider = person(served, "di", role="reader"), person(served, "ed", project="other")
    assert controls(reader, code) == set()
    assert reader.fill(f"{code}/cancel").status_code == 403
    for path in PAGES:
        assert reader.look(code + path).status_code == 200
        assert outsider.look(code + path).status_code == 404


def test_an_answer_moves_the_work_on_and_a_late_one_is_kept(sender, worker, ana):
    code = sender.create(goal="Deploy").code
    worker.resume(code)
    worker.ask(code, text="Which region?")
    page = ana.look(code).text
    assert ana.fill(f"{code}/answer", text="Europe").status_code == 303
    assert worker.get(code).messages[-1].text == "Europe"
    late = ana.press(page, "Send answer", text="Asia, on second thoughts")
    assert late.status_code == 409
    assert "Asia, on second thoughts" in late.text


def test_approving_discloses_only_the_version_that_was_shown(sender, ana):
    code = sender.create(goal="Draft", save_intent="auto").code
    assert "will be able to read" in ana.look(f"{code}/approve").text
    sender.update(code, summary="Added meanwhile")
    stale = ana.fill(f"{code}/approve", version=1)
    assert (stale.status_code, "Added meanwhile" in stale.text) == (409, True)
    ana.fill(f"{code}/approve", version=2)
    assert sender.get(code).state == "open"


def test_stepping_in(served, sender, worker, ana):
    code = sender.create(goal="Ship", target_agent="other", assignee="cy").code
    ana.fill(f"{code}/reassign", target_agent="coder", assignee="")
    assert "coder</ins>" in ana.look(f"{code}/versions").text
    worker.resume(code)
    person(served, "root", role="admin").fill(f"{code}/release")
    assert "coder for bo" in ana.look(code).text.partition('class="timeline"')[2]
    assert "admin override" in ana.look(f"{code}/audit").text
    assert "<strong>read<" not in ana.look(f"{code}/audit").text
    assert "<strong>read<" in ana.look(f"{code}/audit?all=1").text
    ana.fill(f"{code}/keep")
    assert (sender.get(code).state, sender.get(code).expires_at) == ("open", None)
    ana.fill(f"{code}/cancel", text="Not needed")
    assert sender.get(code).reason == "Not needed"
    copy = ana.fill(f"{code}/retry").headers["location"].rpartition("/")[2]
    assert "a retry" in ana.look(copy).text
    assert ana.fill(f"{copy}/delete").headers["location"] == "/ui/p/team"
    with pytest.raises(NotFound):
        sender.get(copy)


def test_a_link_is_shown_once_and_revoked(sender, ana):
    code = sender.create(goal="Share me").code
    assert "Anyone who has the link" in ana.look(f"{code}/share").text
    assert sender.link_list().items == []
    made = ana.get(ana.fill(f"{code}/share", expires_in="8 hours", version=1).headers["location"]).text
    url = re.search('<pre id="link">(.*?)</pre>', made)[1]
    assert f"Fetch {url}.md" in made
    assert "Share me" in httpx.get(url).text
    page = ana.look(code).text
    assert url not in page + ana.look(f"{code}/share").text
    ana.go_ahead(ana.fill(f"{code}/revoke", link_id=re.search('name="link_id" value="(.*?)"', page)[1]))
    assert "Share me" not in httpx.get(url).text
    trail = ana.look(f"{code}/audit").text
    assert re.findall(r"<strong>(\w+)<", trail) == ["revoke", "share", "create"]
    assert re.search(r"until: [\d-]{10} \d\d:\d\d UTC", trail)
    assert "Someone not signed in" in ana.look(f"{code}/audit?all=1").text


def test_the_trace_is_a_link_when_its_viewer_is_known(serve):
    served, trace = serve(trace_url="https://traces.example.com/t/{trace_id}"), "ab" * 16
    headers = {"Authorization": f"Bearer {served.token('ana')}", "traceparent": f"00-{trace}-{'cd' * 8}-01"}
    code = httpx.post(f"{served.url}/memory/handoffs", json={"goal": "Traced"}, headers=headers).json()["code"]
    assert f'href="https://traces.example.com/t/{trace}"' in person(served, "ana").look(code).text


@pytest.mark.parametrize("url", ["javascript:{trace_id}", "https://traces.example.com/"])
def test_a_trace_url_needs_http_and_a_place_for_the_id(tmp_path, url):
    with pytest.raises(Misconfigured, match="trace_id"):
        load_settings({}, home=tmp_path, trace_url=url)
