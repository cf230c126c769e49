import pytest

from handoff.gateway.base.errors import InvalidInput, NotFound


def said(diff):
    return [(each.field, each.change, each.item) for each in diff.changes]


async def test_versions_differ_by_field_and_item(team):
    made = await team.ana.create(goal="Ship", next_steps=["a", "b", "c"], decisions=[{"text": "Use Redis"}])
    await team.ana.update(
        made, summary="Half", next_steps=["c", "b", "d"], decisions=[{"text": "Use Redis", "rationale": "It is there"}]
    )
    assert said(await team.rita.diff(made)) == [
        ("summary", "added", None),
        ("next_steps", "removed", "a"),
        ("next_steps", "added", "d"),
        ("next_steps", "reordered", None),
        ("decisions", "changed", "Use Redis"),
    ]
    with pytest.raises(InvalidInput, match=r"from_version: .* versions 1 to 2"):
        await team.rita.diff(made, from_version=3)


async def test_a_first_version_is_compared_with_its_forerunner_if_that_may_be_read(team):
    first = await team.ana.create(goal="Plan", visibility="private")
    second = await team.ana.create(goal="Build", supersedes_handoff_id=first.code, visibility="project")
    goal = (await team.ana.diff(second)).changes[0]
    assert (goal.field, goal.before, goal.after) == ("goal", "Plan", "Build")
    with pytest.raises(InvalidInput, match="nothing that you can read"):
        await team.ben.diff(second)
    with pytest.raises(NotFound):
        await team.ben.diff(second, against=first.code)


async def test_a_rule_that_is_inherited_is_not_removed_and_one_that_is_retracted_is(team):
    first = await team.ana.create(goal="Ship", constraints=["Keep the API", "No Fridays"])
    await team.ben.resume(first)
    second = await team.ben.create(goal="Ship", supersedes_handoff_id=first.code, retracts=["No Fridays"])
    diff = await team.cy.diff(second)
    assert said(diff) == [("constraints", "removed", "No Fridays"), ("retracts", "added", "No Fridays")]
    assert [item.text for item in diff.inherited["constraints"]] == ["Keep the API"]
