import pytest

from handoff.adapters.ui.editor import TABLES
from handoff.gateway.auth.api import MEMBER_REMOVE
from handoff.gateway.base.caller import owner
from handoff.gateway.board.api import WATCH
from tests.adapters.ui.people import Person, fields_in

BOARD = "/ui/p/team"
HOSTILE = "</textarea><script>alert(1)</script>"


def caller(served, subject, **fields):
    return served.portal.call(served.gateway.authenticate, served.token(subject, **fields), "cli")


def need(page, title):
    return page.text.partition(f"<h3>{title}")[2].partition("</section>")[0]


def test_what_needs_a_person_comes_first(database, served, clock):
    ana, bot = served.client("ana"), served.client("ben", "bot")
    asked, lapsed = ana.create(goal=HOSTILE), ana.create(goal="Left alone")
    bot.resume(asked.code)
    bot.ask(asked.code, text="Which region?")
    bot.resume(lapsed.code)
    clock.advance(hours=3)
    ana.create(goal="Hurry", expires_at="1h")
    ana.create(goal="Rough notes", save_intent="auto")
    ana.create(goal="Secret plan", visibility="private", expires_at="1h")

    page = Person(served, "ana").get(BOARD)
    assert "Which region?" in need(page, "Questions")
    assert f"/h/{asked.code}/answer" in need(page, "Questions")
    assert "/approve" in need(page, "Drafts")
    assert "Left alone" in need(page, "Lapsed")
    assert "Hurry" in need(page, "About to expire")
    assert "Left alone" not in need(page, "About to expire")
    assert "<script>alert" not in page.text

    reader = Person(served, "cy", role="reader")
    seen = reader.get(BOARD).text
    assert "Which region?" in seen
    assert [text for text in ("/answer", "/new", "Rough notes", "Secret plan") if text in seen] == []
    assert reader.get(f"{BOARD}/new").status_code == 403
    stranger = Person(served, "dee", project="other")
    assert [stranger.get(BOARD + path).status_code for path in ("", "/changes")] == [404, 404]


def test_a_failing_webhook_can_be_retried(serve):
    served = serve(allowed_outbound=("127.0.0.1",))
    admin = served.client("owner", role="admin")
    hook = admin.webhook_add(f"{served.url}/nothing-here", project_id="team")
    served.client("ana").create(goal="Tell them", assignee="ben")
    ui = Person(served, "owner", role="admin")
    page = next(page for page in (ui.get(BOARD) for _ in range(500)) if need(page, "Failed deliveries"))
    retry = f"{BOARD}/deliveries/{hook.webhook_id}/retry"
    assert retry in page.text
    assert ui.post(retry, data={"csrf": fields_in(page.text)["csrf"]}).status_code == 303
    assert retry not in Person(served, "ana").get(BOARD).text


def test_columns_are_bounded_and_search_reaches_the_rest(served):
    ui, ana = Person(served, "ana"), served.client("ana")
    assert "Make your first handoff" in ui.get(BOARD).text
    ana.create(goal="Oldest walrus", target_agent="codex")
    for number in range(100):
        ana.create(goal=f"Job {number}")

    page = ui.get(BOARD).text
    assert "99+" in page
    assert page.count("Job ") == 12
    for filters in ({"q": "walrus"}, {"agent": "codex", "state": "open", "since": "1d"}):
        found = ui.get(BOARD, params=filters).text
        assert "Oldest walrus" in found
        assert "Job " not in found
    assert "Next page" in ui.get(BOARD, params={"state": "open"}).text
    refused = ui.get(BOARD, params={"q": "walrus", "since": "whenever"})
    assert (refused.status_code, fields_in(refused.text)["q"]) == (400, "walrus")


def test_only_what_the_caller_may_see_counts_as_a_change(database, served):
    ana, elsewhere, ben = served.client("ana"), served.client("dee", project="other"), caller(served, "ben")

    def watch(**arguments):
        return served.portal.call(served.gateway.call, WATCH, ben, {"project_id": "team", **arguments})

    def is_news(act):
        cursor = watch().cursor
        act()
        served.portal.call(served.gateway.check_store)  # Commits the record of reads.
        return watch(after=cursor).changed

    assert is_news(lambda: ana.create(goal="Shared"))
    assert is_news(lambda: ana.memory_remember(content="Deploys happen on Tuesdays", project_id="team"))
    assert not is_news(lambda: ana.create(goal="Mine", visibility="private"))
    assert not is_news(lambda: elsewhere.create(goal="Theirs"))
    own = served.client("ben")
    assert not is_news(lambda: (own.list(), own.memory_recall("deploys"), own.memory_list()))


def test_the_stream_tells_of_changes_and_ends_with_access(served):
    ana = served.client("ana")
    with Person(served, "ben").stream("GET", f"{BOARD}/changes") as stream:
        lines = filter(None, stream.iter_lines())
        assert next(lines) == "data: changed"
        ana.create(goal="News")
        assert next(lines) == "data: changed"
        served.portal.call(served.gateway.call, MEMBER_REMOVE, owner("cli"), {"subject": "ben", "project_id": "team"})
        assert list(lines) == []


def test_a_refused_new_handoff_keeps_what_was_typed_and_a_repeat_makes_one(served):
    ui, ana = Person(served, "ana"), served.client("ana")
    typed = {"goal": HOSTILE, "next_steps": "One\r\nTwo", "facts-0-text": "It is slow", "facts-0-trust": "verified"}
    refused = ui.post(f"{BOARD}/new", data=fields_in(ui.get(f"{BOARD}/new").text) | typed | {"expires_at": "soonish"})
    assert refused.status_code in (400, 422)
    assert typed.items() <= fields_in(refused.text).items()
    longer = fields_in(ui.post(f"{BOARD}/new", data=fields_in(refused.text) | {"more": "facts", "expires_at": ""}).text)
    for _ in range(2):
        assert ui.post(f"{BOARD}/new", data=longer | {"facts-3-text": "Maybe DNS"}).status_code == 303

    (made,) = ana.list().items
    saved = ana.get(made.code)
    assert (saved.goal, saved.next_steps) == (HOSTILE, ["One", "Two"])
    assert [(fact.text, fact.trust) for fact in saved.facts] == [("It is slow", "verified"), ("Maybe DNS", "inferred")]


@pytest.mark.parametrize("facts", [2, 90])
def test_editing_loses_no_structure(served, facts):
    ui, ana = Person(served, "ana"), served.client("ana")
    proof = {"trust": "verified", "evidence": "a.py", "evidence_files": [{"path": "a.py", "sha256": "ab"}]}
    code = ana.create(
        goal="Ship",
        target_agent="codex",
        summary="One\r\nTwo",
        next_steps=["Run:\n\n    make"],
        facts=[{"text": f"Fact {number}", **proof} for number in range(facts)],
        decisions=[{"text": "Use SQLite", "rationale": "One file"}],
        notes=["Kept"],
    ).code
    expected, url = ana.get(code), f"{BOARD}/h/{code}/edit"
    form = fields_in(ui.get(url).text)
    ui.post(url, data=form)
    assert ana.get(code).version == 1

    edits = {"facts-0-text": "", "facts-1-text": "Reworded", "decisions-0-text": "Use WAL", "target_agent": ""}
    ui.post(url, data=form | edits | {"assignee": "ben", "next_steps": form["next_steps"] + "\r\nTag it"})
    saved = ana.get(code)
    expected.facts[1].text, expected.decisions[0].text = "Reworded", "Use WAL"
    assert (saved.facts, saved.decisions, saved.notes) == (expected.facts[1:], expected.decisions, expected.notes)
    assert (saved.summary, saved.next_steps) == (expected.summary, [*expected.next_steps, "Tag it"])
    assert (saved.target_agent, saved.assignee) == (None, "ben")


def test_files_commands_checks_and_notes_are_edited_even_in_the_largest_form(served):
    ui, ana = Person(served, "ana"), served.client("ana")
    packet = {name: [{columns[0]: f"item{number}"} for number in range(85)] for name, columns in TABLES.items()}
    packet["changed_files"][:2] = [{"path": path, "sha256": "ab", "committed": True} for path in ("a.py", "b.py")]
    code = ana.create(goal="Ship", **packet).code
    edits = {"changed_files-0-path": "c.py", "changed_files-1-intent": "Fix", "commands_run-0-command": ""}
    edits |= {"validation-0-result": "passed", "notes-80-text": "\n  ask(ben) ", "notes-80-title": "Later"}

    url = f"{BOARD}/h/{code}/edit"
    assert ui.post(url, data=fields_in(ui.get(url).text) | edits).status_code == 303

    saved = ana.get(code)
    files = [(file.path, file.intent, file.sha256, file.committed) for file in saved.changed_files[:2]]
    assert files == [("c.py", None, None, None), ("b.py", "Fix", "ab", True)]
    assert [each.command for each in saved.commands_run] == [f"item{number}" for number in range(1, 85)]
    assert (saved.validation[0].check, saved.validation[0].result) == ("item0", "passed")
    assert [(note.title, note.text) for note in saved.notes[-2:]] == [(None, "item84"), ("Later", "  ask(ben)")]


def test_an_edit_of_what_changed_meanwhile_shows_both_and_then_keeps_their_other_fields(served):
    ui, ana = Person(served, "ana"), served.client("ana")
    code = ana.create(goal="Ship", summary="Begun").code
    url = f"{BOARD}/h/{code}/edit"
    form = fields_in(ui.get(url).text)
    ana.update(code, summary="Their summary", next_steps=["Their step"])

    conflict = ui.post(url, data=form | {"summary": "My summary"})
    assert conflict.status_code == 409
    assert "Their summary" in conflict.text
    assert ana.get(code).summary == "Their summary"

    assert ui.post(url, data=fields_in(conflict.text)).status_code == 303
    assert (ana.get(code).summary, ana.get(code).next_steps) == ("My summary", ["Their step"])


@pytest.mark.parametrize("name", ["benedikt.oberhuber@example.com", "benedikt.oberhuber@accounts.example.com"])
def test_a_card_names_a_holder_whose_name_is_long(served, name):
    served.client(name).resume(served.client("ana").create(goal="Ship").code)
    shown = name if len(name) <= 32 else f"{name[:31]}…"
    for query in ({}, {"q": "ship"}):
        assert f'<bdi title="{name}">{shown}</bdi>' in Person(served, "ana").look(**query).text
