import asyncio
from dataclasses import replace

import pytest

from handoff.gateway.admin import retention
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Forbidden, NotFound


@pytest.fixture
def enforce(settings, clock):
    async def on_a_replica(days=30):
        async with Gateway(replace(settings, retention=days * 86_400), clock) as replica:
            await retention.enforce(replica)

    return on_a_replica


async def test_ended_work_goes_and_live_work_keeps_its_trail(database, team, clock, sql, enforce):
    ended = [await team.ana.create(goal="Zebra") for _ in range(25)]
    passed_on = await team.ana.create(goal="First leg")
    live = await team.ana.create(goal="Second leg", supersedes_handoff_id=passed_on.code)
    await team.ana.keep(live)
    await asyncio.gather(*(team.ana.cancel(each) for each in ended))
    head = (await team.owner.audit_verify()).head
    clock.advance(days=31)
    recent = await team.ana.create(goal="Recent")
    await team.ana.cancel(recent)

    await enforce(days=0)
    assert (await team.ana.get(ended[0])).goal == "Zebra"
    await asyncio.gather(enforce(), enforce())

    with pytest.raises(NotFound):
        await team.ana.get(ended[-1])
    assert "Zebra" not in str([sql(f"SELECT * FROM {table}") for table in ("handoffs", "versions")])
    assert await team.ana.finds("Zebra") == []
    assert await team.ana.trail(ended[-1]) == ["delete", "refused"]
    assert await team.ana.trail(passed_on) == ["create", "supersede"]
    assert (await team.ana.get(recent)).goal == "Recent"
    verdict = await team.owner.audit_verify(head=head)
    assert verdict.intact
    assert verdict.pruned > 50
    assert verdict.checked + verdict.pruned == int(verdict.head.partition(":")[0])
    assert (await team.ana.audit_verify(passed_on)).intact

    await team.ben.resume(live)
    await team.ben.complete(live)
    clock.advance(days=31)
    await enforce()
    assert (await team.owner.audit_verify()).intact
    assert sql("SELECT first_seq FROM checkpoints") == [(1,)]
    assert sql("SELECT count(*) FROM versions") == [(0,)]


async def test_a_checkpoint_cannot_be_stretched_over_later_events(team, clock, sql, enforce):
    clock.advance(days=31)
    await team.ana.create(goal="G")
    await enforce()
    sql("UPDATE checkpoints SET (last_seq, hash) = (SELECT seq, hash FROM events WHERE action = 'create')")
    sql("DELETE FROM events WHERE action = 'create'")
    assert not (await team.owner.audit_verify()).intact


@pytest.mark.parametrize("tampering", ["UPDATE events SET subject = 'cy'", "DELETE FROM events"])
async def test_pruning_does_not_hide_tampering(team, clock, sql, enforce, tampering):
    sql(f"{tampering} WHERE seq = 5")
    clock.advance(days=31)
    await enforce()
    verdict = await team.owner.audit_verify()
    assert verdict.first_bad_seq == 5
    assert sql("SELECT seq FROM events WHERE seq < 5") == []


async def test_what_a_webhook_has_yet_to_hear_of_stays(team, clock, enforce):
    hook = await team.adam.webhook_add(url="https://hooks.example.com")
    sent = await team.ana.create(goal="G")
    await team.ana.cancel(sent)
    clock.advance(days=31)
    await enforce()
    assert await team.ana.trail(sent) == ["create", "cancel"]

    await team.adam.webhook_remove(webhook_id=hook.webhook_id)
    await enforce()
    assert await team.ana.trail(sent) == ["delete"]


async def test_a_project_admin_cannot_apply_retention(team):
    for operation in (team.adam.retention_erase, team.adam.retention_prune):
        with pytest.raises(Forbidden):
            await operation()
