import asyncio

import pytest

from handoff.gateway.errors import Forbidden, InvalidInput, Unauthenticated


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


async def test_only_the_owner_makes_tokens(team):
    for member in (team.ana, team.adam, await team.join("owner", role="writer")):
        with pytest.raises(Forbidden):
            await member.token_create(subject="owner", role="admin")


async def test_a_tokens_agent_overrides_a_claimed_one_and_both_are_recorded(team):
    bot = await team.join("ana", agent="review-bot")
    seen = await team.ben.get(await bot.create(goal="G", from_agent="codex"))
    assert seen.source_agent == "review-bot"
    assert vars(seen.created_by) == {"subject": "ana", "agent": "review-bot", "claimed_agent": "codex", "door": "http"}
