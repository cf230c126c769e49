from contextlib import closing

import pytest

from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, NotFound
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.schema import migrating

OLD, NEW, THIRD = (f"The database port is {port}" for port in (5432, 6543, 7654))
REWORDED = "Our database still listens on port 5432"


async def answers(member, **situation):
    return {item.content for item in (await member.memory_recall(query="database port", **situation)).items}


async def disputes(member):
    return [(each.old.content, each.new.content) for each in (await member.memory_conflicts()).items]


async def dispute(first, second=None, **fields):
    old = await first.memory_remember(content=OLD)
    return old, await (second or first).memory_remember(content=NEW, **fields)


async def resolve(member, saved, resolution, **fields):
    return await member.memory_resolve_conflict(conflict_id=saved.conflict_id, resolution=resolution, **fields)


async def test_the_old_record_answers_while_the_new_one_waits(team, database):
    _, new = await dispute(team.ana, team.ben)

    assert (new.outcome, new.status) == ("conflict", "pending")
    assert await answers(team.cy) == {OLD}
    assert await disputes(team.rita) == [(OLD, NEW)]
    assert await disputes(team.olga) == []
    with pytest.raises(NotFound):
        await resolve(team.olga, new, "take_new")


@pytest.mark.parametrize(
    ("resolution", "fields", "statuses", "recalled"),
    [
        ("keep_old", {}, ("active", "invalidated"), {OLD}),
        ("take_new", {}, ("superseded", "active"), {NEW}),
        ("keep_both", {}, ("active", "active"), {OLD, NEW}),
        ("merge", {"content": THIRD}, ("superseded", "superseded"), {THIRD}),
        ("merge", {"content": NEW}, ("superseded", "active"), {NEW}),
        ("narrow_scope", {"scope": "host", "scope_id": "ci"}, ("active", "active"), {OLD}),
        ("narrow_scope", {"scope": "user"}, ("active", "invalidated"), {OLD}),
        ("drop_both", {}, ("invalidated", "invalidated"), set()),
    ],
)
async def test_each_way_out_is_taken_once_and_audited(team, sql, resolution, fields, statuses, recalled):
    _, new = await dispute(team.ana)

    resolved = await resolve(team.ana, new, resolution, **fields)

    assert (resolved.old.status, resolved.new.status) == statuses
    assert await answers(team.ben) == recalled
    assert await disputes(team.ana) == []
    ((subject, detail),) = sql("SELECT subject, detail FROM events WHERE action = 'memory_resolve_conflict'")
    assert subject == "ana" and resolution in detail and "port" not in detail
    with pytest.raises(Conflict, match="already"):
        await resolve(team.ana, new, "keep_old")


async def test_a_narrowed_record_answers_where_it_holds(team):
    _, new = await dispute(team.ana)
    await resolve(team.ana, new, "narrow_scope", scope="host", scope_id="CI")
    assert NEW in await answers(team.ben, host="ci")


@pytest.mark.parametrize(
    ("resolution", "fields"),
    [
        ("merge", {}),
        ("keep_old", {"content": THIRD}),
        ("narrow_scope", {}),
        ("narrow_scope", {"scope": "project"}),
        ("narrow_scope", {"scope": "host"}),
    ],
)
async def test_an_incomplete_resolution_changes_nothing(team, resolution, fields):
    _, new = await dispute(team.ana)
    with pytest.raises(InvalidInput):
        await resolve(team.ana, new, resolution, **fields)
    assert await disputes(team.ana) == [(OLD, NEW)]


async def test_one_key_holds_one_value(team):
    await team.ana.memory_remember(content="We deploy with Helm", key="deploy.tool")
    other = await team.ana.memory_remember(content="Kustomize ships it", key="Deploy.Tool")
    assert other.outcome == "conflict"


@pytest.mark.parametrize(
    "apart",
    [{"scope": "user"}, {"scope": "host", "scope_id": "ci"}, {"valid_from": "2100-01-01T00:00Z"}],
)
async def test_another_scope_or_time_is_no_conflict(team, apart):
    await team.ana.memory_remember(content=OLD, valid_until="2100-01-01T00:00Z")
    assert (await team.ana.memory_remember(content=NEW, **apart)).conflict_id is None
    assert (await team.olga.memory_remember(content=NEW)).conflict_id is None


async def test_a_resolution_needs_the_right_to_change_what_it_changes(team):
    _, new = await dispute(team.ana, team.ben)
    with pytest.raises(Forbidden):
        await resolve(team.rita, new, "keep_old")
    assert (await resolve(team.cy, new, "take_new")).new.status == "active"


@pytest.mark.parametrize(
    ("resolution", "fields"),
    [
        ("take_new", {}),
        ("keep_both", {}),
        ("merge", {"content": THIRD}),
        ("narrow_scope", {"scope": "tool", "scope_id": "psql"}),
    ],
)
async def test_only_a_person_lets_a_candidate_in(team, sql, resolution, fields):
    agent = await team.join("ana", agent="bot")
    _, new = await dispute(team.ana, agent)
    sql("UPDATE memories SET trust = 'candidate' WHERE status = 'pending'")

    with pytest.raises(Forbidden):
        await resolve(agent, new, resolution, **fields)
    assert await answers(team.ana) == {OLD}

    resolved = await resolve(team.ana, new, resolution, **fields)
    assert (resolved.merged or resolved.new).trust == "verified"


async def test_a_second_challenger_meets_the_winner(team, database):
    _, new = await dispute(team.ana)
    await team.ana.memory_remember(content=THIRD)

    await resolve(team.ana, new, "take_new")

    assert await disputes(team.ana) == [(NEW, THIRD)]
    assert await answers(team.ana) == {NEW}


async def test_a_challenger_meets_each_record_that_it_contradicts(team):
    _, new = await dispute(team.ana)
    await resolve(team.ana, new, "keep_both")
    third = await team.ana.memory_remember(content=THIRD)

    await resolve(team.ana, third, "keep_both")
    (last,) = (await team.ana.memory_conflicts()).items
    assert await answers(team.ana) == {OLD, NEW}

    await resolve(team.ana, last, "keep_both")
    assert await answers(team.ana) == {OLD, NEW, THIRD}


async def test_a_candidate_meets_its_conflict_once_it_is_approved(team):
    _, candidate = await dispute(team.ana, source="inferred")
    assert await disputes(team.ana) == []
    await team.ana.memory_review(memory_id=candidate.memory_id, decision="approve")
    assert await disputes(team.ana) == [(OLD, NEW)]


@pytest.mark.parametrize(
    ("resolution", "recalled"), [("drop_both", set()), ("take_new", {NEW}), ("keep_old", {REWORDED})]
)
async def test_a_conflict_follows_the_edits_of_its_record(team, database, resolution, recalled):
    old, new = await dispute(team.ana)
    for content in (THIRD, REWORDED):
        old = await team.ana.memory_update(memory_id=old.memory_id, content=content)
    assert await disputes(team.ana) == [(REWORDED, NEW)]
    assert f"disputed by {new.memory_id}" in (await team.ana.memory_recall(query="database")).pack

    await resolve(team.ana, new, resolution)

    assert (await disputes(team.ana), await answers(team.ana)) == ([], recalled)


@pytest.mark.parametrize("change", [{"content": NEW}, {"status": "invalidated"}, {"status": "archived"}])
async def test_a_record_that_gives_way_ends_its_conflict(team, change):
    old, _ = await dispute(team.ana)
    await team.ana.memory_update(memory_id=old.memory_id, **change)
    assert (await disputes(team.ana), await answers(team.ana)) == ([], {NEW})


async def test_an_upgrade_moves_an_open_conflict_to_the_edited_record(team, database, settings, sql):
    old, _ = edited, _ = await dispute(team.ana)
    for content in (THIRD, REWORDED):
        edited = await team.ana.memory_update(memory_id=edited.memory_id, content=content)
    sql(f"UPDATE memory_conflicts SET old_id = '{old.memory_id}'")
    sql("ALTER TABLE memories DROP COLUMN restated_seq")
    sql("UPDATE alembic_version SET version_num = '0008'")

    store = find_database(settings)
    with closing(store.connect()) as connection, migrating(store, connection) as upgrade:
        upgrade("0009")

    assert sql("SELECT old_id FROM memory_conflicts") == [(edited.memory_id,)]


async def test_a_dispute_is_marked_wherever_the_record_is_read_until_it_is_settled(team, database):
    old, new = await dispute(team.ana)

    async def marks():
        replies = [await team.ben.memory_recall(query="port"), await team.ben.continuity_bootstrap()]
        replies.append(await team.ben.memory_list())
        found = [await team.ben.memory_get(memory_id=old.memory_id), *(i for reply in replies for i in reply.items)]
        return {each.disputed_by_memory_id for each in found}, ["; " in reply.pack for reply in replies[:2]]

    assert await marks() == ({new.memory_id}, [True, True])
    await resolve(team.ana, new, "keep_both")
    assert await marks() == ({None}, [False, False])


@pytest.mark.parametrize(("forgotten", "recalled"), [(0, {NEW}), (1, {OLD})])
async def test_forgetting_a_side_ends_the_conflict(team, forgotten, recalled):
    sides = await dispute(team.ana)

    await team.ana.memory_forget(memory_id=sides[forgotten].memory_id)

    assert await disputes(team.ana) == []
    assert await answers(team.ana) == recalled
    history = await team.ana.memory_conflicts(resolved=True)
    assert [each.resolution for each in history.items] == ["lapsed"]
    assert sides[forgotten].content not in history.model_dump_json()
