import re
from dataclasses import replace

import pytest

from handoff.gateway.base.errors import InvalidInput, NotFound


async def pass_on(member, handoff, goal, **fields):
    return await member.create(goal=goal, supersedes_handoff_id=handoff.handoff_id, **fields)


def shape(trace):
    return [(node.parent, node.relation, node.handoff and node.handoff.goal) for node in trace.nodes]


async def test_a_trace_shows_who_held_the_work_and_for_how_long(database, team, clock):
    over_a2a = type(team.ana)(team.gateway, replace(team.ana.caller, door="a2a")).using("planner")
    first = await over_a2a.create(goal="Plan", message={"message_id": 'm "1" é', "parts": ["Go"]})
    clock.advance(minutes=10)
    held = await team.ben.using("coder").resume(first)
    clock.advance(minutes=30)
    second = await pass_on(team.ben.using("coder"), first, "Build", lease=held.lease)
    await team.ben.cancel(second)
    await team.cy.retry(second, goal="Build again")

    trace = await team.rita.trace(second, format="text")

    assert shape(trace) == [(None, None, "Plan"), (0, "supersedes", "Build"), (1, "retries", "Build again")]
    plan, build, again = (node.handoff for node in trace.nodes)
    assert [(each.state, round(each.seconds / 60), str(each.holder), each.ended_by) for each in plan.periods] == [
        ("open", 10, "None", "resume"),
        ("accepted", 30, "coder for ben", "supersede"),
    ]
    assert (plan.a2a_task_id, build.a2a_task_id, again.a2a_task_id) == (first.handoff_id, first.handoff_id, None)
    assert (plan.message_ids, plan.cut, trace.cut, again.periods[0].ended_at) == (['m "1" é'], False, False, None)
    for words in ("from planner for ana over a2a", "held by coder for ben over http: 30m", f"└─ retry o {again.code}"):
        assert words in trace.drawing
    with pytest.raises(NotFound):
        await team.olga.trace(first)


async def test_what_the_caller_cannot_read_is_one_gap_and_a_private_retry_is_nothing(team):
    first = await team.ana.create(goal="First")
    hidden = await pass_on(team.ana, first, "Secret", visibility="private")
    more = await pass_on(team.ana, hidden, "Secret too")
    last = await pass_on(team.ana, more, "Last", visibility="project")
    await team.ana.cancel(last)
    await team.cy.retry(last, visibility="private")

    trace = await team.ben.trace(first, format="text")

    assert shape(trace) == [(None, None, "First"), (0, "supersedes", None), (1, "supersedes", "Last")]
    assert not re.search(f"Secret|{hidden.handoff_id}|{more.code}", trace.model_dump_json())


async def test_users_text_stays_text_in_drawings(team):
    made = await team.ana.create(goal='Fix "x"]\nclick n0 <b>`y`</b> %% \x1b[2J 東京')
    _, node = (await team.ana.trace(made, format="mermaid")).drawing.splitlines()
    assert re.fullmatch(r'  n0\["[^"<>`%\[\]\x1b]*東京[^"<>]*"\]', node.replace("<br>", " "))
    assert not re.search("\x1b|\nclick", (await team.ana.trace(made, format="text")).drawing)


async def test_a_chain_of_a_thousand_is_cut_around_the_one_asked_about(team):
    chain = [await team.ana.create(goal="0")]
    for number in range(1, 1000):
        chain.append(await pass_on(team.ana, chain[-1], str(number)))

    trace = await team.ben.trace(chain[500], format="text")

    assert [node.handoff.goal for node in trace.nodes] == [str(number) for number in range(450, 550)]
    assert trace.cut
    assert "was cut" in trace.notices[0]
    assert trace.drawing.endswith("(cut: the lineage goes on)")


async def test_a_supersession_cycle_is_refused(team):
    first = await team.ana.create(goal="First")
    second = await pass_on(team.ana, first, "Second")
    for handoff in (first, second):
        with pytest.raises(InvalidInput, match="cycle"):
            await team.ana.update(handoff, supersedes_handoff_id=second.code)
    assert (await team.ana.update(second, supersedes_handoff_id=first.handoff_id, summary="Echoed")).version == 2


async def test_other_systems_ids_find_a_handoff_until_it_is_deleted(database, team, sql):
    first = await team.ana.create(goal="First", message={"message_id": "msg-17", "parts": ["Go"]})
    await team.ben.using("zebra").resume(first)
    await team.ben.using("zebra").release(first)
    await pass_on(team.ana, first, "Second")
    await team.ana.create(goal="Unrelated")
    trace_id = "4bf92f3577b34da6a3ce929d0e0e4736"
    sql(f"UPDATE events SET trace_id = '{trace_id}' WHERE action = 'release'")
    expected = {
        ("message_id", "msg-17"): ["First"],
        ("held_by", "zebra"): ["First"],
        ("trace_id", f"00-{trace_id.upper()}-00f067aa0ba902b7-01"): ["First"],
        ("task_id", first.handoff_id): ["First", "Second"],
    }
    for (name, value), goals in expected.items():
        assert sorted(await team.rita.finds(**{name: value})) == (await team.rita.finds(value))[: len(goals)] == goals
        assert await team.olga.finds(**{name: value}) == await team.olga.finds(value) == []
        assert await team.rita.finds(**{name: "no such id"}) == []
    assert (await team.rita.trace("msg-17")).handoff_id == first.handoff_id

    await team.ana.delete(first)
    assert sql("SELECT * FROM outside_ids") == []
