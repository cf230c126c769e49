import asyncio
from dataclasses import replace

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.memory.reflect import CONSOLIDATION
from tests.gateway.sessions.observed import Observed

SAID = "Don't commit yet. Always use pnpm in this repo. The webhook lives in the billing service."
INFERRED = {"statements": [{"passage": 2, "content": "The webhook lives in billing", "type": "fact"}]}


@pytest.fixture
def settings(settings):
    return replace(settings, consolidate=True)


async def pending(member):
    return {item.content for item in (await member.memory_list(status=["pending"])).items}


async def quiet_session(team, clock):
    session = await Observed(team.ana, "codex", clock).asked(SAID)
    clock.advance(minutes=3)
    return session


async def test_it_is_opt_in_and_waits_for_a_session_to_go_quiet(team, gateway, settings, clock):
    await Observed(team.ana, "codex", clock).asked(SAID)
    await CONSOLIDATION.run(gateway)
    clock.advance(minutes=3)
    async with Gateway(replace(settings, consolidate=False), clock) as unwilling:
        await CONSOLIDATION.run(unwilling)
    assert await pending(team.ana) == set()

    await CONSOLIDATION.run(gateway)
    (item,) = (await team.ana.memory_list(status=["pending"])).items
    assert (item.content, item.source, item.author.agent) == ("Always use pnpm in this repo.", "capture", "codex")
    assert await pending(team.adam) == set()

    await team.ana.memory_forget(memory_id=item.memory_id)
    await quiet_session(team, clock)
    await CONSOLIDATION.run(gateway)
    assert await pending(team.ana) == set()


async def test_a_newer_job_on_another_replica_supersedes_the_older(
    database, team, gateway, settings, clock, chat, use_model
):
    use_model()
    chat.will(INFERRED)
    chat.may_answer.clear()
    session = await quiet_session(team, clock)
    older = asyncio.create_task(CONSOLIDATION.run(gateway))
    assert await asyncio.to_thread(chat.asked.wait, 30)
    async with Gateway(settings, clock) as replica:
        await CONSOLIDATION.run(replica)
        assert await pending(team.ana) == set()  # The job is taken.
        await session.asked("From now on squash your commits.")
        clock.advance(minutes=3)
        await CONSOLIDATION.run(replica)
    chat.may_answer.set()
    await older
    assert await pending(team.ana) == {"Always use pnpm in this repo.", "From now on squash your commits."}


async def test_a_job_whose_model_failed_keeps_what_the_rules_found_and_runs_again(
    team, gateway, clock, chat, use_model
):
    use_model()
    chat.will(503, INFERRED)
    await quiet_session(team, clock)
    await CONSOLIDATION.run(gateway)
    assert await pending(team.ana) == {"Always use pnpm in this repo."}
    for _ in range(2):
        clock.advance(minutes=15)
        await CONSOLIDATION.run(gateway)
    assert await pending(team.ana) == {"Always use pnpm in this repo.", "The webhook lives in billing"}
    assert len(chat.requests) == 2


async def test_what_is_erased_while_the_model_thinks_is_not_proposed(team, gateway, clock, chat, use_model):
    use_model()
    chat.will(INFERRED)
    chat.may_answer.clear()
    await quiet_session(team, clock)
    job = asyncio.create_task(CONSOLIDATION.run(gateway))
    assert await asyncio.to_thread(chat.asked.wait, 30)
    await team.ana.observation_remove(all=True)
    chat.may_answer.set()
    await job
    assert await pending(team.ana) == set()
