"""`tasks: caller`. tests/across_doors/test_policy_matrix.py tries every operation on such a task."""

import pytest

from handoff import errors
from tests.gateway.governance.conftest import refused
from tests.gateway.sessions.observed import Observed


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
    assert await refused(team.ana.update(sent, target_agent="open")) == "tasks"
    await bot.resume(sent)
    assert await refused(bot.create(goal="Ask", target_agent="open", supersedes_handoff_id=sent.code)) == "tasks"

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
    with pytest.raises(errors.Conflict, match="Keep `workers`"):
        await team.adam.agent_add(name="bot", workers=["*"])
    await bot.fail(sent)
    await team.ana.retry(sent)
    assert await team.ben.finds() == ["Open"]


async def test_the_handoffs_that_led_to_it_do_not_show_how_it_goes_on(team, bot, sent):
    first = await team.ana.create(goal="Open")
    await team.ben.resume(first)
    await team.ben.create(goal="Secret", target_agent="bot", supersedes_handoff_id=first.code)
    assert (await team.cy.finds(), (await team.ana.get(first)).latest.goal) == ([], "Secret")


async def test_it_is_not_given_to_a_person_who_could_not_read_it(team, bot, sent):
    await bot.resume(sent)
    assert await refused(bot.create(goal="Over to Ben", assignee="ben", supersedes_handoff_id=sent.code)) == "tasks"


async def test_a_draft_that_is_rescued_from_it_is_private_too(team, clock):
    await team.adam.agent_add(name="codex", workers=["cy"], tasks="caller")
    sent, session = await team.ana.create(goal="My salary", target_agent="codex"), Observed(team.cy, "codex", clock)
    await session.asked("Continue")
    await session.calls.resume(sent, session_id=session.id)
    await session.edits("pay.py")
    draft = await session.rescued()
    assert (await session.calls.approve(draft)).goal == "My salary"
    assert await team.ben.finds() == []
