"""A clock that is wrong, and is put right."""

import asyncio
from dataclasses import replace

import pytest

from handoff.gateway.admin import retention
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import NotFound, Unauthenticated
from handoff.gateway.base.models import SECOND, system_clock
from handoff.gateway.engine.jobs import running_jobs
from handoff.gateway.store import store
from tests.gateway.team import Team

MONTH = 30 * 86_400 * SECOND


async def test_on_postgresql_a_replicas_clock_counts_for_nothing(settings, postgresql, monkeypatch):
    async with Gateway(replace(settings, database_url=postgresql.new_database())) as gateway:
        owner = Team(gateway).owner
        sent = await owner.create(goal="Fix login")
        monkeypatch.setattr(store, "system_clock", lambda: system_clock() + MONTH)

        later = await owner.create(goal="Test login")
        assert (await owner.get(sent)).state == "open"
        assert (later.created_at - sent.created_at).days == 0


async def test_time_recovers_once_a_clock_that_ran_ahead_is_put_right(database, team, clock, sql):
    def token(lifetime):
        return team.owner.token_create(subject="ben", project_id="shop", expires_at=lifetime)

    async def opens(made):
        try:
            return bool(await team.gateway.authenticate(made.token, "http"))
        except Unauthenticated:
            return False

    early, short, long = await team.ana.create(goal="Early"), await token("1d"), await token("90d")
    clock.advance(days=30)
    held = await team.ana.create(goal="Late")
    await team.ben.resume(held)
    future, link = await token("1h"), await team.ana.share(held, expires_in="1h")
    events = sql("SELECT * FROM events ORDER BY seq")
    clock.advance(days=-30)

    assert not await opens(short)
    assert [(await team.ana.get(each)).state for each in (early, held)] == ["expired", "accepted"]
    assert [await opens(each) for each in (short, long, future)] == [False, True, True]
    assert await team.ana.link_open(token=link.url.rpartition("/")[2])
    brief = await token("2s")

    clock.advance(days=1)
    assert [await opens(each) for each in (short, long, future, brief)] == [False, True, False, False]
    assert (await team.ana.get(held)).state == "open"
    with pytest.raises(NotFound):
        await team.ana.link_open(token=link.url.rpartition("/")[2])
    clock.advance(days=80)
    assert await opens(long)
    assert sql("SELECT * FROM events ORDER BY seq")[: len(events)] == events
    assert sql("SELECT count(*) FROM events WHERE action = 'clock_reset'") == [(1,)]
    assert (await team.owner.audit_verify()).intact


@pytest.mark.parametrize("back", [{"seconds": -30}, {"days": -365 * 30}])
async def test_a_small_step_back_and_a_clock_that_lost_its_setting_move_nothing(team, clock, back):
    first = await team.ana.create(goal="First")
    clock.advance(**back)
    assert (await team.ana.create(goal="Second")).created_at >= first.created_at


@pytest.mark.parametrize("restarts", [False, True])
async def test_retention_erases_nothing_until_it_has_run_for_a_while_after_a_jump(
    settings, clock, monkeypatch, caplog, restarts
):
    settings = replace(settings, retention=7 * 86_400)
    async with Gateway(settings, clock) as first:
        done = await Team(first).owner.create(goal="Done", status="complete")
        clock.advance(days=30)
        await Team(first).owner.create(goal="Written by the wrong clock")
        async with Gateway(settings, clock) as second:
            gateway = second if restarts else first
            async with running_jobs(gateway, retention.job(settings)):
                while "retention waits" not in caplog.text:
                    await asyncio.sleep(0.01)
            assert (await Team(gateway).owner.get(done)).goal == "Done"

            monkeypatch.setattr(store, "SETTLING_SECONDS", 0)
            await retention.job(settings).run(gateway)
            with pytest.raises(NotFound):
                await Team(gateway).owner.get(done)


async def test_after_a_reset_newcomers_links_open_and_retention_goes_on(database, settings, clock):
    async with Gateway(replace(settings, retention=7 * 86_400), clock) as gateway:
        team = Team(gateway)
        clock.advance(days=365)
        dee = await team.join("dee")
        ahead = await dee.create(goal="Ahead")
        clock.advance(days=-365)
        link = await dee.share(ahead)
        assert (await dee.link_open(token=link.url.rpartition("/")[2])).goal == "Ahead"

        done = await team.owner.create(goal="Done", status="complete")
        clock.advance(days=60)
        await retention.enforce(gateway)
        with pytest.raises(NotFound):
            await team.owner.get(done)
