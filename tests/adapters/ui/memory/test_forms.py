"""Each memory form, when someone else acts between its showing and its sending, and when it would do harm."""

import re
from html import unescape

import pytest

from tests.adapters.ui.people import fields_in

OLD, NEW = "The database port is 5432", "The database port is 6543"
OTHER = "The database port is 7000"


@pytest.fixture
def person(served, project, ana):
    """Ana again, in another window."""
    return served.client(f"ana-{project}", None, project)


def active(client):
    return sorted(each.content for each in client.memory_list().items)


def everything(client):
    kinds = ["active", "pending", "expired", "superseded", "invalidated", "archived", "deleted"]
    return [(each.memory_id, each.status, each.version) for each in client.memory_list(status=kinds).items]


def go_ahead(ana, asked):
    (form,) = (each for each in re.findall(r"<form.*?</form>", asked.text, re.S) if "Go ahead" in each)
    keys = re.findall(r'name="confirmed_effects" value="(\w+)"', form)
    return ana.post(
        unescape(re.search(r'action="([^"]+)"', form)[1]), data=fields_in(form) | {"confirmed_effects": keys}
    )


def trace_page(ana, agent, query="database port"):
    return ana.see(f"/traces/{agent.memory_recall(query=query).trace_id}")


@pytest.mark.parametrize("change", [{"content": OTHER}, {"tags": ["moved"]}])
@pytest.mark.parametrize("button", ["Archive", "Mark as wrong", "Forget for good", "Save changes"])
def test_a_record_that_changed_is_shown_before_it_is_acted_on(ana, agent, button, change):
    memory_id = agent.memory_remember(content=OLD).memory_id
    page = ana.see(f"/records/{memory_id}")
    agent.memory_update(memory_id, **change)
    before = everything(agent)
    refused = ana.press(page, button, importance="0.9")
    assert refused.status_code == 409 and everything(agent) == before
    assert change.get("content", "#moved") in refused.text
    again = ana.press(refused.text, button)
    assert (ana.go_ahead(again) if "Forget" in button else again).status_code == 200 and everything(agent) != before


def test_forgetting_is_confirmed_and_says_what_is_left_without_an_id(ana, agent):
    first = agent.memory_remember(content=OLD).memory_id
    later = agent.memory_update(first, content=NEW).memory_id
    asked = ana.press(ana.see(f"/records/{first}"), "Forget for good")
    assert f"“{OLD}” is erased for good" in asked.text and agent.memory_get(first).content == OLD
    done = ana.go_ahead(asked).text
    assert "Not erased: a later wording (active)" in done and later not in done


def test_a_number_alone_is_no_time_for_a_person(ana, agent, project):
    record = ana.see(f"/records/{agent.memory_remember(content=OLD).memory_id}")
    refused = [ana.press(record, "Save changes", **{name: "30"}) for name in ("valid_from", "valid_until")]
    for page in (*refused, ana.get(f"/ui/p/{project}?since=30"), ana.get("/ui/account/activity?since=30")):
        assert page.status_code == 400 and "Add a unit" in page.text


@pytest.mark.parametrize("side", [0, 1])
def test_replace_is_refused_once_either_record_is_reworded(ana, agent, side):
    agent.memory_remember(content="CI runs on Jenkins")
    page = ana.press(ana.see("/new"), "Save", content="CI has moved to Buildkite").text
    agent.memory_update(agent.memory_list().items[side].memory_id, content="CI is paused for the audit")
    refused = ana.press(page, "Replace it")
    assert refused.status_code == 409 and "CI is paused for the audit" in refused.text and len(active(agent)) == 2
    ana.press(refused.text, "Replace it")
    assert len(active(agent)) == 1


@pytest.mark.parametrize("change", [{"content": OTHER}, {"tags": ["moved"]}])
@pytest.mark.parametrize("button", ["Keep old", "Take new", "Keep both", "Drop both", "Merge", "Narrow scope"])
def test_a_conflict_that_changed_is_not_settled(ana, agent, button, change):
    old = agent.memory_remember(content=OLD)
    agent.memory_remember(content=NEW)
    page = ana.see("/conflicts")
    agent.memory_update(old.memory_id, **change)
    typed = {"Merge": {"content": "Both answer"}, "Narrow scope": {"scope": "tool", "scope_id": "psql"}}.get(button, {})
    refused = ana.press(page, button, **typed)
    assert refused.status_code == 409 and change.get("content", "#moved") in refused.text
    assert all(text in refused.text for text in typed.values()) and len(agent.memory_conflicts().items) == 1
    assert "No open conflicts" in ana.press(refused.text, button).text


def test_approve_uses_the_rewording_and_replaces_only_what_was_shown(ana, agent):
    old = agent.memory_remember(content=OLD)
    ana.press(trace_page(ana, agent), "It did not help", correction=NEW)
    page = ana.see("/review")
    agent.memory_update(old.memory_id, content=OTHER)
    refused = ana.press(page, "Approve", content="Ask the platform team")
    assert refused.status_code == 409 and OTHER in refused.text and active(agent) == [OTHER]
    assert "Approved in your words" in ana.press(refused.text, "Approve").text
    assert active(agent) == ["Ask the platform team"]


@pytest.mark.parametrize("button", ["Approve", "Reject"])
def test_a_candidate_that_was_decided_meanwhile_gives_the_rewording_back(ana, agent, person, button):
    candidate = agent.memory_remember(content=OLD, source="inferred")
    page = ana.see("/review")
    person.memory_review(candidate.memory_id, "approve")
    refused = ana.press(page, button, content=NEW)
    assert refused.status_code == 409 and NEW in refused.text and active(agent) == [OLD]


def test_a_correction_follows_a_record_that_was_reworded(ana, agent):
    old = agent.memory_remember(content=OLD)
    page = trace_page(ana, agent)
    agent.memory_update(old.memory_id, content=OTHER)
    asked = ana.press(page, "It did not help", memory_id=old.memory_id, correction="Ask the platform team")
    assert OTHER in asked.text and not agent.memory_list(status=["pending"]).items
    assert "replaces the record that it corrects" in go_ahead(ana, asked).text
    ana.press(ana.see("/review"), "Approve")
    assert active(agent) == ["Ask the platform team"]


def test_a_correction_of_a_forgotten_record_keeps_its_text(ana, agent):
    old = agent.memory_remember(content=OLD)
    page = trace_page(ana, agent)
    agent.memory_forget(old.memory_id)
    refused = ana.press(page, "It did not help", memory_id=old.memory_id, correction=NEW)
    assert "forgotten since" in refused.text and NEW in refused.text


@pytest.mark.parametrize("typed", [{}, {"place": "@private"}])
def test_a_correction_of_a_whole_recall_goes_where_the_form_says(ana, agent, project, typed):
    agent.memory_remember(content="My database port notes are in a file", scope="user")
    noted = ana.press(trace_page(ana, agent), "It did not help", correction="Ask the platform team", **typed).text
    (candidate,) = agent.memory_list(status=["pending"]).items
    assert candidate.project_id == (None if typed else project)
    assert ("in your private memory" if typed else f"in the project {project}") in noted


def test_a_programs_correction_goes_beside_the_closest_record_and_follows_its_rewording(agent, person, project):
    agent.memory_remember(content="My database port notes are in a file", scope="user", importance=1)
    shared = agent.memory_remember(content="The staging database is backed up nightly")
    recalled = agent.memory_recall(query="database port notes")
    assert [each.project_id for each in recalled.items] == [None, project]
    noted = agent.memory_feedback(recalled.trace_id, False, correction="Staging is restored from production")
    assert noted.candidate.project_id == project and project in noted.notices[-1]

    noted = agent.memory_feedback(recalled.trace_id, False, memory_id=shared.memory_id, correction="It has no backups")
    reworded = agent.memory_update(shared.memory_id, content="The staging database is backed up weekly")
    assert "reworded meanwhile" in person.memory_review(noted.candidate.memory_id, "approve").notices[0]
    assert agent.memory_get(reworded.memory_id).superseded_by_memory_id == noted.candidate.memory_id


def assert_asked_first(ana, agent, effect, page, button, **typed):
    before = everything(agent)
    asked = ana.press(page, button, **typed)
    assert effect in unescape(asked.text) and "Go ahead" in asked.text and everything(agent) == before
    assert go_ahead(ana, asked).status_code == 200 and everything(agent) != before


@pytest.mark.parametrize("change", [{"status": "invalidated"}, {"status": "archived"}, {"valid_until": "2001"}])
def test_rewording_a_retired_record_says_that_it_returns(ana, agent, change):
    memory_id = agent.memory_update(agent.memory_remember(content=OLD).memory_id, **change).memory_id
    assert_asked_first(ana, agent, "back into recall", ana.see(f"/records/{memory_id}"), "Save changes", content=NEW)
    memory_id = agent.memory_update(agent.memory_list().items[0].memory_id, **change).memory_id
    assert "back into recall" in agent.memory_update(memory_id, content=OTHER).notices[0]


@pytest.mark.parametrize("button", ["Archive", "Mark as wrong", "Forget for good"])
def test_retiring_a_disputed_record_says_that_its_rival_is_let_in(ana, agent, button):
    old = agent.memory_remember(content=OLD)
    agent.memory_remember(content=NEW)
    assert_asked_first(ana, agent, "is let into recall", ana.see(f"/records/{old.memory_id}"), button)
    assert active(agent) == [NEW]


def test_an_end_that_has_passed_is_said_first(ana, agent):
    said = "2001-12-31 23:59 UTC, which has passed"
    assert_asked_first(ana, agent, said, ana.see("/new"), "Save", content=OLD, valid_until="2001")
    page = ana.see(f"/records/{agent.memory_remember(content=NEW).memory_id}")
    assert_asked_first(ana, agent, said, page, "Save changes", valid_until="2001")


def test_adding_forgotten_words_is_said_first(ana, agent):
    agent.memory_forget(agent.memory_remember(content=OLD).memory_id)
    assert_asked_first(ana, agent, "were forgotten before", ana.see("/new"), "Save", content=OLD)


def test_approving_a_correction_of_a_withheld_record_is_said_first(ana, agent):
    old = agent.memory_remember(content=OLD, do_not_answer_from=True)
    agent.memory_remember(content=NEW, source="inferred", supersedes_memory_id=old.memory_id)
    assert_asked_first(ana, agent, "was kept out of recall", ana.see("/review"), "Approve")


@pytest.mark.parametrize(
    ("effect", "button", "typed"),
    [
        ("leaves the project", "Narrow scope", {"scope": "user"}),
        ("can still read", "Narrow scope", {"scope": "host", "scope_id": "laptop"}),
        ("can inherit that", "Merge", {"content": "Both answer"}),
        ("recall gives neither", "Take new", {}),
    ],
)
def test_a_resolution_says_what_else_it_does(ana, agent, effect, button, typed):
    agent.memory_remember(content=OLD)
    agent.memory_remember(content=NEW, do_not_answer_from=True)
    assert_asked_first(ana, agent, effect, ana.see("/conflicts"), button, **typed)


def test_sharing_a_correction_of_a_private_record_is_said_first(ana, agent):
    agent.memory_remember(content=OLD, scope="user")
    assert_asked_first(ana, agent, "yours alone", trace_page(ana, agent), "It did not help", correction=NEW)


def test_a_save_says_who_reads_it_and_an_untouched_edit_changes_nothing(ana, agent):
    page = ana.press(ana.see("/new"), "Save", content="I prefer tabs", valid_until="2099").text
    assert "Only you can read it" in page and 'value="2099-12-31 23:59 UTC"' in page
    assert "Nothing was changed" in ana.press(page, "Save changes").text
    assert agent.memory_list().items[0].version == 1


def test_refusals_speak_in_the_pages_words(ana, agent):
    old = agent.memory_remember(content=OLD)
    agent.memory_remember(content=NEW)
    new, record, conflicts = ana.see("/new"), ana.see(f"/records/{old.memory_id}"), ana.see("/conflicts")
    refusals = [
        ana.press(new, "Save", content=OTHER, scope="tool"),
        ana.press(new, "Save", content=OTHER, scope="project", scope_id="psql"),
        ana.press(new, "Save", content=OTHER, valid_until="03/04/2027"),
        ana.press(record, "Save changes", valid_from="2031", valid_until="2030"),
        ana.press(record, "Save changes", importance="high"),
        ana.press(conflicts, "Narrow scope", scope="tool"),
        ana.look("/records/missing"),
        ana.look("/traces/missing"),
    ]
    ana.press(conflicts, "Keep old")
    for refused in [*refusals, ana.press(conflicts, "Take new")]:
        words = re.sub(r"<[^>]*>", " ", refused.text.partition("<main")[2])
        assert refused.status_code >= 400 and not re.findall(r"[a-z]+_[a-z]+", words)
