import pytest

from handoff.gateway.base.errors import IllegalTransition, InvalidInput, StaleVersion


async def recalled(member, query, **when):
    return [item.content for item in (await member.memory_recall(query=query, **when)).items]


async def test_new_words_leave_the_old_answerable_by_known_at(team, clock, database):
    old = await team.ana.memory_remember(content="The deploy window is Monday", tags=["ops"], importance=0.9)
    clock.advance(days=2)
    new = await team.ben.memory_update(memory_id=old.memory_id, content="The deploy window is Friday")

    assert (new.supersedes_memory_id, new.tags, new.importance, new.outcome) == (old.memory_id, ["ops"], 0.9, "saved")
    assert await recalled(team.cy, "deploy") == ["The deploy window is Friday"]
    assert await recalled(team.cy, "deploy", known_at="1d") == ["The deploy window is Monday"]
    with pytest.raises(IllegalTransition, match=new.memory_id):
        await team.ana.memory_update(memory_id=old.memory_id, importance=0)


async def test_a_private_record_stays_private_when_it_is_reworded(team):
    old = await team.ana.memory_remember(content="Mine is old", scope="tool", scope_id="tar", visibility="private")
    new = await team.ana.memory_update(memory_id=old.memory_id, content="mine is OLD")
    assert (new.content, new.scope_id, new.project_id) == ("mine is OLD", "tar", None)


async def test_other_changes_keep_the_id_and_are_each_audited(team):
    about = {"memory_id": (await team.ana.memory_remember(content="Tabs are banned")).memory_id}
    await team.ana.memory_update(**about, tags=["lint"], version=1)
    with pytest.raises(StaleVersion):
        await team.ben.memory_update(**about, tags=[], version=1)
    with pytest.raises(InvalidInput, match="something to change"):
        await team.ben.memory_update(**about)
    await team.ben.memory_update(**about, status="archived")
    assert await recalled(team.ana, "tabs") == []
    await team.cy.memory_remember(content="Tabs are banned")
    assert await recalled(team.ana, "tabs") == ["Tabs are banned"]

    events = [each for each in (await team.adam.audit(project_id="shop")).items if "memory_version" in each.detail]
    assert [(each.subject, each.action) for each in events] == [
        ("ana", "memory_remember"),
        ("ana", "memory_update"),
        ("ben", "memory_update"),
        ("cy", "memory_restore"),
        ("cy", "memory_merge"),
    ]
    assert "Tabs" not in repr(events)


async def test_a_record_expires_by_the_clock_and_can_be_extended(team, clock, database):
    saved = await team.ana.memory_remember(content="A code freeze is on", valid_until="2d")
    clock.advance(days=3)

    seen = await team.ben.memory_get(memory_id=saved.memory_id)
    assert (seen.status, seen.retired_at) == ("expired", saved.valid_until)
    extended = await team.ben.memory_update(memory_id=saved.memory_id, clear=["valid_until"])
    assert (extended.status, extended.valid_until, extended.retired_at) == ("active", None, None)


async def test_a_key_given_later_can_reveal_a_conflict(team):
    await team.ana.memory_remember(content="Use 5433", key="db.port")
    other = await team.ana.memory_remember(content="Connect on 6000")
    assert (await team.ana.memory_update(memory_id=other.memory_id, key="db.port")).outcome == "conflict"
