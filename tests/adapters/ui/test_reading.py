"""The pages that only read: what they disclose, how they show an ending, and where they lead."""

import re
from html import unescape

import httpx
import pytest

from handoff.adapters.markdown.packets.export import read_export, to_markdown
from tests.adapters.outbound.conftest import behind, scripted, server
from tests.adapters.outbound.test_relayed_secrets import TOKEN, pieces_of, traces_in
from tests.adapters.ui.people import Person
from tests.support.scripted_agent import chunks, status, task

__all__ = ["behind", "scripted", "server"]


@pytest.fixture
def team(behind):
    return behind(None)


def visitor(team, name):
    return Person(team.served, f"{name}-{team.id}", f"/ui/p/{team.id}", project=team.id)


def words(page):
    return " ".join(unescape(re.sub("<[^>]+>", " ", page.text.partition("<main")[2])).split())


def link_in(page, text):
    return unescape(re.search(rf'href="([^"]+)"[^>]*>{text}', page.text)[1])


def test_no_page_shows_a_teammate_what_the_preview_left_out(team):
    ana, ben, author = visitor(team, "ana"), visitor(team, "ben"), team.ana.http
    code = author.create(goal="Ship", summary="Zanzibar", constraints=["Zanzibar"], save_intent="auto").code
    author.update(code, summary="Half done", constraints=[])
    author.comment(code, text="A remark")
    preview = ana.look(f"/h/{code}/approve")
    assert ("Zanzibar" in preview.text, "A remark" in preview.text) == (False, True)
    assert ana.press(preview.text, "Approve").status_code == 303
    assert "Zanzibar" in ana.look(f"/h/{code}/versions").text
    for path in ("", "/brief", "/versions", "/versions/2", "/audit", "/share"):
        page = ben.look(f"/h/{code}{path}")
        assert (path, page.status_code, "Zanzibar" in page.text) == (path, 200, False)
    for page in (ben.look(f"/h/{code}/versions/1"), ben.look(f"/h/{code}/versions", from_version=1)):
        assert (page.status_code, "Zanzibar" in page.text) == (403, False)
        assert re.search("was a draft then.*Version 2", words(page))


@pytest.mark.parametrize(
    ("path", "query", "still_there"),
    [
        *(("/brief", {"budget": bad}, "Budget in tokens") for bad in ("lots", "5")),
        *(("/versions", {name: bad}, "Compare") for name in ("from_version", "against") for bad in ("x", "99")),
        *((f"/versions/{bad}", {}, "Compare") for bad in ("x", "0", "99")),
    ],
)
def test_a_bad_number_leaves_the_page_in_place(team, path, query, still_there):
    code = team.ana.http.create(goal="Ship").code
    team.ana.http.update(code, summary="Half done")
    page = visitor(team, "ben").look(f"/h/{code}{path}", **query)
    assert page.status_code in (400, 404)
    assert still_there in page.text
    assert 'role="alert"' in page.text


@pytest.mark.parametrize(
    ("action", "state"),
    [("cancel", "cancelled"), ("fail", "failed"), ("decline", "declined"), ("complete", "completed")],
)
def test_every_form_of_ended_work_leads_with_the_ending(team, action, state):
    ana, ben = team.ana.http, team.ben.http
    code = ana.create(goal="Drop the table", next_steps=["Run it"], status="blocked").code
    url = ana.share(code).url
    assert "Carry on from here" in httpx.get(f"{url}.html").text
    ben.resume(code)
    getattr(ana if action == "cancel" else ben, action)(code, "Legal said no")

    page, markdown, data = (httpx.get(f"{url}.{suffix}") for suffix in ("html", "md", "json"))
    first, ended = next(iter(data.json().items()))
    assert (first, ended["state"]) == ("ended", state)
    export = to_markdown(ana.get(code))
    for text in (words(page), markdown.text, ana.peek(code).brief, export.partition("Drop the table")[2]):
        assert state in text.lower().partition("drop the table")[0]
        assert not re.search("Carry on|Status: active", text)
    for text in (page.text, markdown.text, data.text):
        assert ("Legal said no" in text) == (action != "complete")  # A link shows no result.
    assert "has ended" not in read_export(export)[1]
    assert "do not carry it on" in ana.share(code).prompt
    reader = visitor(team, "ana")
    assert "Continuation prompt" not in reader.look(f"/h/{code}").text
    assert "next agent gets" not in reader.look(f"/h/{code}/brief").text
    assert f"has ended: {state}" in reader.look(f"/h/{code}/share").text


def test_a_link_to_work_that_was_passed_on_says_so_and_no_more(team):
    ana = team.ana.http
    first = ana.create(goal="Plan")
    url, second = ana.share(first.code).url, ana.create(goal="Zanzibar", supersedes_handoff_id=first.code)
    assert "passed on, and is now open" in httpx.get(f"{url}.md").text
    ana.cancel(second.code, "Zanzibar")
    for suffix in ("html", "md", "json"):
        text = httpx.get(f"{url}.{suffix}").text
        assert ("cancelled" in text, "Zanzibar" in text, second.code in text) == (True, False, False)


def test_the_lineage_leads_to_what_changed_and_search_shows_what_matched(team):
    first = team.ana.http.create(goal="Plan", constraints=["Keep the API"]).code
    team.ben.http.resume(first)
    team.ben.http.create(goal="Plan", summary="The <b>walrus</b> is fed", supersedes_handoff_id=first)
    ana = visitor(team, "ana")
    changed = words(ana.get(link_in(ana.look(f"/h/{first}"), f"What changed from {first}")))
    assert re.search("Summary added.*is fed.*still hold Keep the API", changed)
    assert "removed" not in changed
    assert "<mark>&lt;b&gt;walrus&lt;/b&gt;</mark>" in ana.look(q="walrus").text


def test_parts_are_a_tree_with_each_one_where_it_stands_now(team):
    ana, ben = team.ana.http, team.ben.http
    top = ana.create(goal="Whole").code
    ana.resume(top)
    left, right = (ana.create(goal=goal, parent_handoff_id=top).code for goal in ("Left", "Right"))
    ben.resume(left)
    ben.create(goal="Leaf", parent_handoff_id=left, target_agent="gardener")
    ana.cancel(right)
    ana.retry(right)
    tree = re.search("Parts (.*) The packet", words(visitor(team, "ben").look(f"/h/{top}")))[1]
    assert re.fullmatch(
        r"Whole accepted \S+ held by ana\S+ · 0 of 2 completed Left accepted \S+ held by ben\S+ · 0 of 1 completed "
        r"Leaf open \S+ meant for gardener Right open \S+ not taken",
        tree,
    )


def test_a_relayed_task_reads_in_order_and_masked_for_others(behind, scripted):
    def answer(call):
        if "taskId" not in call["params"]["message"]:
            return [task("WORKING"), *chunks(pieces_of("First draft", 3), "a"), status("INPUT_REQUIRED", "Which key?")]
        notes = chunks([{"text": piece, "filename": "notes.md"} for piece in ("# Zoë", "\nDone")], "b")
        return [*chunks(pieces_of(f"Signed with {TOKEN} today", 4)), *notes, status("COMPLETED", "All done")]

    team = behind(scripted(answer))
    task_id = next(iter(list(team.ana.stream("Write it"))))["task"]["id"]
    list(team.ana.stream("The usual", taskId=task_id))
    ana, ben = visitor(team, "ana"), visitor(team, "ben")
    own, others = ana.look(f"/h/{task_id}"), ben.look(f"/h/{task_id}")
    turns = "Conversation.*Write it.*First draft.*Which key.*The usual.*Signed with {} today.*notes.md.*All done"
    assert re.search(turns.format(TOKEN), words(own))
    assert re.search(turns.format(r"\[REDACTED\S+"), words(others))
    assert words(own).count("All done") == 1
    assert traces_in(others.text + ben.look(q="signed").text + ana.look(q="signed").text) == []
    download = ben.get(link_in(others, "Download"))
    assert (download.text, download.headers["content-disposition"][-8:]) == ("# Zoë\nDone", "notes.md")
