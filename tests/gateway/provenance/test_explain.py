import pytest

from handoff.gateway.base.errors import InvalidInput, NotFound, ProjectNotFound, TooLarge
from handoff.gateway.provenance.evidence import outcome_of
from handoff.gateway.provenance.explain import MOST_HANDOFFS


def said(explanation, question):
    answer = next(answer for answer in explanation.answers if answer.question == question)
    return [(item.text, item.status) for item in answer.items]


def check(result):
    return [{"check": "pytest tests/login", "result": result}]


@pytest.fixture
async def chain(team):
    first = await team.ana.using("planner").create(
        goal="Fix the login",
        blockers=[{"text": "No staging key", "unblock": "Ask Ops"}],
        changed_files=[{"path": "src/login.py", "intent": "Expiry", "committed": True}],
        validation=[*check("12 passed"), "ruff check passes"],
        next_steps=["Get the key"],
    )
    ben = team.ben.using("coder")
    await ben.resume(first)
    second = await ben.create(
        goal="Finish the login",
        supersedes_handoff_id=first.code,
        changed_files=["src/cookie.py"],
        commands_run=[{"command": "pytest  tests/login", "result": "11 passed, 1 failed"}, {"command": "ls"}],
        next_steps=["Fix the cookie test", "Deploy"],
    )
    await team.cy.using("tester").resume(second)
    return first, second


async def test_the_five_questions_are_answered_for_a_chain_and_every_citation_holds(database, team, chain):
    first, second = chain
    seen = await team.rita.explain(first)
    assert said(seen, "who") == [
        ("tester for cy", "resume"),
        ("coder for ben", "create"),
        ("planner for ana", "create"),
    ]
    assert said(seen, "blockers") == [("No staging key", "earlier")]
    assert said(seen, "files") == [("src/cookie.py", None), ("src/login.py", "committed")]
    assert said(seen, "tests") == [("pytest tests/login", "failed"), ("ruff check", "passed")]
    assert said(seen, "next") == [("Fix the cookie test", "accepted"), ("Deploy", "accepted")]
    assert not seen.cut
    assert seen.answers == (await team.rita.explain(second)).answers == (await team.rita.explain()).answers

    for item in (item for answer in seen.answers for item in answer.items):
        field, _, place = item.source.field.rstrip("]").partition("[")
        cited = getattr(await team.rita.get(item.source.code, version=item.source.version), field)
        assert item.text in " ".join(str(cited[int(place)]).split()) if place else cited.subject == item.by.subject


@pytest.mark.parametrize("path", ["src/login.py", "./SRC\\login.py", "login.py"])
async def test_a_file_is_explained_by_its_handoffs_and_their_successors(team, chain, path):
    await team.ana.create(goal="Unrelated", changed_files=["src/shop.py"], next_steps=["Other"])
    seen = await team.rita.explain(file=path)
    assert said(seen, "files") == [("src/login.py", "committed")]
    assert [text for text, _ in said(seen, "who")] == ["coder for ben", "planner for ana"]
    assert said(seen, "tests")[0] == ("pytest tests/login", "failed")
    assert said(seen, "next")[0] == ("Fix the cookie test", "accepted")
    assert len(said(await team.rita.explain(file="src/"), "files")) == 3


async def test_a_non_member_is_told_what_anyone_is_told_of_nothing(database, team, chain):
    with pytest.raises(NotFound):
        await team.olga.explain(chain[0])
    with pytest.raises(ProjectNotFound):
        await team.olga.explain(project_id="shop")
    for seen in (await team.olga.explain(file="src/login.py"), await team.olga.explain()):
        assert (seen.handoffs_read, len(seen.answers)) == (0, 5)
        assert all(not answer.items and answer.summary.startswith("Nothing is known") for answer in seen.answers)


async def test_private_work_and_what_cites_it_stay_hidden_in_earlier_versions_too(team):
    secret = await team.ana.create(goal="Layoffs", visibility="private", changed_files=["a.py"], blockers=["Lawyers"])
    cites = [{"kind": "handoff", "ref": secret.code}]
    citing = await team.ana.create(goal="Plan", citations=cites, changed_files=["a.py"], blockers=["Layoffs first"])
    await team.ana.create(goal="Draft", save_intent="auto", changed_files=["a.py"])
    assert (await team.ana.explain(file="a.py")).handoffs_read == 3
    assert (await team.adam.explain(file="a.py")).handoffs_read == (await team.adam.explain()).handoffs_read == 0

    await team.ana.update(citing, citations=[], blockers=[])
    seen = await team.ben.explain(citing)
    assert (said(seen, "files"), said(seen, "blockers")) == ([("a.py", None)], [])
    await team.ana.delete(citing)
    assert (await team.ben.explain(file="a.py")).handoffs_read == 0


async def test_editing_an_old_handoff_does_not_make_its_pass_newer_than_a_failure(team):
    old = await team.ana.create(goal="Old", validation=check("passed"))
    await team.ben.create(goal="New", validation=check("failed"))
    await team.ana.update(old, summary="Reworded")
    assert said(await team.cy.explain(), "tests") == [("pytest tests/login", "failed")]


async def test_the_last_appended_run_counts_even_if_it_repeats_an_earlier_one(team):
    made = await team.ana.create(goal="Flaky", validation=check("failed"))
    for result in ("passed", "failed", "failed", "passed"):
        await team.ana.update(made, validation=check(result), append=True)
        assert said(await team.cy.explain(made), "tests") == [("pytest tests/login", result)]
    assert len((await team.ana.get(made)).validation) == 4


async def test_cleared_blockers_questions_reasons_and_lapses_are_what_blocked(team, clock):
    made = await team.ana.create(goal="Ship", blockers=["No key"])
    assert said(await team.cy.explain(made), "blockers") == [("No key", "open")]
    await team.ben.resume(made)
    await team.ben.release(made, text="Out of quota", blockers=[])
    await team.ben.resume(made)
    clock.advance(hours=3)
    await team.cy.resume(made)
    await team.cy.ask(made, text="Which region?")
    seen = await team.rita.explain(made)
    assert said(seen, "blockers") == [
        ("Which region?", "open"),
        ("The holder's lease lapsed.", "earlier"),
        ("Out of quota", "earlier"),
        ("No key", "earlier"),
    ]
    assert said(seen, "next") == [("Answer the holder's question.", "waiting"), ("Ship", "waiting")]


async def test_completed_work_leaves_only_the_steps_that_came_with_its_result(team):
    for more, left in (({}, "Nothing: the work was completed."), ({"next_steps": ["Announce"]}, "Announce")):
        made = await team.ana.create(goal="Ship", next_steps=["Build"])
        await team.ben.resume(made)
        await team.ben.complete(made, result="Done", append=True, **more)
        assert said(await team.cy.explain(made, question="next"), "next") == [(left, "completed")]


@pytest.mark.parametrize(("ending", "who"), [("complete", "ben"), ("cancel", "adam")])
async def test_an_ending_is_credited_to_whoever_made_it(team, ending, who):
    made = await team.ana.create(goal="Ship")
    await team.ben.resume(made)
    await getattr(getattr(team, who), ending)(made)
    (item,) = (await team.cy.explain(made, question="next")).answers[0].items
    assert (item.by.subject, item.at) == (who, (await team.cy.get(made)).updated_at)


async def test_a_chain_of_a_thousand_is_answered_within_the_bound_and_says_so(team):
    first = last = await team.ana.create(goal="Step 0")
    for step in range(1, 1000):
        last = await team.ana.create(goal="Step", supersedes_handoff_id=last.code, changed_files=[f"{step}.py"])
    seen = await team.ben.explain(first, question="files", limit=3)
    (answer,) = seen.answers
    assert [item.text for item in answer.items] == ["999.py", "998.py", "997.py"]
    assert (seen.handoffs_read, seen.cut, answer.cut) == (MOST_HANDOFFS, True, True)
    assert "was cut" in seen.notices[0]
    assert "was cut" in answer.summary


async def test_bad_questions_are_refused(team):
    for arguments in ({"handoff_id": "Plan", "file": "a.py"}, {"question": "why"}, {"limit": 0}):
        with pytest.raises(InvalidInput):
            await team.ana.explain(**arguments)
    with pytest.raises(TooLarge):
        await team.ana.explain(limit=101)


@pytest.mark.parametrize(
    ("outcome", "results"),
    [
        ("passed", ["PASS", "41 passed, 0 failed", "ok", "exit 0", "no errors", "12/12 passing", "failures: 0", "✅"]),
        ("failed", ["41 passed, 1 failed", "exit code 2", "does not pass", "didn't pass", "10 failed", "KeyError"]),
        ("unclear", [None, "", "not run", "skipped", "should pass", "3/5 passed", "0 passed", "see the log"]),
    ],
)
def test_results_are_read_with_caution(outcome, results):
    assert {result: outcome_of(result) for result in results} == dict.fromkeys(results, outcome)
