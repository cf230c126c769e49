import asyncio

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import AlreadyAccepted, Forbidden, HandoffError, InvalidInput
from tests.gateway.team import Member


async def test_the_trail_tells_who_did_what_and_holds_no_content(database, team, clock):
    sent = await team.ana.using("codex").create(goal="Zebra", save_intent="auto")
    await team.ana.approve(sent)
    await team.rita.get(sent)
    await team.ben.resume(sent)
    with pytest.raises(AlreadyAccepted):
        await team.cy.resume(sent)
    await team.ben.update(sent, summary="Zebra")
    await team.ben.ask(sent, question="Zebra?")
    await team.ana.answer(sent, answer="Zebra!")
    await team.ben.release(sent, reason="Zebra")
    await team.cy.resume(sent)
    clock.advance(hours=3)
    successor = await team.ana.create(goal="Zebra", supersedes_handoff_id=sent.code)
    await team.ana.delete(sent)

    events = (await team.rita.audit(sent)).items
    assert [(event.subject, event.action, event.from_state, event.to_state) for event in events] == [
        ("ana", "create", None, "draft"),
        ("ana", "approve", "draft", "open"),
        ("rita", "read", None, None),
        ("ben", "resume", "open", "accepted"),
        ("cy", "refused", None, None),
        ("ben", "update", "accepted", "accepted"),
        ("ben", "ask", "accepted", "waiting"),
        ("ana", "answer", "waiting", "accepted"),
        ("ben", "release", "accepted", "open"),
        ("cy", "resume", "open", "accepted"),
        (None, "lapse", "accepted", "open"),
        ("ana", "supersede", "open", "superseded"),
        ("ana", "delete", "superseded", "superseded"),
    ]
    assert (events[0].agent, events[0].door, events[5].version) == ("codex", "http", 2)
    assert events[4].detail == {"operation": "resume", "code": "already_accepted"}
    assert events[11].detail == {"successor": successor.handoff_id}
    assert "Zebra" not in (await team.owner.audit()).model_dump_json()


async def test_a_projects_trail_is_for_its_admins_and_the_whole_log_for_the_owner(team):
    await team.olga.create(goal="G")
    assert {event.project_id for event in (await team.adam.audit(project_id="shop")).items} == {"shop"}
    with pytest.raises(Forbidden):
        await team.ana.audit(project_id="shop")
    with pytest.raises(InvalidInput):
        await team.adam.audit()

    first = await team.owner.audit(limit=5)
    rest = await team.owner.audit(cursor=first.next_cursor)
    assert first.items + rest.items == (await team.owner.audit()).items


async def test_a_read_just_before_exit_is_still_logged(settings, clock):
    async with Gateway(settings, clock) as gateway:
        me = Member(gateway, owner("cli"))
        sent = await me.create(goal="G")
        await me.get(sent)
    async with Gateway(settings, clock) as gateway:
        assert await Member(gateway, owner("cli")).trail(sent) == ["create", "read"]


async def test_two_gateways_write_one_gapless_hash_chain(database, team, settings, clock, sql):
    async with Gateway(settings, clock) as replica:
        senders = [team.ana, Member(replica, team.ben.caller)] * 15
        for sent in await asyncio.gather(*(sender.create(goal="G") for sender in senders)):
            await senders[1].get(sent)
    verdict = await team.owner.audit_verify()
    assert (verdict.intact, [(verdict.checked,)]) == (True, sql("SELECT count(*) FROM events"))
    assert verdict.checked > 60


async def test_filters_narrow_the_trail_and_find_refusals_and_overrides(database, team, clock):
    first = await team.ana.using("Codex").create(goal="G")
    second = await team.ana.create(goal="G")
    clock.advance(hours=1)
    await team.ben.resume(first)
    with pytest.raises(Forbidden):
        await team.cy.cancel(first)
    await team.cy.resume(first, force=True)
    await team.adam.complete(first)
    await team.adam.delete(second)

    async def seen(**filters):
        page = await team.adam.audit(project_id="shop", **filters)
        return [f"{event.subject} {event.action}" for event in page.items]

    assert await seen(refusals=True) == ["cy refused"]
    assert await seen(overrides=True) == ["cy resume", "adam complete", "adam cancel", "adam delete"]
    assert await seen(subject="ben") == ["ben resume"]
    assert await seen(by_agent="codex") == ["ana create"]
    assert await seen(action=["Create", "resume"], since="30m") == ["ben resume", "cy resume"]
    assert await seen(action=["create", "resume"], until="30m") == ["ana create", "ana create"]
    cursor = (await team.adam.audit(project_id="shop", newest_first=True, limit=2)).next_cursor
    assert await seen(newest_first=True, limit=2, cursor=cursor) == ["adam complete", "cy resume"]


async def test_an_admin_sees_every_refusal_aimed_at_the_project(database, team):
    sent = await team.ana.create(goal="G")
    for attempt in (team.rita.cancel(sent), team.olga.get(sent.code), team.olga.create(goal="G", project_id="shop")):
        with pytest.raises(HandoffError):
            await attempt
    events = (await team.adam.audit(project_id="shop")).items
    assert [event.subject for event in events if event.action == "refused"] == ["rita", "olga", "olga"]


async def test_an_admin_who_holds_the_work_and_moves_its_deadline_overrides(team):
    sent = await team.ana.create(goal="G")
    await team.adam.resume(sent)
    await team.adam.update(sent, expires_at="9d")
    assert [event.action for event in (await team.ana.audit(sent, overrides=True)).items] == ["update"]


async def test_a_members_tokens_are_in_their_own_trail_and_their_projects(database, team):
    made = await team.adam.token_create()
    await team.adam.token_revoke(token_id=made.token_id)

    async def actions(who, **filters):
        events = (await who.audit(access=True, **filters)).items
        return [event.action for event in events if event.detail["token_id"] == made.token_id]

    assert await actions(team.adam) == ["token_create", "token_revoke"]
    assert await actions(team.adam, project_id="shop", subject="adam") == ["token_create", "token_revoke"]
    assert await actions(team.ana) == []
