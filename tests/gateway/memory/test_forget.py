import asyncio

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Conflict, Forbidden
from tests.gateway.team import Team

FACT = "The merger with Quuxwyvern closes in March."


async def test_only_a_person_brings_a_forgotten_statement_back(team, database):
    saved = await team.ana.memory_remember(content=FACT)
    await team.ana.memory_forget(memory_id=saved.memory_id)

    again = "the merger  with QUUXWYVERN\ncloses in march!"
    for source in ("capture", "reflection", "import", "sync", "inferred"):
        with pytest.raises(Conflict, match="forgotten"):
            await team.ben.memory_remember(content=again, source=source)
    for scope in ("project", "user"):
        with pytest.raises(Conflict, match="forgotten"):
            await team.ben.using("codex").memory_remember(content=again, scope=scope)
    assert (await team.olga.memory_remember(content=again, source="import")).status == "active"
    assert (await team.ben.memory_remember(content=again)).status == "active"


async def test_the_author_or_an_admin_forgets_and_the_tombstones_say_who(team):
    first = await team.ana.memory_remember(content=FACT, tags=["deal"])
    second = await team.ben.memory_update(memory_id=first.memory_id, content="The merger is off")
    for member in (team.cy, team.ana):
        with pytest.raises(Forbidden, match="admin"):
            await member.memory_forget(memory_id=second.memory_id)

    gone = await team.adam.memory_forget(memory_id=second.memory_id)
    tombstones = (await team.rita.memory_list(status=["deleted"])).items
    assert [(each.content, each.tags, each.deleted_by) for each in tombstones] == [("", [], "adam")] * 2
    again = await team.adam.memory_forget(memory_id=second.memory_id)
    assert (again.deleted_at, again.erased) == (gone.deleted_at, [])


async def test_retired_copies_of_the_statement_go_with_it(team):
    first = await team.ana.memory_remember(content=FACT)
    await team.ana.memory_update(memory_id=first.memory_id, status="invalidated")
    second = await team.ana.memory_remember(content=FACT)

    assert set((await team.ana.memory_forget(memory_id=second.memory_id)).erased) == {first.memory_id, second.memory_id}


async def test_forgetting_one_side_of_a_conflict_frees_the_other(team):
    old = await team.ana.memory_remember(content="Use 5433", key="db.port")
    new = await team.ben.memory_remember(content="Use 6000", key="db.port")
    await team.ana.memory_forget(memory_id=old.memory_id)

    assert (await team.ben.memory_get(memory_id=new.memory_id)).status == "active"
    assert (await team.ben.memory_conflicts()).items == []


async def test_what_still_says_it_is_named(team):
    first, own = [await team.ana.memory_remember(content=FACT, scope=scope) for scope in ("project", "user")]
    await team.ben.memory_remember(content=FACT, scope="user")
    later = await team.ana.memory_update(memory_id=first.memory_id, content="The merger closes in April")

    gone = await team.ana.memory_forget(memory_id=first.memory_id)
    assert (gone.erased, gone.remaining) == ([first.memory_id], [own.memory_id, later.memory_id])
    assert later.memory_id in gone.notices[-1]


async def test_a_writer_forgets_their_own_correction_of_a_colleagues_record(team):
    first = await team.ana.memory_remember(content=FACT)
    second = await team.ben.memory_update(memory_id=first.memory_id, content="The merger is off")

    gone = await team.ben.memory_forget(memory_id=second.memory_id)
    assert (gone.erased, gone.remaining) == ([second.memory_id], [first.memory_id])
    assert (await team.ana.memory_get(memory_id=first.memory_id)).content == FACT


async def test_the_files_are_wiped_although_the_caller_leaves_just_after_the_commit(settings, monkeypatch):
    async with Gateway(settings) as gateway:
        owner, write = Team(gateway).owner, gateway._store.write
        saved = await owner.memory_remember(content="The quokka likes figs")

        async def leaving(*job):
            result = await write(*job)
            forgetting.cancel()
            return result

        monkeypatch.setattr(gateway._store, "write", leaving)
        forgetting = asyncio.create_task(owner.memory_forget(memory_id=saved.memory_id))
        await asyncio.wait([forgetting])
        assert forgetting.cancelled()
        await asyncio.gather(*gateway._uninterrupted)
        assert [log.stat().st_size for log in settings.home.glob("*-wal")] == [0]
