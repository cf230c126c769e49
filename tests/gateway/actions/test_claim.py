import asyncio

import pytest

from handoff import errors


async def test_work_is_claimed_oldest_first_under_any_alias_and_only_by_its_recipient(database, team):
    for goal, fields in {
        "For another agent": {"target_agent": "cursor"},
        "For another person": {"target_agent": "codex", "assignee": "cy"},
        "First": {"target_agent": "Codex CLI"},
        "For anyone": {},
        "Second": {"target_agent": "codex", "assignee": "ben"},
    }.items():
        await team.ana.create(goal=goal, **fields)
    await team.olga.create(goal="In another project", target_agent="codex")
    codex = team.ben.using("codex")

    first, second, nothing = [await codex.claim() for _ in range(3)]

    assert (first.handoff.goal, second.handoff.goal, nothing.handoff) == ("First", "Second", None)
    assert (first.handoff.state, first.lease_seconds) == ("accepted", 60)
    assert (await codex.claim(unaddressed=True)).handoff.goal == "For anyone"


async def test_a_claim_carries_the_delegation_whole_and_a_repeat_gets_the_same_lease(database, team):
    parts = [{"text": "word " * 9000}, {"data": {"count": 2**60}}, {"raw": "AAEC", "filename": "a.bin"}]
    await team.ana.create(goal="Read it", target_agent="bot", message={"message_id": "m-1", "parts": parts})
    await team.ana.create(goal="Later", target_agent="bot")

    claimed, again = [await team.ben.using("bot").claim(idempotency_key="k", budget=200) for _ in range(2)]

    assert (claimed.message.message_id, claimed.message.model_dump()["parts"]) == ("m-1", parts)
    assert len(claimed.brief.encode()) <= 600
    assert (again.lease, again.handoff.code) == (claimed.lease, claimed.handoff.code)


async def test_each_handoff_wakes_exactly_one_of_the_waiting_workers(team):
    claims = [asyncio.create_task(team.ben.using("bot").claim(wait=30)) for _ in range(5)]
    sent = [await team.ana.create(goal=f"Job {number}", target_agent="bot") for number in range(5)]
    assert {claimed.handoff.code for claimed in await asyncio.gather(*claims)} == {each.code for each in sent}


async def test_a_dead_workers_handoff_goes_to_one_that_waits(team, clock):
    sent = await team.ana.create(goal="Job", target_agent="bot")
    dead = await team.ben.using("bot").claim()
    waiting = asyncio.create_task(team.ben.using("bot").claim(wait=30))
    clock.advance(seconds=61)

    assert (await waiting).handoff.code == sent.code
    with pytest.raises(errors.LeaseLost):
        await team.ben.using("bot").complete(sent, lease=dead.lease)


async def test_a_sender_learns_whether_a_worker_listens(team, clock):
    await team.ben.using("bot").claim(wait=0.01)
    heard, unheard = [await team.ana.create(goal="Job", target_agent=name) for name in ("bot", "other")]
    assert [(await team.ana.progress(each)).attended for each in (heard, unheard)] == [True, False]
    clock.advance(minutes=1)
    assert not (await team.ana.progress(heard)).attended


async def test_a_claim_that_could_never_get_work_is_refused(team):
    with pytest.raises(errors.InvalidInput, match="agent"):
        await team.ben.claim(wait=30)
    with pytest.raises(errors.Forbidden):
        await team.rita.using("bot").claim(wait=30)


async def test_a_reply_is_a_message_and_still_the_result(team):
    sent = await team.ana.create(goal="Say hello")
    await team.ben.resume(sent)
    with pytest.raises(errors.InvalidInput):
        await team.ben.complete(sent, reply=True)
    await team.ben.complete(sent, result="Hello", reply=True)

    assert (await team.ana.progress(sent)).standing.reply.text == "Hello"
    assert (await team.ana.steps(sent, after=0)).items[-1].standing.reply.text == "Hello"
    assert (await team.ana.get(sent)).result == "Hello"
