"""A database that hangs, a writer that is frozen, and a pooler in between."""

import asyncio
from contextlib import closing
from dataclasses import replace

import pytest

from conformance.wire import Link, find_pgbouncer, pgbouncer
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Unavailable
from handoff.gateway.engine import dispatcher
from handoff.gateway.store import connections, databases
from handoff.gateway.store.databases import find_database
from tests.gateway.team import Team


async def test_every_call_to_a_hung_database_is_refused_and_it_recovers(settings, postgresql, monkeypatch):
    for module in (databases, connections):
        monkeypatch.setattr(module, "ANSWER_SECONDS", 2)
    with closing(Link(postgresql.new_database())) as link:
        async with Gateway(replace(settings, database_url=link.url + "?connect_timeout=2")) as gateway:
            owner = Team(gateway).owner
            await owner.create(goal="Before")
            link.hangs = True
            calls = [call() for call in (owner.whoami, lambda: owner.create(goal="During")) for _ in range(100)]
            assert {type(each) for each in await asyncio.gather(*calls, return_exceptions=True)} == {Unavailable}

            link.hangs = False
            await owner.create(goal="After")
            assert await owner.finds() == ["After", "Before"]


@pytest.fixture
def freeze_writer(settings, monkeypatch):
    """Takes the write lock, as a process does that is stopped in mid-write. It returns what lets go again."""
    monkeypatch.setattr(dispatcher, "_CATCH_UP_SECONDS", 0.2)
    store = find_database(settings)
    with closing(store.connect()) as connection:
        yield lambda: connection.execute(store.begin_write) and (lambda: connection.execute("ROLLBACK"))


async def test_reads_go_on_while_a_frozen_writer_keeps_a_lease_from_lapsing(
    database, team, clock, freeze_writer, monkeypatch
):
    sent = await team.ana.create(goal="Fix login")
    await team.ben.resume(sent)
    thaw = freeze_writer()
    clock.advance(days=1)

    assert (await team.ana.whoami()).subject == "ana"
    stale = await team.ana.get(sent)
    assert stale.state == "accepted"
    assert any("may not show what has just expired" in notice for notice in stale.notices)

    thaw()
    await team.gateway.check_store()
    assert (await team.ana.get(sent)).state == "open"


async def test_a_role_that_has_run_out_reads_nothing_while_that_cannot_be_stored(
    database, team, clock, freeze_writer, sql
):
    sent = await team.ana.create(goal="Fix login")
    sql(f"UPDATE members SET granted_role = NULL, due_at = {clock() + 60_000_000} WHERE subject = 'ben'")
    thaw = freeze_writer()
    clock.advance(hours=1)

    with pytest.raises(Unavailable, match="roles has run out"):
        await team.ben.get(sent)
    assert (await team.cy.get(sent)).goal == "Fix login"
    thaw()


async def test_two_replicas_work_through_pgbouncer_in_transaction_mode(settings, postgresql):
    if not find_pgbouncer():
        pytest.skip("pgbouncer is not installed. Install PgBouncer.")
    with pgbouncer(postgresql.new_database()) as url:
        settings = replace(settings, database_url=url)
        async with Gateway(settings) as one, Gateway(settings) as other:
            sender, worker = Team(one).owner, Team(other).owner.using("bot")

            async def round_trip(number):
                sent = await sender.create(goal=f"Job {number}", idempotency_key=str(number))
                await worker.complete(sent, result=number, lease=(await worker.resume(sent)).lease)
                return (await sender.get(sent)).result

            assert await asyncio.gather(*map(round_trip, range(40))) == list(range(40))

            waiting = asyncio.create_task(worker.claim(wait=30))
            await asyncio.sleep(0.3)
            await sender.create(goal="Wake up", target_agent="bot")
            assert "Wake up" in (await waiting).model_dump_json()
            assert (await sender.audit_verify()).intact
