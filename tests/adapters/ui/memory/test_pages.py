import re
from html import unescape

import pytest

MARKUP = '<script>alert(1)</script><img src="x"> [a](javascript:alert(1))'
OLD, NEW = "The database port is 5432", "The database port is 6543"


def test_a_record_is_added_found_edited_and_forgotten(ana, agent):
    assert "Nothing is remembered yet" in ana.see()
    page = ana.press(ana.see("/new"), "Save", content=OLD, key="db.port", tags="db, ops", valid_until="2099-01-31").text
    assert OLD in ana.see("?query=ops&type=fact") and OLD not in ana.see("?scope=user")
    page = ana.press(page, "Save changes", content=NEW, key="", valid_until="", importance="0.9").text
    (kept,) = agent.memory_list().items
    assert (kept.content, kept.key, kept.tags, kept.valid_until) == (NEW, None, ["db", "ops"], None)
    assert kept.importance == 0.9
    assert OLD not in ana.see() and OLD in ana.see("?status=any")
    page = ana.press(page, "Archive").text
    assert NEW in ana.see("?status=archived")
    audit = ana.go_ahead(ana.press(ana.press(page, "Restore").text, "Forget for good")).text
    assert kept.memory_id in audit and "database port" not in audit + ana.see(f"/records/{kept.memory_id}")


@pytest.mark.parametrize(("change", "shown"), [({"content": NEW}, NEW), ({"tags": ["moved"]}, "#moved")])
def test_a_stale_edit_shows_both_and_can_be_saved_again(ana, agent, change, shown):
    memory_id = agent.memory_remember(content=OLD).memory_id
    form = ana.see(f"/records/{memory_id}")
    agent.memory_update(memory_id=memory_id, **change)
    refused = ana.press(form, "Save changes", content="The database port is 7000")
    assert refused.status_code == 409
    assert "changed while you were editing" in refused.text and shown in refused.text
    ana.press(refused.text, "Save changes")
    assert [each.content for each in agent.memory_list().items] == ["The database port is 7000"]


def test_a_refused_form_keeps_what_was_typed(ana):
    refused = ana.press(ana.see("/new"), "Save", content=OLD, type="lesson", valid_until="whenever")
    assert 'role="alert"' in refused.text and OLD in refused.text and 'value="lesson" selected' in refused.text


@pytest.mark.parametrize(
    ("button", "typed", "active"),
    [("Approve", {}, [OLD]), ("Reject", {}, []), ("Approve", {"content": NEW}, [NEW])],
)
def test_review(ana, agent, button, typed, active):
    agent.memory_remember(content=OLD, source="inferred")
    assert "Nothing waits for review" in ana.press(ana.see("/review"), button, **typed).text
    assert [each.content for each in agent.memory_list().items] == active


@pytest.mark.parametrize(
    ("button", "typed", "active"),
    [
        ("Keep old", {}, {OLD}),
        ("Take new", {}, {NEW}),
        ("Keep both", {}, {OLD, NEW}),
        ("Drop both", {}, set()),
        ("Merge", {"content": "Both ports answer"}, {"Both ports answer"}),
        ("Narrow scope", {"scope": "tool", "scope_id": "psql"}, {OLD, NEW}),
    ],
)
def test_each_way_out_of_a_conflict(ana, agent, button, typed, active):
    agent.memory_remember(content=OLD)
    conflicts = ana.press(ana.see("/new"), "Save", content=NEW).text
    assert "No open conflicts" in ana.press(conflicts, button, **typed).text
    assert {each.content for each in agent.memory_list().items} == active
    assert NEW in ana.see("/conflicts?resolved=1")
    late = ana.press(conflicts, "Merge", content="Typed too late")
    assert late.status_code == 409 and "Typed too late" in late.text


def test_a_recall_is_tried_and_corrected(ana, agent):
    agent.memory_remember(content=OLD)
    tried = ana.press(ana.see("/traces"), "Recall", query="which database port?").text
    assert OLD in tried
    trace = ana.get(re.search(r'href="([^"]+)">See why', tried)[1]).text
    assert "You said that it did not help" in ana.press(trace, "It did not help", correction=NEW).text
    assert NEW in ana.see("/review")


def test_a_reader_changes_only_their_own_records(visitor, agent):
    shared = agent.memory_remember(content=OLD).memory_id
    agent.memory_remember(content=NEW)
    agent.memory_remember(content="Builds are slow on Mondays", source="inferred")
    private = agent.memory_remember(content="I like tabs", scope="user").memory_id
    assert "Add a memory" not in visitor("di", "reader").see()
    reader = visitor("ben", "reader", scopes=["handoff:read", "memory:read", "memory:write"])
    for path in (f"/records/{shared}", "/review", "/conflicts"):
        assert "<form" not in reader.see(path).partition("<main")[2]
    assert "I like tabs" not in reader.see()
    assert reader.look(f"/records/{private}").status_code == 404
    own = reader.press(reader.see("/new"), "Save", content="I like spaces").text
    assert "Only you" in own and "Forget for good" in own
    assert "Forget for good" not in visitor("cy", "writer").see(f"/records/{shared}")


def test_markup_stays_text(ana, agent):
    memory_id = agent.memory_remember(content=MARKUP, key="<img k>", tags=["<img t>"]).memory_id
    agent.memory_remember(content=MARKUP + " too", key="<img k>")
    agent.memory_remember(content=MARKUP + " maybe", source="inferred")
    trace_id = agent.memory_recall(query=MARKUP).trace_id
    for path in ("", f"/records/{memory_id}", "/review", "/conflicts", "/traces", f"/traces/{trace_id}"):
        main = ana.see(path).partition("<main")[2]
        assert "&lt;script&gt;" in main and not re.search(r'<script|<img|href="javascript', main)


def test_the_next_page_keeps_the_filters(ana, agent):
    agent.memory_remember(content="Something else")
    for number in range(51):
        agent.memory_remember(content=f"Issue {number} is closed")
    following = ana.get(unescape(re.search(r'rel="next" href="([^"]+)"', ana.see("?query=closed"))[1])).text
    assert "Issue 0 is closed" in following and "Issue 1 is" not in following and "Something else" not in following


def test_a_save_offers_to_replace_a_similar_record_and_a_dispute_is_marked(ana, agent):
    agent.memory_remember(content="CI runs on Jenkins")
    page = ana.press(ana.see("/new"), "Save", content="CI has moved to Buildkite").text
    ana.press(page, "Replace it")
    assert [each.content for each in agent.memory_list().items] == ["CI has moved to Buildkite"]

    assert "disputed" not in ana.see()
    for content in (OLD, NEW):
        agent.memory_remember(content=content)
    assert "disputed" in ana.see()
