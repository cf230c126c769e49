import asyncio
import threading
from dataclasses import replace

import pytest

from conformance.planted import SECRETS
from handoff import errors
from handoff.gateway.actions import claim
from handoff.gateway.store.sql import Transaction

pytestmark = pytest.mark.usefixtures("index_only_when_asked")


@pytest.fixture
def bot(team):
    return team.ben.using("bot")


async def send(team, count, **fields):
    return [await team.ana.create(goal=f"Job {number}", target_agent="bot", **fields) for number in range(count)]


def done(claimed, result=None):
    return {"handoff_id": claimed.handoff.handoff_id, "lease": claimed.lease, "result": result}


def goals(claims):
    return [each.handoff.goal for each in claims]


async def test_a_batch_is_the_oldest_work_and_a_repeat_gets_the_same_leases(database, team, bot):
    await team.olga.create(goal="In another project", target_agent="bot")
    await send(team, 2, visibility="private")
    sent = await send(team, 5)

    first, again = [(await bot.bulk_claim(limit=3, idempotency_key="k")).items for _ in range(2)]

    assert [each.handoff.code for each in first] == [each.code for each in sent[:3]]
    assert [each.lease for each in again] == [each.lease for each in first]
    assert len({each.lease for each in first}) == 3
    assert goals((await bot.bulk_claim()).items) == ["Job 3", "Job 4"]
    assert (await bot.bulk_claim()).items == []


@pytest.mark.parametrize("message", [None, {"parts": [{"text": "Count"}, {"data": {"crates": 2}}]}])
async def test_new_work_reads_as_it_does_when_it_is_loaded_whole(database, team, bot, message):
    await team.ana.create(goal="Count " * 100, target_agent="bot", facts=["Two"], session_id="s", message=message)

    new, repeated = [await bot.claim(idempotency_key="k") for _ in range(2)]

    for each in (new, repeated):
        each.handoff.lease_expires_at, each.brief = None, each.brief.partition("Two")[2]
    assert new == repeated
    assert (new.handoff.goal.count("Count"), new.message and new.message.text) == (100, message and "Count")


async def test_a_batch_ends_with_work_that_is_large_or_has_a_history(database, team, bot):
    await send(team, 1)
    await team.ana.create(goal="Large", target_agent="bot", message={"parts": [{"text": "word " * 9000}]})
    await team.ana.comment(await team.ana.create(goal="Discussed", target_agent="bot"), text="Hurry")
    await send(team, 1)

    batches = [(await bot.bulk_claim()).items for _ in range(3)]

    assert list(map(goals, batches)) == [["Job 0", "Large"], ["Discussed"], ["Job 0"]]
    assert batches[0][1].message.text == "word " * 9000
    assert [message.text for message in batches[1][0].handoff.messages] == ["Hurry"]


async def test_workers_that_wait_share_the_work_without_overlap(database, team, bot):
    async def work():
        while len(taken) < 12:
            taken.extend(goals((await bot.bulk_claim(limit=4, wait=0.2)).items))

    taken = []
    await asyncio.gather(work(), work(), work(), send(team, 12))
    assert sorted(taken) == sorted(f"Job {number}" for number in range(12))


async def test_each_result_is_stored_as_it_was_given_with_its_own_events(database, team, bot):
    results = ["Text", 7, False, {"result": 1, "lease": [2**60]}, "", None]
    sent = await send(team, len(results))
    claims = (await bot.bulk_claim()).items

    reply = await bot.bulk_complete(items=list(map(done, claims, results)))

    assert [(each.handoff.code, each.handoff.state) for each in reply.items] == [(e.code, "completed") for e in sent]
    assert [await team.ana.trail(each) for each in sent] == [["create", "resume", "complete"]] * len(sent)
    assert [repr((await team.ana.get(each)).result) for each in sent] == list(map(repr, results))


async def test_a_refusal_is_one_items_own(database, team, bot, gateway):
    gateway.settings = replace(gateway.settings, max_attachment_bytes=100)
    sent, hidden = await send(team, 5), await team.olga.create(goal="In another project")
    fine, cancelled, taken, large, named = (await bot.bulk_claim()).items
    await team.ana.cancel(sent[1])
    await team.cy.resume(sent[2], force=True)
    items = [done(cancelled), done(taken), done(large, "x" * 101), done(fine, "First"), done(fine, "Second")]
    items += [{"handoff_id": hidden.handoff_id, "lease": (await team.olga.resume(hidden)).lease}]
    items += [done(named, "By code") | {"handoff_id": sent[4].code}]

    outcomes = (await bot.bulk_complete(items=items)).items

    said = [each.refusal.code if each.refusal else each.handoff.state for each in outcomes]
    assert said == [
        "illegal_transition",
        "lease_lost",
        "too_large",
        "completed",
        "illegal_transition",
        "not_found",
        "completed",
    ]
    assert outcomes[4].refusal.details == {"state": "completed"}
    assert (await team.ana.trail(sent[2]))[-1] == (await team.olga.trail(hidden))[-1] == "refused"
    seen = [await team.ana.get(each) for each in sent]
    assert [each.state for each in seen] == ["completed", "cancelled", "accepted", "accepted", "completed"]
    assert [each.result for each in seen] == ["First", None, None, None, "By code"]


async def test_a_lapsed_lease_still_completes_and_a_reader_with_the_lease_cannot(team, bot, clock):
    await send(team, 1)
    items = [done(await bot.claim())]
    reader = await team.join("rita", role="reader", scopes=["handoff:read", "handoff:write"])
    assert (await reader.bulk_complete(items=items)).items[0].refusal.code == "forbidden"
    clock.advance(minutes=2)
    assert (await bot.bulk_complete(items=items)).items[0].handoff.state == "completed"


async def test_a_secret_in_a_result_is_masked(team, bot):
    (sent,), planted = await send(team, 1), next(iter(SECRETS.values()))
    reply = await bot.bulk_complete(items=[done(await bot.claim(), planted.line)])
    assert "items[0].result" in reply.notices[0]
    assert planted.secret not in (await team.ana.get(sent)).result


async def test_a_misspelt_field_is_named(bot):
    with pytest.raises(errors.InvalidInput, match=r"items\[0\].reslut"):
        await bot.bulk_complete(items=[{"handoff_id": "a", "reslut": 1}])


async def test_results_and_the_next_claim_go_in_one_call_that_is_safe_to_repeat(database, team, bot, clock):
    sent = await send(team, 5)
    items = list(map(done, (await bot.bulk_claim(limit=2)).items))

    first, again = [await bot.bulk_complete(items=items, claim=2, idempotency_key="k") for _ in range(2)]

    assert goals(first.claimed) == ["Job 2", "Job 3"]
    assert [each.lease for each in again.claimed] == [each.lease for each in first.claimed]
    assert [each.refusal.details["state"] for each in again.items] == ["completed"] * 2
    assert (await team.ana.progress(sent[4])).attended


async def test_a_claim_reads_as_often_for_many_as_for_two_and_writes_no_brief_under_the_lock(team, bot, monkeypatch):
    def counting(tx, query, **parameters):
        reads.append(query)
        return tuples(tx, query, **parameters)

    def noting(*arguments):
        threads.add(threading.current_thread().name)
        return write_brief(*arguments)

    await send(team, 23, message={"parts": [{"text": "Count"}]})
    await bot.claim()
    reads, threads, counts, tuples, write_brief = [], set(), [], Transaction.tuples, claim.write_brief
    monkeypatch.setattr(Transaction, "tuples", counting)
    monkeypatch.setattr(claim, "write_brief", noting)
    for limit in (2, 20):
        reads.clear()
        assert len((await bot.bulk_claim(limit=limit)).items) == limit
        counts.append(len(reads))
    assert counts[1] - counts[0] < 9  # The gateway's own chores may add a few.
    assert threads and "handoff-writer" not in threads
