from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base import errors
from tests.gateway.sessions.observed import Observed
from tests.gateway.team import Team


async def test_a_batch_is_stored_once_with_one_event_and_pages_newest_first(database, team, clock):
    session = Observed(team.ana, "codex", clock)
    steps = [session.step("prompt", text=f"step {number}") for number in range(5)]
    assert (await team.ana.observation_add(observations=steps + steps[:1])).added == 5
    assert (await team.ana.observation_add(observations=steps)).added == 0

    first = await team.ana.observation_list(limit=3)
    rest = await team.ana.observation_list(cursor=first.next_cursor)
    assert [step.text[-1] for step in first.items + rest.items] == list("43210")
    assert [event.action for event in (await team.adam.audit(project_id="shop")).items].count("observation_add") == 1


async def test_only_their_author_reads_erases_or_cites_them(team, clock):
    step = Observed(team.ana, "codex", clock).step("prompt", text="Quietly")
    await team.ana.observation_add(observations=[step])
    for other in (team.ben, team.adam, team.owner):
        assert (await other.observation_list(session_id=step["session_id"])).items == []
        assert (await other.observation_remove(all=True)).removed == 0
        with pytest.raises(errors.NotFound):
            await other.create(goal="Peek", citations=[{"kind": "observation", "ref": step["observation_id"]}])
    with pytest.raises(errors.InvalidInput):
        await team.ana.observation_remove()
    assert (await team.ana.observation_remove(observation_id=step["observation_id"])).removed == 1


async def test_expiry_frees_the_quota_and_leaves_the_draft_to_its_author(database, team, clock, sql):
    session = await Observed(team.ana, "codex", clock).asked()
    await session.edits("hook.py")
    draft = await session.rescued()
    await team.ana.keep(draft)
    clock.advance(days=8)

    assert (await team.ana.observation_list()).items == []
    assert sql("SELECT count(*) FROM observed_sessions") == [(0,)]
    assert sql("SELECT sum(stored_bytes) FROM usage") == sql("SELECT sum(octet_length(packet)) FROM versions")
    assert (await team.ana.get(draft)).citations == draft.citations != []
    await team.ana.update(draft, summary="Half done")
    await team.ana.approve(draft)
    assert (await team.ben.get(draft)).citations == []
    with pytest.raises(errors.HandoffError):
        await team.ben.get(draft, version=1)


@pytest.mark.parametrize("accepted", [False, True])
async def test_the_assistants_words_need_the_gateways_consent(settings, clock, accepted):
    async with Gateway(replace(settings, accept_assistant_text=accepted), clock) as gateway:
        ana = await Team(gateway).join("ana")
        await Observed(ana, "codex", clock).report("assistant", text="I think so")
        assert len((await ana.observation_list()).items) == accepted


async def test_a_full_project_takes_no_more_until_some_are_erased(settings, clock):
    async with Gateway(replace(settings, max_project_bytes=1000), clock) as gateway:
        session = Observed(await Team(gateway).join("ana"), "codex", clock)
        await session.asked("word " * 120)
        with pytest.raises(errors.TooLarge):
            await session.asked("word " * 120)
        await session.calls.observation_remove(all=True)
        await session.asked("word " * 120)


async def test_every_status_of_a_plan_arrives_as_it_was_sent(team, clock):
    statuses = ["pending", "in_progress", "completed", "dropped"]
    await Observed(team.ana, "codex", clock).report("plan", plan=[{"text": each, "status": each} for each in statuses])
    [stored] = (await team.ana.observation_list()).items
    assert [item.status for item in stored.plan] == statuses
