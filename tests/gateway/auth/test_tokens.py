import asyncio

import pytest

from handoff.gateway.auth import tokens
from handoff.gateway.base.caller import Scope, owner
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound, Unauthenticated
from handoff.gateway.base.models import SECOND, to_micros
from handoff.gateway.engine.call import Write
from tests.gateway.team import Member


async def test_a_token_is_stored_only_as_a_hash_and_works_until_it_expires(database, team, clock, sql):
    made = await team.owner.token_create(subject="dee", project_id="shop", expires_at="90d")
    assert made.token[4:] not in str(sql("SELECT * FROM tokens") + sql("SELECT * FROM events"))
    clock.advance(days=89)
    assert (await team.gateway.authenticate(made.token, "http")).subject == "dee"

    clock.advance(days=2)
    ((stored_hash,), *_) = sql("SELECT hash FROM tokens WHERE subject = 'ana'")
    for token in (made.token, stored_hash, "", "\x00\ud800"):
        with pytest.raises(Unauthenticated, match="handoff token create"):
            await team.gateway.authenticate(token, "http")
    with pytest.raises(InvalidInput, match="has passed"):
        await team.owner.token_create(subject="dee", expires_at="2001-01-01")


async def test_a_token_that_expires_during_a_wait_gets_no_result(team, clock):
    sent = await team.ana.create(goal="G")
    dee = await team.join("dee", expires_at="1h")
    waiting = asyncio.create_task(dee.get(sent, wait=60))
    await team.ana.get(sent, wait=0.01)
    clock.advance(hours=2)
    await team.ana.cancel(sent)
    with pytest.raises(Unauthenticated):
        await waiting


async def test_only_the_owner_makes_tokens_for_others(team):
    for member in (team.ana, team.adam, await team.join("owner", role="writer")):
        with pytest.raises(Forbidden):
            await member.token_create(subject="owner", role="admin")


async def test_a_tokens_agent_overrides_a_claimed_one_and_both_are_recorded(team):
    bot = await team.join("ana", agent="review-bot")
    seen = await team.ben.get(await bot.create(goal="G", from_agent="codex"))
    assert seen.source_agent == "review-bot"
    assert vars(seen.created_by) == {"subject": "ana", "agent": "review-bot", "claimed_agent": "codex", "door": "http"}


async def test_a_person_makes_tokens_for_themselves_that_give_no_more_than_their_own(team, clock):
    dee = await team.join("dee", agent="codex", role="reader", scopes=["admin", "handoff:read"])
    made = await dee.token_create(name="laptop", project_id="elsewhere")
    assert (made.subject, made.agent, made.scopes) == ("dee", "codex", ["handoff:read"])
    assert round((to_micros(made.expires_at) - clock()) / SECOND / 86_400) == 90
    assert [(each.project_id, each.role) for each in (await dee.whoami()).projects] == [("shop", "reader")]
    for more in ({"subject": "ana"}, {"role": "admin"}, {"scopes": ["handoff:write"]}, {"agent": "cursor"}):
        with pytest.raises(Forbidden):
            await dee.token_create(**more)
    with pytest.raises(InvalidInput, match="can last until"):
        await dee.token_create(expires_at="400d")


async def test_an_api_token_cannot_prolong_itself(team):
    dee = await team.join("dee", role="admin", expires_at="1h")
    await dee.token_create()
    first, second = (await dee.token_list()).items
    assert first.expires_at == second.expires_at


async def test_people_list_and_revoke_their_own_tokens_and_the_owner_anyones(database, team):
    spare = await team.owner.token_create(subject="rita", name="spare")
    assert [(each.name, each.current) for each in (await team.rita.token_list()).items] == [
        (None, True),
        ("spare", False),
    ]
    assert "olga" in {each.subject for each in (await team.owner.token_list()).items}
    assert "olga" not in {each.subject for each in (await team.owner.token_list(project_id="shop")).items}
    for attempt in (
        team.adam.token_list(subject="rita"),
        team.adam.token_revoke(subject="rita"),
        team.adam.token_revoke(token_id=spare.token_id),
        team.adam.token_revoke(token_id="unknown"),
    ):
        with pytest.raises(Forbidden):
            await attempt
    with pytest.raises(NotFound):
        await team.owner.token_revoke(token_id="unknown")

    await team.rita.token_revoke(token_id=spare.token_id)
    with pytest.raises(Unauthenticated):
        await team.gateway.authenticate(spare.token, "http")
    assert (await team.owner.token_revoke(subject="rita")).token_ids == [team.rita.caller.token_id]
    assert (await team.owner.token_list(subject="rita")).items == []


async def test_a_sign_in_shows_as_one_and_carries_a_wait_until_it_is_revoked(team, clock):
    def sign_in(batch):
        write = Write(batch, owner("cli"), team.gateway.settings, None, None)
        return [
            tokens.issue(write, "ana", [Scope.HANDOFF_READ], kind, grant_id="g", expires_at=batch.now + life * SECOND)[
                0
            ]
            for kind, life in ((tokens.ACCESS, 60), ("refresh", 86_400))
        ]

    access, refresh = await team.gateway._write(sign_in)
    with pytest.raises(Unauthenticated):
        await team.gateway.authenticate(refresh, "http")
    signed_in = Member(team.gateway, await team.gateway.authenticate(access, "http"))
    assert [each.kind for each in (await team.ana.token_list()).items] == ["api", "sign-in"]

    sent = await team.ben.create(goal="G")
    clock.advance(hours=1)
    assert (await signed_in.get(sent, wait=0.01)).state == "open"
    await team.ana.token_revoke(token_id="g")
    with pytest.raises(Unauthenticated):
        await signed_in.get(sent, wait=0.01)
    assert [each.kind for each in (await team.ana.token_list()).items] == ["api"]
