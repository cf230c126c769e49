import pytest

from handoff import errors


async def test_cancel_takes_the_callers_own_matches_and_a_dry_run_takes_none(team):
    own = [await team.ana.create(goal="Job", target_agent="bot") for _ in range(3)]
    await team.ana.create(goal="For another agent", target_agent="other")
    bens = await team.ben.create(goal="Ben's", target_agent="bot")

    planned = await team.ana.bulk_cancel(target_agent="bot", dry_run=True)
    assert [item.code for item in planned.items] == [each.code for each in own]
    assert len(await team.ana.finds(state="open")) == 5

    first = await team.ana.bulk_cancel(target_agent="bot", reason="Wrong input", limit=2)
    rest = await team.ana.bulk_cancel(target_agent="bot", reason="Wrong input", cursor=first.next_cursor)
    assert ([each.code for each in first.skipped], len(first.items), len(rest.items)) == ([bens.code], 1, 2)
    assert await team.ana.finds(state="open") == ["Ben's", "For another agent"]
    assert (await team.ana.get(own[0])).reason == "Wrong input"


async def test_retry_copies_what_failed_and_only_once(team):
    for end in ("fail", "complete"):
        sent = await team.ana.create(goal=f"Will {end}", target_agent="bot")
        await team.ben.using("bot").claim()
        await getattr(team.ben.using("bot"), end)(sent)

    (copy,) = (await team.ana.bulk_retry(target_agent="bot")).items
    assert (copy.goal, copy.state) == ("Will fail", "open")
    again = await team.ana.bulk_retry(target_agent="bot")
    assert (again.items, [each.reason for each in again.skipped]) == ([], [f"It was retried as {copy.code}."])


@pytest.mark.parametrize("filters", [{}, {"project_id": "shop"}, {"target_agent": " "}, {"state": "superseded"}])
async def test_a_filter_that_is_empty_or_cannot_apply_is_refused(team, filters):
    for operation in (team.ana.bulk_cancel, team.ana.bulk_retry):
        with pytest.raises(errors.InvalidInput):
            await operation(**filters)
