import asyncio
from dataclasses import replace

import pytest

from handoff.adapters import mcp
from handoff.gateway.app import Gateway
from handoff.gateway.base.caller import ROLE_SCOPES, Scope
from handoff.gateway.base.errors import Conflict, Forbidden, IllegalTransition, InvalidInput, NotFound, TooLarge
from tests.gateway.team import Member, Team

FACT = "The staging database listens on port 5433."


async def listed(member, **filters):
    return [item.content for item in (await member.memory_list(**filters)).items]


async def test_each_scope_has_its_readers_and_writers(team, database):
    shared = await team.ana.memory_remember(content=FACT)
    own = await team.ana.memory_remember(content="Short answers", type="preference")
    await team.ana.memory_remember(content="Docker is rootless", scope="host", scope_id="Laptop")
    await team.ana.memory_remember(content="It needs -x", scope="tool", scope_id="tar")
    await team.ana.memory_remember(content="Mine is old", scope="tool", scope_id="tar", visibility="private")

    assert (shared.status, shared.trust, shared.project_id, own.project_id) == ("active", "verified", "shop", None)
    assert len(await listed(team.ana)) == 5
    assert await listed(team.ana, scope_id="laptop") == ["Docker is rootless"]
    assert await listed(team.rita) == ["It needs -x", FACT]
    assert await listed(team.olga) == []
    for outsider, memory in ((team.olga, shared), (team.adam, own), (team.owner, own)):
        for attempt in (outsider.memory_get, outsider.memory_forget):
            with pytest.raises(NotFound):
                await attempt(memory_id=memory.memory_id)
    reader = await team.join("rita", role="reader", scopes=["memory:write"])
    with pytest.raises(Forbidden):
        await reader.memory_update(memory_id=shared.memory_id, importance=1)
    with pytest.raises(Forbidden):
        await reader.memory_remember(content=FACT)


async def test_lists_page_and_take_their_words_as_text(team, database):
    for content in ("100% of src/a_b.py", "1000 of src/axb.py", "重启redis后连接超时"):
        await team.ana.memory_remember(content=content)

    assert await listed(team.ana, query="0% SRC/a_b") == ["100% of src/a_b.py"]
    assert await listed(team.ana, query="超时") == ["重启redis后连接超时"]
    first = await team.ana.memory_list(limit=2)
    assert await listed(team.ana, cursor=first.next_cursor) == ["100% of src/a_b.py"]


@pytest.mark.parametrize(
    ("given", "field"),
    [
        ({"content": "Log in with ghp_" + "a1B2c3D4e5F6" * 3}, "content"),
        ({"tags": ["ghp_" + "a1B2c3D4e5F6" * 3]}, "tags"),
        ({"scope": "host"}, "scope_id"),
        ({"scope_id": "laptop"}, "scope"),
        ({"scope": "user", "visibility": "project"}, "visibility"),
        ({"valid_from": "2020-02-01", "valid_until": "2020-01-01"}, "valid_until"),
    ],
)
async def test_secrets_and_nonsense_are_refused(team, given, field):
    with pytest.raises(InvalidInput, match=f"^{field}"):
        await team.ana.memory_remember(**{"content": FACT} | given)
    assert await listed(team.ana, status=["active", "pending", "expired"]) == []


async def test_duplicates_merge_and_near_ones_are_only_suggested(team, database):
    first = await team.ana.memory_remember(content="Invoices are exported nightly to the archive bucket.", tags=["a"])
    again = await team.ben.memory_remember(content="invoices are  exported nightly to the archive bucket", tags=["b"])
    near = await team.ben.memory_remember(content="Invoices are exported nightly to the archive bucket by a cron job")

    assert (again.outcome, again.memory_id, again.tags) == ("merged", first.memory_id, ["a", "b"])
    assert (near.outcome, [each.memory_id for each in near.similar]) == ("saved", [first.memory_id])


async def test_parallel_saves_of_one_statement_make_one_record(team):
    saved = await asyncio.gather(*(team.ana.memory_remember(content=FACT) for _ in range(8)))
    assert len({each.memory_id for each in saved}) == 1


async def test_a_second_value_for_a_key_overwrites_nothing(team):
    await team.ana.memory_remember(content="Use 5433", key="db.port")
    second = await team.ben.memory_remember(content="Use 6000", key="db.port")

    assert (second.outcome, second.status) == ("conflict", "pending")
    assert await listed(team.ana) == ["Use 5433"]
    with pytest.raises(IllegalTransition, match="conflict"):
        await team.ben.memory_update(memory_id=second.memory_id, status="active")


async def test_only_a_person_admits_a_candidate(team, clock):
    model = await team.join("ana", agent="codex")
    candidate = await model.memory_remember(content=FACT, source="inferred")
    about = {"memory_id": candidate.memory_id}
    assert (candidate.status, candidate.trust) == ("pending", "candidate")

    over_mcp = Member(team.gateway, replace(team.owner.caller, door=mcp.DOOR))
    for agent in (model, team.ana.using("codex"), over_mcp):
        with pytest.raises(Forbidden, match="A person"):
            await agent.memory_review(**about, decision="approve")
    with pytest.raises(IllegalTransition):
        await model.memory_update(**about, status="active")
    clock.advance(hours=1)
    approved = await team.owner.memory_review(**about, decision="approve")
    assert (approved.status, approved.trust) == ("active", "verified")
    assert approved.learned_at > candidate.learned_at


async def test_a_candidate_changes_nothing_until_it_is_approved(team):
    old = await team.ana.memory_remember(content=FACT)
    await team.ben.memory_remember(content=FACT, source="capture", do_not_answer_from=True)
    new = await team.ben.memory_remember(content="It moved", source="feedback", supersedes_memory_id=old.memory_id)
    assert (await team.ana.memory_get(memory_id=old.memory_id)).version == 1

    await team.ana.memory_review(memory_id=new.memory_id, decision="approve", content="Staging has no database")
    assert await listed(team.ana) == ["Staging has no database"]
    assert await listed(team.ana, status=["pending"]) == []


async def test_a_persons_save_does_not_wait_behind_a_candidate(team):
    await team.ana.memory_remember(content=FACT, source="capture")
    saved = await team.ana.memory_remember(content=FACT)

    assert (saved.status, saved.source) == ("active", "explicit")
    assert await listed(team.ana, status=["pending"]) == []


async def test_a_rejected_candidate_does_not_come_back(team):
    candidate = await team.ana.memory_remember(content=FACT, source="reflection")
    await team.ben.memory_review(memory_id=candidate.memory_id, decision="reject")

    with pytest.raises(Conflict, match="rejected"):
        await team.ana.memory_remember(content=FACT, source="reflection")
    with pytest.raises(IllegalTransition):
        await team.ana.memory_update(memory_id=candidate.memory_id, status="active")


async def test_skipping_review_takes_a_scope_of_its_own_and_is_audited(team):
    assert not any(Scope.MEMORY_SKIP_REVIEW in scopes for scopes in ROLE_SCOPES.values())
    for member in (team.ana, team.adam, team.owner):
        with pytest.raises(Forbidden, match="memory:skip_review"):
            await member.memory_remember(content=FACT, source="capture", skip_review=True)

    trusted = await team.join("pipeline", scopes=["memory:write", "memory:skip_review"])
    saved = await trusted.memory_remember(content=FACT, source="capture", skip_review=True)
    (event,) = (await team.adam.audit(project_id="shop", action=["memory_skip_review"])).items
    assert (saved.status, event.subject, event.detail["memory_id"]) == ("active", "pipeline", saved.memory_id)


async def test_memory_counts_toward_the_quota_until_it_is_forgotten(settings):
    async with Gateway(replace(settings, max_project_bytes=1000)) as gateway:
        ana = await Team(gateway).join("ana")
        first = await ana.memory_remember(content="apple " * 100)
        with pytest.raises(TooLarge, match="max_project_bytes"):
            await ana.memory_remember(content="pear " * 100)
        await ana.memory_forget(memory_id=first.memory_id)
        assert (await ana.memory_remember(content="pear " * 100)).status == "active"


async def test_a_handoff_is_as_private_as_the_memory_that_it_cites(team, database):
    shared, own = [await team.ana.memory_remember(content=FACT, scope=scope) for scope in ("project", "user")]
    for goal, memory in (("Open", shared), ("Hidden", own)):
        await team.ana.create(goal=goal, citations=[{"kind": "memory", "ref": memory.memory_id}])
    await team.ana.memory_forget(memory_id=shared.memory_id)

    assert (sorted(await team.ana.finds()), await team.ben.finds()) == (["Hidden", "Open"], ["Open"])
    with pytest.raises(NotFound):
        await team.ben.create(goal="Pry", citations=[{"kind": "memory", "ref": own.memory_id}])
