"""A person with only chat clients saves a plan by name again and again, and comes back after it has expired."""

import json
import re

import pytest

from handoff.gateway.base.errors import IllegalTransition, NothingToResume

PLAN = "Q3 launch plan"


def call_in(refusal):
    return json.loads(re.search(r"\{.*\}", str(refusal.value))[0])


async def test_the_name_finds_the_newest_plan_and_expiry_loses_nothing(team, clock):
    clients = [team.ana.using("chatgpt"), team.ana.using("claude")]
    await clients[0].create(name=PLAN, summary="Revision 0", constraints="Spend at most 5,000")
    for day in range(1, 7):
        clock.advance(days=1)
        client = clients[day % 2]
        assert f"Revision {day - 1}" in (await client.resume(PLAN.lower())).brief
        saved = await client.create(name=PLAN, summary=f"Revision {day}")
        assert [each.code for each in (await client.list(state=["open", "accepted"])).items] == [saved.code]

    clock.advance(days=8)
    assert (await client.search(query="launch plan")).items[0].code == saved.code
    assert "## Outcome\n> Expired.\n" in (await client.peek(PLAN)).brief
    with pytest.raises(NothingToResume, match="Revision 6") as unnamed:
        await client.resume()
    with pytest.raises(IllegalTransition, match="expired") as named:
        await client.resume(PLAN)
    assert call_in(unnamed) == call_in(named) == {"handoff_id": saved.code, "action": "retry"}

    await client.retry(saved.code)
    brief = (await client.resume(PLAN)).brief
    assert "Revision 6" in brief
    assert "Spend at most 5,000" in brief
    await client.complete(PLAN, result="Launched")
    with pytest.raises(NothingToResume) as nothing:
        await client.resume()
    assert saved.code not in str(nothing.value)


async def test_one_who_only_reads_it_each_day_is_warned_before_it_fails(team, clock):
    client, warned = team.ana.using("chatgpt"), []
    await client.create(name=PLAN, summary="Revision 0")
    for _ in range(5):
        clock.advance(days=1)
        warned.append("once more ends it" in " ".join((await client.resume(PLAN)).notices))
    assert warned == [False, False, False, False, True]

    await client.create(name=PLAN, summary="Revision 1")
    clock.advance(days=1)
    assert not (await client.resume(PLAN)).notices


async def test_a_plan_that_is_only_ever_read_can_always_be_resumed_by_its_name(team, clock):
    client = team.ana.using("chatgpt")
    first = await client.create(name=PLAN, summary="Revision 0", constraints="Spend at most 5,000")
    await client.keep(first)
    for _ in range(12):
        clock.advance(days=1)
        assert "Spend at most 5,000" in (await client.resume(PLAN)).brief

    clock.advance(days=30)
    assert [each.name for each in (await client.list(state="live")).items] == [PLAN]
    with pytest.raises(IllegalTransition, match="failed"):
        await client.resume(first.code)


@pytest.mark.parametrize("ending", ["cancel", "delete"])
async def test_a_plan_whose_copy_was_ended_on_purpose_stays_ended(team, clock, ending):
    client = team.ana.using("chatgpt")
    first = await client.create(name=PLAN, summary="Revision 0")
    for _ in range(5):
        await client.resume(PLAN)
        clock.advance(days=1)
    await getattr(client, ending)(await client.retry(first, name="another"))

    with pytest.raises(IllegalTransition, match="failed"):
        await client.resume(PLAN)
