"""Writes that commit together."""

import asyncio
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from conformance.wire import Link
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import KeyReused, TooLarge, Unavailable
from handoff.gateway.handoffs import ids
from handoff.gateway.store.sql import new_row
from handoff.gateway.store.tables import KeyRow
from tests.gateway.team import Team

pytestmark = pytest.mark.usefixtures("index_only_when_asked")


async def in_one_batch(gateway, calls):
    """Holds the writer back until all have queued."""
    busy, queued = threading.Event(), threading.Event()
    holding = asyncio.ensure_future(gateway._store.write(lambda batch: (busy.set(), queued.wait())))
    await asyncio.to_thread(busy.wait)
    outcomes = asyncio.gather(*calls, return_exceptions=True)
    while gateway._store._writer._jobs.qsize() < len(calls):
        await asyncio.sleep(0.01)
    queued.set()
    await holding
    return await outcomes


@pytest.mark.parametrize("count", [1, 50])
async def test_a_batch_of_sends_takes_five_round_trips_under_the_lock(settings, postgresql, count):
    with closing(Link(postgresql.new_database())) as link:
        async with Gateway(replace(settings, database_url=link.url)) as gateway:
            ana = await Team(gateway).join("ana", agent="codex")
            for _ in range(7):  # The driver prepares a statement at its sixth use, in a round trip of its own.
                sends = [ana.delegate(goal="Go", message={"parts": [{"text": "Go"}]}, idempotency_key=ids.new_code())
                    for _ in range(count)]  # fmt: skip
                link.holds.clear()
                assert all(each.handoff for each in await in_one_batch(gateway, sends))
    assert max(hold.round_trips for hold in link.holds) == 5


async def test_a_key_that_is_repeated_within_a_batch_makes_one_handoff(database, team):
    goals = ["Fix login", "Fix login", "Another"]
    first, again, other = await in_one_batch(
        team.gateway, [team.ana.create(goal=g, idempotency_key="k") for g in goals]
    )
    assert again.handoff_id == first.handoff_id
    assert isinstance(other, KeyReused)
    assert await team.ana.finds() == ["Fix login"]


async def test_a_code_that_is_taken_is_not_given_again(database, team, monkeypatch):
    taken = (await team.ana.create(goal="First")).code
    codes = iter([taken, "AAAA-AAAA", "AAAA-AAAA", taken, "BBBB-BBBB"])
    monkeypatch.setattr(ids, "new_code", lambda: next(codes))
    made = await in_one_batch(team.gateway, [team.ana.create(goal=goal) for goal in ("Second", "Third")])
    assert [each.code for each in made] == ["AAAA-AAAA", "BBBB-BBBB"]


async def test_the_quota_counts_the_earlier_writes_of_a_batch(database, settings, sql):
    async with Gateway(replace(settings, max_project_bytes=2500)) as gateway:
        owner = Team(gateway).owner
        made = await in_one_batch(gateway, [owner.create(goal="Go", summary="x" * 1000) for _ in range(4)])
    assert [isinstance(each, TooLarge) for each in made] == [False, False, True, True]
    assert sql("SELECT stored_bytes FROM usage") == sql("SELECT sum(length(packet)) FROM versions")


async def test_a_change_that_the_database_refuses_fails_its_own_job_alone(database, team):
    twice = team.gateway._store.write(lambda batch: batch.insert(KeyRow, new_row(KeyRow, name="store", sealed="")))
    outcomes = await in_one_batch(team.gateway, [team.ana.create(goal="A"), twice, team.ana.create(goal="B")])
    assert [isinstance(each, Exception) for each in outcomes] == [False, True, False]
    assert await team.ana.finds() == ["B", "A"]


async def test_a_member_who_is_removed_earlier_in_a_batch_cannot_write(database, team):
    calls = [
        team.ben.create(goal="Before", project_id="shop"),
        team.adam.member_remove(project_id="shop", subject="ben"),
        team.ben.create(goal="After", project_id="shop"),
    ]
    assert [isinstance(each, Exception) for each in await in_one_batch(team.gateway, calls)] == [False, False, True]


async def test_a_process_stops_using_a_store_that_a_newer_release_has_upgraded(database, team, sql):
    sql("UPDATE alembic_version SET version_num = '9999'")
    for call in (team.ana.whoami(), team.ana.create(goal="Go")):
        with pytest.raises(Unavailable, match="newer release"):
            await call
