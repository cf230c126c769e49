import socket

import httpx
import pytest

from handoff import errors


def answer(url, accept="*/*"):
    response = httpx.get(url, headers={"Accept": accept})
    return response.status_code, response.text


def test_a_link_shows_one_version_and_nothing_else(database, served):
    ana = served.client("anastasia", project="zeppelins")
    other = ana.create(goal="Other work")
    markup = "<script>alert(1)</script> ![x](https://images.example/x.png) [y](javascript:alert(1))"
    cited = [{"kind": "handoff", "ref": other.code}, "plan.md"]
    made = ana.create(goal="Price the hangar", summary=markup, assignee="benedict", citations=cited, colour={"a": 1})
    shared = ana.share(made.code)
    ana.update(made.code, summary="A later thought")
    ana.comment(made.code, "A later remark")
    assert [each.ref for each in shared.dropped_citations] == [other.code]

    forms = [("", "text/html,*/*;q=0.8", "text/html"), ("", "*/*", "text/plain"), (".md", "text/html", "text/plain")]
    forms += [("", "text/html;q=0.5, text/markdown", "text/markdown"), (".json", "text/html", "application/json")]
    for suffix, accept, media_type in forms:
        seen = httpx.get(shared.url + suffix, headers={"Accept": accept})
        assert seen.headers["content-type"].startswith(media_type)
        assert seen.headers["referrer-policy"] == "no-referrer"
        assert "Price the hangar" in seen.text
        assert "plan.md" in seen.text
        for hidden in ("zeppelins", "anastasia", "benedict", "A later", other.code, made.handoff_id, made.thread_id):
            assert hidden not in seen.text
    page = answer(shared.url, "text/html")[1]
    assert "&lt;script&gt;" in page
    assert not any(live in page for live in ("<script", 'src="http', 'href="javascript'))

    assert [link.link_id for link in ana.link_list(project_id="zeppelins").items] == [shared.link_id]
    assert served.client("olga").link_list().items == []
    pasted = ana.get(ana.create(goal=f"See {shared.url}").code)
    assert pasted.goal.endswith("/s/[REDACTED:share_link]")
    served.portal.call(served.gateway.check_store)
    assert [event.action for event in ana.audit(made.code).items].count("link_read") == 6


def test_every_ended_link_gets_the_answer_of_an_unknown_one(served, clock):
    ana, ben = served.client("ana"), served.client("ben")
    revoked, deleted, hidden, expired = codes = [ana.create(goal="Price the hangar").code for _ in range(4)]
    urls = [ben.share(code, expires_in="1h" if code == expired else "7d").url for code in codes]
    assert [answer(url)[0] for url in urls] == [200] * 4
    with pytest.raises(errors.Forbidden):
        served.client("cy").revoke(revoked)
    with pytest.raises(errors.InvalidInput, match="7 days"):
        ana.share(revoked, expires_in="8d")

    ana.revoke(revoked)
    ana.delete(deleted)
    ana.update(hidden, visibility="private")
    clock.advance(minutes=61)
    for accept in ("text/html", "*/*"):
        unknown = answer(f"{served.url}/s/hos_unknown", accept)
        assert unknown[0] == 404
        assert [answer(url, accept) for url in urls] == [unknown] * 4


def test_an_operator_can_turn_links_off(serve):
    ana = serve().client("ana")
    code = ana.create(goal="Price the hangar").code
    token, closed = ana.share(code).url.rpartition("/")[2], serve(share_links="off")
    assert answer(f"{closed.url}/s/{token}")[0] == 404
    with pytest.raises(errors.Forbidden, match="share_links"):
        closed.client("ana").share(code)
    assert httpx.post(f"{ana.url}/s", json={"goal": "Anonymous"}).status_code == 403


def test_a_link_is_resumed_with_no_account_and_revoked_by_its_url(served, handoff, monkeypatch, tmp_path):
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "stranger"))
    with monkeypatch.context() as ana:
        ana.setenv("HANDOFF_URL", served.url)
        ana.setenv("HANDOFF_TOKEN", token := served.token("ana"))
        code = handoff("create", "--goal", "Price the hangar", "--json").json["code"]
        shared = handoff("share", code)
        assert code in handoff("link", "list").out
    url = shared.out.strip()
    assert all(words in shared.err for words in ("Anyone who has the link", f"Fetch {url}.md", "own machine"))
    assert "Price the hangar" in handoff("resume", f"{url}.md").out
    assert not (tmp_path / "stranger").exists()

    monkeypatch.setenv("HANDOFF_URL", served.url)
    monkeypatch.setenv("HANDOFF_TOKEN", token)
    assert handoff("revoke", url).out == "Revoked 1 link.\n"
    assert handoff("resume", url, "--json").json["code"] == "not_found"


def test_sharing_says_when_no_server_runs(handoff, monkeypatch):
    with socket.socket() as idle:
        idle.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HANDOFF_PORT", str(idle.getsockname()[1]))
        code = handoff("create", "--goal", "Price the hangar", "--json").json["code"]
        assert "No server answers" in handoff("share", code).err


def test_an_anonymous_link_is_revoked_by_a_key_that_stays_at_home(serve, handoff, monkeypatch, tmp_path):
    relay = serve(share_links="anonymous")
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "laptop"))
    code = handoff("create", "--goal", "Price the hangar", "--json").json["code"]
    made = handoff("share", code, "--via", relay.url, "--json")
    url, (key_file,) = made.json["url"], (tmp_path / "laptop" / "links").iterdir()
    assert "hor_" in key_file.read_text()
    assert "hor_" not in made.out
    assert key_file.stat().st_mode & 0o077 == 0

    as_reader = {"Authorization": f"Bearer {url.rpartition('/')[2]}"}
    assert httpx.delete(f"{relay.url}/s/{made.json['link_id']}", headers=as_reader).status_code == 404
    assert "Price the hangar" in handoff("resume", url).out
    assert handoff("revoke", code).out == "Revoked 1 link.\n"
    assert (answer(url)[0], key_file.exists()) == (404, False)


def test_anonymous_links_are_limited_in_size_and_rate(serve):
    served = serve(share_links="anonymous", trusted_proxies=("127.0.0.1",))

    def post(address, **packet):
        return httpx.post(f"{served.url}/s", json=packet, headers={"X-Forwarded-For": address}).status_code

    assert post("2001:db8::a", goal="Big", summary="word " * 20_000) == 413
    assert [post(f"2001:db8::{number}", goal="Small") for number in range(10)] == [201] * 9 + [429]
    assert post("2001:db8:1::1", goal="From another network") == 201


def test_a_link_ends_for_good_when_its_creator_leaves_the_project(served):
    admin, ben = served.client("ada", role="admin"), served.client("ben")
    url = ben.share(admin.create(goal="Price the hangar").code).url
    assert answer(url)[0] == 200
    admin.member_remove(subject="ben", project_id="team")
    assert answer(url)[0] == 404
    served.token("ben")
    assert (answer(url)[0], admin.link_list().items) == (404, [])
