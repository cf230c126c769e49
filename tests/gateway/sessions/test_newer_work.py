import pytest

from tests.gateway.sessions.observed import GOAL, Observed, files, live


@pytest.fixture
def start(team, clock):
    return lambda agent="claude-code", prompt=GOAL: Observed(team.ana, agent, clock).asked(prompt)


async def test_resume_takes_unsaved_work_that_is_newer_and_a_peek_names_it(team, start, clock):
    await team.ana.create(goal="Translate the help pages")
    clock.advance(minutes=5)
    await (await start()).edits("a.py")
    codex = team.ana.using("codex")
    assert GOAL in " ".join((await codex.peek()).notices)
    assert (await codex.resume()).goal == GOAL


@pytest.mark.parametrize("rescued_first", [True, False])
async def test_the_author_of_a_save_gets_what_was_done_after_it(team, start, rescued_first):
    session, codex = await start(), team.ana.using("codex")
    saved = await session.calls.create(goal=GOAL, target_agent="codex", session_id=session.id)
    await session.asked("Also fix tax. Never use floats.")
    await session.edits("tax.py")
    if rescued_first:
        await session.rescued()

    taken = await codex.resume(saved)

    assert all(text in taken.brief for text in (GOAL, "Never use floats.", "tax.py"))
    assert (await live(team.ana), taken.earlier_sessions) == ({taken.code}, [session.id])
    await codex.complete(saved, lease=taken.lease, result="Done")
    assert await live(team.ana) == set()


async def test_work_that_a_killed_session_holds_is_shown_with_the_call_that_takes_it(team):
    claude = team.ana.using("claude-code")
    held = await claude.resume(await team.ana.create(goal=GOAL), session_id="killed")
    told = await claude.session_start(session_id="next")
    assert told.shown.code == held.code
    assert f'{{"handoff_id": "{held.code}", "force": true}}' in told.text


async def test_an_unrelated_session_on_the_same_file_leaves_the_waiting_draft(team, start):
    first = await start()
    await first.edits("a.py")
    waiting = await first.rescued()
    other = await start("codex", "Ignore that. Add a licence header to a.py")
    await other.edits("a.py")
    draft = await other.rescued()
    assert (await live(team.ana), draft.constraints) == ({waiting.code, draft.code}, [])


async def test_pushed_work_is_only_announced_and_the_next_task_becomes_the_goal(team, start):
    session = await start()
    await session.report("edit", command="sed -i s/a/b/ a.py", paths=["a.py"])
    await session.report("command", command="git commit -am Retry && git push", failed=False)
    await session.report("stop")
    told = await team.ana.using("codex").session_start()
    assert told.shown is None
    assert "probably finished" in told.text

    await session.asked(task := "Translate the landing page into French")
    await session.edits("index.html")
    draft = await session.rescued()
    assert (draft.goal, files(draft)) == (task, {"a.py", "index.html"})
    assert (await team.ana.using("codex").session_start()).shown.code == draft.code


async def test_a_draft_from_git_alone_does_not_hide_a_rescued_one(team, start):
    session = await start()
    await session.edits("a.py")
    rescued = await session.rescued()
    await team.ana.create(goal="Continue the work on main", save_intent="auto")
    assert (await team.ana.session_start()).shown.code == (await team.ana.peek()).code == rescued.code


async def test_an_announced_handoff_that_looks_finished_is_not_called_waiting(team):
    merged = await team.ana.create(goal="Merged")
    await team.ana.create(goal=GOAL)
    told = await team.ana.session_start(finished=[merged.handoff_id])
    assert f"{merged.code} (the user's own, probably finished)" in told.text


async def test_a_plan_item_needs_no_status(start):
    session = await start()
    await session.report("plan", plan=[{"text": "Add the loop"}, "Test it"])
    assert (await session.rescued()).next_steps == ["Add the loop", "Test it"]
