import asyncio
from dataclasses import replace

import pytest

from handoff import errors
from handoff.gateway.app import Gateway
from tests.gateway.governance.conftest import refused
from tests.gateway.sessions.observed import Observed
from tests.gateway.team import Member, Team


async def held(team, **packet):
    """Ana's work, which Ben holds."""
    work = await team.ana.create(**{"goal": "Audit the shop"} | packet)
    await team.ben.resume(work, force=True)
    return work


def part_of(member, work, goal="Count the till", **more):
    return member.create(goal=goal, parent_handoff_id=work.code, **more)


async def finish(member, part, result):
    await member.resume(part, force=True)
    await member.complete(part, result=result)


async def test_parts_inherit_and_leave_their_parent_as_it_is(database, team):
    first = await held(team, constraints=["Touch no cash"], expires_at="2h", priority=3, name="audit")
    work = await team.ben.create(goal="Go on", constraints=["Be quiet"], supersedes_handoff_id=first.code)
    await team.ben.resume(work)
    part = await part_of(team.ben, work, constraints=["Use pencil", "be quiet"], expires_at="9h", name="audit")
    sooner = await part_of(team.ben, work, expires_at="1h", priority=0)

    whole = await team.cy.get(part)
    assert whole.constraints == ["Touch no cash", "be quiet", "Use pencil"]
    assert (whole.parent_handoff_id, whole.priority, whole.expires_at) == (work.handoff_id, 3, first.expires_at)
    assert (sooner.priority, sooner.expires_at < first.expires_at) == (None, True)
    parent = await team.ana.get(first)
    assert (parent.latest.state, [each.code for each in parent.parts]) == ("accepted", [part.code, sooner.code])


async def test_the_next_holder_is_briefed_on_each_part_and_takes_charge_of_it(database, team, clock):
    work = await held(team)
    parts = [
        await part_of(team.ben, work, f"Count till {n} " + "with care " * 30, idempotency_key=str(n)) for n in range(20)
    ]
    for number, part in enumerate(parts[:18]):
        await finish(team.cy, part, f"Total {number}7. " + "And so on. " * 400)
    await team.cy.resume(parts[18]), await team.cy.ask(parts[18], text="Coins too?")
    clock.advance(days=2)

    brief = (await team.adam.using("auditor").resume(work)).brief
    assert "18 completed, 1 waiting, 1 open" in brief and "Coins too?" in brief
    assert [n for n in range(18) if not (parts[n].code in brief and f"Total {n}7." in brief)] == []
    await team.adam.using("auditor").release(work)

    dee = await team.join("dee")
    await dee.resume(work)
    again = await part_of(dee, work, "Count till 19 " + "with care " * 30, idempotency_key="19")
    assert again.code == parts[19].code
    with pytest.raises(errors.KeyReused):
        await part_of(dee, work, "Something else", idempotency_key="19")
    assert ((await dee.answer(parts[18], text="Yes")).state, (await dee.cancel(parts[19])).state) == (
        "accepted",
        "cancelled",
    )


async def test_gather_waits_for_all_or_any_and_stops_at_a_question(database, team):
    work = await held(team)
    one, two, three = [await part_of(team.ben, work, goal) for goal in "abc"]
    every = asyncio.create_task(team.ben.gather(work, wait=60))
    some = asyncio.create_task(team.ben.gather(work, wait=60, until="any", parts=[three.code, two.handoff_id]))
    await finish(team.cy, one, {"sum": 1})
    assert not (await team.ben.gather(work)).done
    await team.cy.resume(two)
    passed_on = await team.cy.create(goal="b, part two", supersedes_handoff_id=two.code)
    await team.cy.resume(passed_on), await team.cy.fail(passed_on, text="Locked")
    assert [(each.code, each.state, each.reason) for each in (await some).items] == [
        (three.code, "open", None),
        (two.code, "failed", "Locked"),
    ]

    await team.cy.resume(three), await team.cy.ask(three, text="Which?")
    assert [each.question for each in (await every).items] == [None, None, "Which?"]
    await team.ben.answer(three, text="That"), await team.cy.ask(three, message={"parts": [{"data": ["a"]}]})
    assert (await team.ben.gather(work)).items[-1].question == '["a"]'
    await team.ben.answer(three, text="That"), await team.cy.complete(three, result="3")
    await finish(team.cy, await team.ben.retry(two), "2")
    gathered = await team.ben.gather(work, wait=60, parts=[one.code, two.code, three.code])
    assert (gathered.done, [each.result for each in gathered.items]) == (True, [{"sum": 1}, "2", "3"])
    with pytest.raises(errors.NotFound, match=r"parts\[0\]"):
        await team.ben.gather(work, parts=[work.code])


async def test_cancelling_the_parent_cancels_the_tree(database, team):
    work = await held(team)
    done, taken, queued = [await part_of(team.ben, work, goal) for goal in "abc"]
    await finish(team.cy, done, "Kept")
    await team.cy.resume(taken)
    below = await part_of(team.cy, taken)
    await team.ben.create(goal="Passed on", supersedes_handoff_id=work.code)
    await team.ana.cancel(work)
    assert [(await team.ana.get(each)).state for each in (done, taken, queued, below)] == [
        "completed",
        *["cancelled"] * 3,
    ]
    assert "a part of was cancelled" in (await team.cy.get(below)).reason
    drawn = (await team.ana.trace(below, format="text")).drawing
    assert [line.split(" o ")[0].split(" @ ")[0] for line in drawn.splitlines() if "─ part" in line] == [
        "├─ part",
        "├─ part",
        "│       └─ part",
        "├─ part",
    ]


async def test_what_is_no_parent_of_the_callers_is_refused_with_nothing_made(team):
    work, unheld = await held(team), await team.ana.create(goal="Nobody's")
    part = await part_of(team.ben, work)
    await team.ben.resume(part)
    before = len((await team.ana.list()).items)
    for member, parent in [
        (team.cy, work),
        (team.ana, work),
        (team.adam, work),
        (team.ben.using("other"), work),
        (team.ana, unheld),
    ]:
        with pytest.raises(errors.Forbidden, match=f"only the holder of {parent.code}"):
            await part_of(member, parent)
    for parent in (work, part):
        with pytest.raises(errors.InvalidInput, match="cycle"):
            await part_of(team.ben, parent, supersedes_handoff_id=work.code)
    assert len((await team.ana.list()).items) == before


@pytest.mark.parametrize("limit", ["max_tree_depth", "max_tree_width", "max_tree_size"])
async def test_a_tree_is_bounded(settings, limit):
    async with Gateway(replace(settings, **{limit: 2})) as gateway:
        team = await Team(gateway).gather()
        work = await held(team)
        for _ in range(2):
            part = await part_of(team.ben, work)
            if limit != "max_tree_width":
                work = await team.ben.resume(part)
        with pytest.raises(errors.TooLarge, match=limit):
            await part_of(team.ben, work)
        assert len((await team.ana.list()).items) == 3


async def test_a_program_with_its_own_use_for_the_two_names_keeps_them(team):
    theirs = await team.olga.create(goal="Elsewhere")
    for given in ({"priority": "high", "parent_handoff_id": theirs.code}, {"priority": True, "parent_handoff_id": 7}):
        made = await team.ana.create(goal="Go", **given)
        assert ((await team.ana.get(made)).extra, made.priority, made.parent_handoff_id) == (given, None, None)
        assert "extra" in str(made.notices)
    await team.ana.update(made, priority=5, parts=["a"])
    assert (await team.ana.get(made)).extra == {"priority": 5, "parent_handoff_id": 7, "parts": ["a"]}


async def test_a_part_obeys_policy_and_is_as_private_as_its_parent(database, team):
    await team.adam.agent_add(name="lead", workers=["ben", "dee"], tasks="caller")
    await team.adam.agent_add(name="counter", workers=["cy"])
    await team.adam.agent_add(name="banker", callers=["ana"])
    work, dee = await held(team, target_agent="lead"), await team.join("dee")
    assert await refused(part_of(team.ben, work, target_agent="banker")) == "callers"
    assert await refused(part_of(team.ben, work, target_agent="anyone")) == "tasks"
    part = await part_of(team.ben, work, target_agent="counter")
    assert (await team.cy.using("counter").claim()).handoff.code == part.code
    assert [len(await member.finds()) for member in (team.rita, team.cy, team.ana, dee)] == [0, 1, 2, 2]

    own = await team.ana.create(goal="Diary", visibility="private")
    await team.ana.resume(own)
    assert (await team.ana.get(await part_of(team.ana, own))).visibility == "private"


async def test_the_next_holder_reads_a_part_that_is_hidden_from_the_project(team):
    await team.adam.agent_add(name="counter", workers=["cy"], tasks="caller")
    work, dee = await held(team), await team.join("dee")
    part = await part_of(team.ben, work, target_agent="counter")
    assert (await dee.get(work)).parts is (await team.ana.get(work)).parts is None
    assert part.code in (await dee.resume(work, force=True)).brief


async def test_priority_goes_first_but_starves_nothing(database, team, clock):
    await team.ana.create(goal="old", target_agent="bot")
    clock.advance(minutes=25)
    for goal, priority in [("low", -1), ("plain", None), ("high", 2), ("urgent", 10**9), ("also high", 2)]:
        await team.ana.create(goal=goal, target_agent="bot", priority=priority)
    claimed = [each.handoff for each in (await team.ben.using("bot").bulk_claim()).items]
    assert [each.goal for each in claimed] == ["urgent", "old", "high", "also high", "plain", "low"]
    assert claimed[0].priority == 100


async def test_only_a_project_admin_gives_a_remote_agent_a_token_for_parts(team):
    await team.adam.agent_add(name="far", card_url="https://far.test")
    with pytest.raises(errors.Forbidden):
        await (await team.join("ana", scopes=["admin", "handoff:write"])).token_create(parts_for="far")
    made = await team.adam.token_create(parts_for="far")
    far = Member(team.gateway, await team.gateway.authenticate(made.token, "http"))
    its, others = await team.ana.create(goal="Translate", target_agent="far"), await held(team)

    part = await far.create(goal="Chapter 1", parent_handoff_id=its.handoff_id)
    assert [each.code for each in (await far.gather(its)).items] == [part.code]
    assert await far.finds() == ["Chapter 1"]
    for call in (
        far.create(goal="Alone"),
        far.create(goal="Go", parent_handoff_id=others.handoff_id),
        far.resume(its),
        far.complete(its),
        far.retry(part),
    ):
        assert await refused(call) == "parts_for"

    assert made.token_id in [each.token_id for each in (await team.adam.token_list()).items]
    await team.adam.token_revoke(token_id=made.token_id)


async def test_a_cancel_reaches_below_a_part_that_has_ended(database, team):
    work = await held(team)
    middle = await team.cy.resume(await part_of(team.ben, work))
    below = await part_of(team.cy, middle)
    await team.cy.fail(middle, text="Gave up")
    await team.ana.cancel(work)
    assert [(await team.ana.get(each)).state for each in (middle, below)] == ["failed", "cancelled"]


async def test_bulk_actions_take_a_tree_as_one(team):
    work = await held(team)
    part = await part_of(team.ben, work)
    cancelled = await team.adam.bulk_cancel(since="1h")
    assert ([each.code for each in cancelled.items], cancelled.skipped) == ([work.code, part.code], [])
    retried = await team.adam.bulk_retry(state="cancelled")
    assert ([each.goal for each in retried.items], [each.code for each in retried.skipped]) == (
        [work.goal],
        [part.code],
    )


async def test_a_strangers_retry_does_not_stand_in_for_a_part(team):
    await team.adam.agent_add(name="banker", workers=["ana"])
    work = await held(team)
    part = await part_of(team.ben, work, target_agent="banker")
    await finish(team.ana, part, "No")
    await finish(team.cy, await team.cy.retry(part, target_agent="mine"), "Yes")
    assert [each.result for each in (await team.ben.gather(work)).items] == ["No"]
    assert (await team.ana.retry(part)).parent_handoff_id == work.handoff_id


async def test_a_part_stays_one_when_some_of_its_chain_is_deleted(team):
    work = await held(team)
    chain = [await part_of(team.ben, work)]
    for _ in range(2):
        chain.append(await team.ben.create(goal="Go on", supersedes_handoff_id=chain[-1].code))
    for deleted, state in [(chain[1], "open"), (chain[2], "cancelled")]:
        await team.ben.delete(deleted)
        assert [(each.code, each.state) for each in (await team.ben.gather(work)).items] == [(chain[0].code, state)]


async def test_a_rescue_does_not_hide_the_parts_that_follow_it(team, clock):
    session = await Observed(team.ana, "claude-code", clock).asked("Audit the shop")
    work = await session.calls.resume(await team.ana.create(goal="Audit the shop"), session_id=session.id)
    await session.edits("a.py")
    assert (await session.rescued()).supersedes_handoff_id == work.handoff_id
    part = await part_of(session.calls, work, target_agent="counter")
    assert (await team.cy.using("counter").claim()).handoff.code == part.code
    await team.ana.cancel(work)
    assert (await team.cy.get(part)).state == "cancelled"


async def test_a_part_does_not_publish_the_constraints_of_a_private_handoff(team):
    own = await team.ana.create(goal="Plan", constraints=["Tell Ben nothing"], visibility="private")
    shared = {"goal": "Audit", "constraints": ["Be quiet"], "visibility": "project"}
    work = await team.ana.resume(await team.ana.create(**shared, supersedes_handoff_id=own.code))
    part = await part_of(team.ana, work)
    assert ((await team.ben.get(part)).constraints, own.code in str(part.notices)) == (["Be quiet"], True)


async def test_a_remote_agents_part_has_the_constraints_of_the_whole_chain(team):
    await team.adam.agent_add(name="far", card_url="https://far.test")
    token = (await team.adam.token_create(parts_for="far")).token
    far = Member(team.gateway, await team.gateway.authenticate(token, "http"))
    first = await team.ana.create(goal="Translate", constraints=["No French"])
    its = await team.ana.create(goal="Go on", target_agent="far", supersedes_handoff_id=first.code)
    part = await far.create(goal="Chapter 1", parent_handoff_id=its.handoff_id)
    assert (await team.cy.get(part)).constraints == ["No French"]


async def test_the_results_of_parts_are_in_no_copy_and_no_past_of_their_parent(team, clock):
    work = await held(team)
    clock.advance(minutes=2)
    await finish(team.cy, await part_of(team.ben, work), "For Ben alone")
    read = (await team.ben.get(work)).model_dump(mode="json", exclude_none=True)
    assert "For Ben alone" in str(read)
    assert (await team.rita.get(await team.ben.create(**read))).extra == {}
    assert (await team.ben.get(work, as_of="1m")).parts is None


async def test_long_questions_and_reasons_are_bounded_like_results(settings):
    async with Gateway(replace(settings, max_request_bytes=20_000)) as gateway:
        team = await Team(gateway).gather()
        work = await held(team)
        for say in (team.cy.ask, team.cy.fail) * 3:
            await say(await team.cy.resume(await part_of(team.ben, work)), text="Why? " * 3000)
        assert len((await team.ben.gather(work)).model_dump_json()) < 40_000
        assert len((await team.ben.get(work)).model_dump_json()) < 10_000


async def test_gathering_renews_the_lease_and_a_lost_one_makes_no_part(team, clock):
    work = await team.ben.resume(await team.ana.create(goal="Audit"), lease_seconds=600)
    for _ in range(2):
        clock.advance(minutes=8)
        await team.ben.gather(work)
    assert (await team.ana.get(work)).state == "accepted"
    await team.cy.resume(work, force=True)
    with pytest.raises(errors.LeaseLost):
        await part_of(team.ben, work, lease=work.lease)


async def test_a_trace_of_parts_has_only_the_relations_that_released_clients_know(team):
    work = await held(team)
    await part_of(team.ben, work)
    nodes = (await team.ana.trace(work)).nodes
    assert [(node.parent, node.relation, node.is_part) for node in nodes] == [(None, None, None), (0, None, True)]
