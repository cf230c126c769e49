import pytest

from handoff.gateway.engine.call import Write
from handoff.gateway.sessions import drafts
from tests.gateway.sessions.observed import GOAL, Observed, files, live


@pytest.fixture
def start(team, clock):
    return lambda agent="claude-code", prompt=GOAL: Observed(team.ana, agent, clock).asked(prompt)


async def test_a_session_has_one_private_draft_and_none_without_work(database, team, start):
    session = await start()
    assert await session.rescued() is None
    await session.edits("a.py")
    first = await session.rescued()
    assert await session.rescued() is None
    await session.edits("b.py")
    second = await session.rescued("session_end")

    assert (second.code, second.state, second.source_agent) == (first.code, "draft", "claude-code")
    assert (second.goal, files(second)) == (GOAL, {"a.py", "b.py"})
    assert await live(team.adam) == set()


async def test_only_a_failed_stop_makes_a_draft(start):
    session = await start()
    await session.edits("a.py")
    assert (await session.report("stop")).drafts == []
    assert len((await session.report("stop", failed=True, text="Usage limit")).drafts) == 1


@pytest.mark.parametrize("knows_its_session", [True, False])
async def test_after_a_save_a_draft_adds_what_came_since_and_ends_with_it(team, start, knows_its_session):
    session = await start()
    await session.edits("before.py")
    await session.rescued()
    saved = await session.calls.create(goal="Retry webhooks", session_id=session.id if knows_its_session else None)
    assert await session.rescued() is None
    assert await live(team.ana) == {saved.code}

    await session.edits("after.py")
    draft = await session.rescued()
    assert (draft.goal, files(draft)) == ("Retry webhooks", {"after.py"})
    assert await live(team.ben) == {saved.code}

    await team.ana.using("codex").resume(draft)
    await team.ana.using("codex").complete(draft, result="Done")
    assert await live(team.ana) == set()


async def test_a_rescue_supersedes_what_is_held_and_its_holder_can_still_complete_it(database, team, start):
    saved = await team.ana.create(goal="Retry webhooks", constraints=["No new tables"])
    session = await start(prompt="continue")
    lease = (await session.calls.resume(saved)).lease
    await session.edits("a.py")
    draft = await session.rescued()
    assert (draft.supersedes_handoff_id, draft.constraints) == (saved.handoff_id, ["No new tables"])

    await session.edits("b.py")
    await session.calls.complete(saved, lease=lease, result="Done")
    await session.edits("tidy.py")
    assert await session.rescued("session_end") is None
    assert await live(team.ana) == set()

    await session.asked("Now translate the landing page")
    await session.edits("index.html")
    assert files(await session.rescued()) == {"index.html"}


async def test_a_batch_that_completes_a_handoff_ends_the_draft_that_adds_to_it(database, team, start):
    session = await start()
    saved = await session.calls.create(goal="Retry webhooks", session_id=session.id)
    await session.edits("after.py")
    draft = await session.rescued()
    assert await live(team.ana) == {saved.code, draft.code}

    lease = (await team.ben.resume(saved)).lease
    await team.ana.bulk_complete(items=[{"handoff_id": saved.handoff_id, "lease": lease}])
    assert await live(team.ana) == set()


async def test_a_save_supersedes_what_is_held_but_a_delegation_does_not(team, start):
    sent = await team.ben.create(goal=GOAL)
    session = await start()
    await session.calls.resume(sent)
    await session.edits("a.py")
    errand = await session.calls.create(goal="Translate the landing page", target_agent="gemini")
    assert errand.supersedes_handoff_id is None
    assert (await session.rescued()).goal == GOAL

    saved = await session.calls.create(goal="Finish the webhook retries", target_agent="codex")
    assert saved.supersedes_handoff_id == sent.handoff_id
    assert await live(team.ana) == {saved.code, errand.code}


async def test_work_that_another_sent_stays_in_their_sight_and_they_get_its_result(team, start):
    sent = await team.ben.create(goal=GOAL)
    session = await start()
    await session.calls.resume(sent)
    await session.edits("a.py")
    draft = await session.rescued()
    seen = await team.ben.get(sent)
    assert (seen.state, seen.version) == ("accepted", 1)

    await team.ana.using("codex").resume(draft)
    await team.ana.using("codex").complete(draft, result="Three retries")
    assert (await team.ben.get(sent)).result == "Three retries"


async def test_a_deleted_draft_does_not_come_back_from_the_same_observations(team, start):
    session = await start()
    await session.edits("a.py")
    await team.ana.delete(await session.rescued())
    assert await session.rescued("session_end") is None
    await session.edits("b.py")
    assert files(await session.rescued()) == {"b.py"}


async def test_a_correction_outlives_the_next_rescue(team, start):
    session = await start()
    await session.edits("a.py")
    await team.ana.update(await session.rescued(), goal="Retry, with jitter")
    await session.edits("b.py")
    draft = await session.rescued()
    assert (draft.goal, files(draft)) == ("Retry, with jitter", {"a.py", "b.py"})


@pytest.mark.parametrize("accepts", [True, False])
async def test_a_week_of_switching_agents_leaves_one_draft(team, start, clock, accepts):
    draft, sessions = None, []
    for day in range(7):
        sessions.append(session := await start(("claude-code", "codex")[day % 2], "continue" if day else GOAL))
        if draft and accepts:
            await session.calls.resume(draft)
        await session.edits("hook.py")
        await session.edits(f"day{day}.py")
        draft = await session.rescued()
        clock.advance(hours=20)
    for session in sessions:
        await session.rescued("session_end")
    assert await live(team.ana) == {draft.code}
    assert (draft.goal, len(files(draft))) == (GOAL, 8)


async def test_unrelated_sessions_keep_their_own_drafts(team, start):
    one, other = await start(), await start(prompt="Translate the landing page")
    await one.edits("hook.py")
    first = await one.rescued()
    await other.edits("index.html")
    second = await other.rescued()
    await other.calls.create(goal="Translate the page")
    assert await live(team.ana) & {first.code, second.code} == {first.code}


async def test_a_sessions_hooks_renew_its_lease(team, start, clock):
    session = await start()
    held = await session.calls.resume(await team.ben.create(goal=GOAL))
    for _ in range(3):
        clock.advance(minutes=90)
        await session.edits("a.py")
    assert (await team.ben.get(held)).state == "accepted"


async def test_the_next_session_rescues_a_killed_one_once(database, team, gateway, start):
    killed, this = await start(), await start("codex")
    await killed.edits("a.py")
    await this.edits("b.py")

    def look(batch):
        write = Write(batch, this.calls.caller, gateway.settings, gateway._store.key, None)
        seq = batch.last_seq
        made = drafts.rescue_idle_sessions(write, "shop", this.id, None)
        steps, _ = drafts.recent(write, "shop")
        return [row.claimed_agent for row in made], batch.last_seq > seq, steps[-1].paths

    assert await gateway._write(look) == (["claude-code"], True, ["b.py"])
    assert await gateway._write(look) == ([], False, ["b.py"])


async def test_a_draft_from_the_log_replaces_the_one_that_hooks_made(team, start):
    session = await start()
    await session.edits("a.py")
    await session.rescued()
    from_log = await team.ana.create(goal=GOAL, save_intent="auto", session_id=session.id, name="From the log")
    assert await live(team.ana) == {from_log.code}


async def test_a_task_planned_before_a_save_and_closed_after_it_is_not_pending(database, team, start):
    session = await start()
    await session.report("plan", plan=[{"key": "1", "text": "Add the retry loop", "status": "pending"}])
    await session.calls.create(goal="Retry webhooks", next_steps=["Add the retry loop"], session_id=session.id)
    await session.edits("a.py")
    await session.report("plan", plan=[{"key": "1", "status": "completed"}])
    assert "Add the retry loop" not in (await session.rescued()).next_steps


async def test_a_draft_after_a_save_says_that_its_investigation_ended(start):
    session = await start()
    await session.calls.create(goal="Retry webhooks", session_id=session.id)
    await session.asked("Why does the queue stall at midnight?")
    await session.report("tool", tool="Read", paths=["queue.py"])
    assert "queue stall" in (await session.rescued()).next_steps[0]
    await session.report("stop")
    assert (await session.rescued("session_end")).next_steps == []


async def test_of_a_session_with_very_much_text_only_both_ends_are_read(start):
    session = await start(prompt="Never touch billing.")
    steps = [session.step("edit", paths=[f"{n}.py"], text="x" * 8000, command="x" * 8000) for n in range(150)]
    await session.calls.observation_add(observations=steps)
    draft = await session.rescued()
    assert draft.constraints == ["Never touch billing."]
    assert [f"{n}.py" in files(draft) for n in (0, 40, 149)] == [True, False, True]
