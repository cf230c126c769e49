"""`tasks: caller`. tests/across_doors/test_policy_matrix.py tries every operation on such a task."""

import pytest

from handoff import errors
from tests.gateway.governance.conftest import refused


@pytest.fixture
async def sent(team, bot):
    await team.adam.agent_add(name="bot", tasks="caller")
    return await team.ana.create(goal="My salary", target_agent="bot", constraints=["Tell nobody"])


async def test_only_the_sender_the_agent_and_admins_read_it(database, team, bot, sent):
    admin_without_the_scope = await team.join("adam", scopes=["handoff:read"])
    for member in (team.ana, bot, team.adam):
        assert await member.finds("salary") == ["My salary"]
    for member in (team.ben, team.ben.using("bot"), team.rita, admin_without_the_scope):
        assert await member.finds("salary") == await member.finds() == []
    assert [(await member.agent_get(name="bot")).handoffs.open for member in (team.ana, team.ben)] == [1, 0]


async def test_it_stays_hidden_wherever_the_work_goes(database, team, bot, sent):
    other = await team.join("others", agent="other")
    await team.adam.agent_add(name="other", workers=["others"], tasks="caller")
    await bot.resume(sent)
    assert await refused(bot.create(goal="Ask", target_agent="open", supersedes_handoff_id=sent.code)) == "tasks"
    assert await refused(team.ana.update(sent, target_agent="open")) == "tasks"

    saved = await bot.create(goal="Half of the salary", supersedes_handoff_id=sent.code)
    await bot.create(goal="The rest", target_agent="other", supersedes_handoff_id=saved.code)
    claimed = await other.claim()
    assert "Tell nobody" in claimed.brief
    await other.complete(claimed.handoff, result="A lot")
    assert (await team.ana.get(sent)).result == "A lot"

    await team.ana.retry(sent)
    await team.ana.create(goal="About that", citations=[{"kind": "handoff", "ref": sent.code}])
    assert await team.ben.finds() == []


async def test_work_that_is_given_to_it_later_is_hidden_from_then_on(team, sent):
    shared = await team.ana.create(goal="Shared")
    await team.ana.update(shared, target_agent="bot")
    with pytest.raises(errors.NotFound):
        await team.ben.get(shared)
    assert "hide" in await team.ana.trail(shared)


async def test_what_was_hidden_stays_so_when_the_rule_goes(team, bot, sent):
    await team.adam.agent_add(name="bot", tasks="project")
    await team.ana.create(goal="Open", target_agent="bot")
    assert await team.ben.finds() == ["Open"]
    assert (await bot.claim()).handoff.code == sent.code
