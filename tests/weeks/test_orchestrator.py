"""An orchestrator delegates to workers and a remote agent, some of which crash.

The remote agent's part is played through the delivery operations; tests/adapters/outbound has it on the wire.
"""

from collections import Counter

from handoff.gateway.base.caller import Caller, Scope
from tests.gateway.team import Member

POISON = "Resize the corrupt image"


async def everything(member, **filters):
    page = await member.list(limit=100, **filters)
    items = list(page.items)
    while page.next_cursor:
        page = await member.list(limit=100, cursor=page.next_cursor, **filters)
        items += page.items
    return items


async def work_the_queue(worker, clock, crashed):
    """Every seventh job kills its first worker, and the poison kills them all."""
    for _ in range(6):
        while (claimed := await worker.claim()).handoff:
            job = claimed.handoff
            if job.goal == POISON or (int(job.name.split("-")[1]) % 7 == 1 and job.code not in crashed):
                crashed.add(job.code)
            else:
                await worker.complete(job, lease=claimed.lease, result=f"Did {job.name}")
        clock.advance(minutes=2)


async def carry_to_remote(team, clock, *, down_at_first):
    while leases := (await team.owner.delivery_claim()).deliveries:
        for each in leases:
            remote = Member(
                team.gateway, Caller(each.remote.subject, frozenset(Scope), "a2a", token_agent="translator")
            )
            if down_at_first:
                await remote.delivery_failure(each.handoff_id, lease=each.lease, kind="away", reason="No answer.")
                continue
            opened = await remote.delivery_open(each.handoff_id, lease=each.lease)
            news = {"state": opened.state.model_dump(), "move": "complete", "result_from": "message"}
            news["artifacts"] = [{"artifact_id": "result", "parts": [{"text": "Voilà"}]}]
            await remote.delivery_record(each.handoff_id, lease=each.lease, **news)
        down_at_first = False
        clock.advance(minutes=2)


async def week(team, clock, jobs_a_day):
    boss, worker, crashed = team.ana.using("orchestrator"), team.ben.using("resizer"), set()
    await team.adam.agent_add(name="translator", card_url="https://translator.example.com")
    for day in range(7):
        poison = await boss.create(goal=POISON, name=f"{day}-0", target_agent="resizer")
        for number in range(1, jobs_a_day):
            target = "translator" if number % 5 == 0 else "resizer"
            await boss.create(goal=f"Job {number} of day {day}", name=f"{day}-{number}", target_agent=target)
        await work_the_queue(worker, clock, crashed)
        await carry_to_remote(team, clock, down_at_first=day % 3 == 1)

        assert not await everything(boss, state=["open", "accepted", "waiting"])
        assert [each.code for each in await everything(boss, state="failed", since="12h")] == [poison.code]
        assert "lapsed" in (await boss.peek(poison)).brief
        assert (await boss.get(f"{day}-1")).result == f"Did {day}-1"
        assert (await boss.get(f"{day}-5")).result == "Voilà"
        clock.advance(days=1)

    jobs = await everything(boss)
    assert len({each.name for each in jobs}) == 7 * jobs_a_day
    assert Counter(each.state for each in jobs) == {"completed": 7 * (jobs_a_day - 1), "failed": 7}
    assert len((await boss.bulk_retry(state="failed")).items) == 7
    assert not (await boss.bulk_retry(state="failed")).items


async def test_every_job_ends_once_and_only_the_poison_fails(team, clock):
    await week(team, clock, jobs_a_day=10)


async def test_a_long_queue_does_not_hide_its_senders_own_work(team):
    own = await team.ana.create(goal="Tune the orchestrator")
    for number in range(25):
        await team.ana.create(goal=f"Job {number}", target_agent="resizer")

    assert (await team.ana.using("codex").session_start()).shown.code == own.code
