"""The search index follows the writes, and nobody can tell."""

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.engine import follow_ups
from handoff.gateway.handoffs import indexing
from tests.gateway.team import Team


@pytest.fixture(autouse=True)
def index_only_when_asked(monkeypatch):
    monkeypatch.setattr(follow_ups, "_DELAY_SECONDS", 3600)


async def test_a_search_gives_the_same_before_and_after_indexing(database, team, sql):
    async def results():
        asked = [{"query": word} for word in ("login", "quokka", "wombat", "login quokka")]
        return [await team.ben.finds(**each) for each in (*asked, {"file": "old.py"}, {"file": "src"})]

    changed = await team.ana.create(goal="Fix login", summary="The wombat", changed_files=["old.py"])
    await team.ana.create(goal="Indexed", summary="A login quokka", changed_files=["src/a.py"])
    await team.gateway.follow_up(indexing.catch_up)
    await team.ana.update(changed, summary="The quokka", changed_files=["src/new.py"])
    await team.ana.create(goal="New login", changed_files=["src/b.py"])
    await team.ana.create(goal="Private login", visibility="private", changed_files=["src/c.py"])
    await team.olga.create(goal="Other login", changed_files=["src/d.py"])
    assert sql("SELECT count(*) FROM handoff_terms") == [(2,)]

    before = await results()
    assert [len(found) for found in before] == [3, 2, 0, 3, 0, 3]
    await team.gateway.follow_up(indexing.catch_up)
    assert sql("SELECT count(*) FROM handoffs WHERE unindexed_seq IS NOT NULL") == [(0,)]
    assert await results() == before


@pytest.mark.parametrize("meanwhile", ["delete", "update"])
async def test_terms_that_were_worked_out_before_a_change_are_not_stored(database, team, sql, monkeypatch, meanwhile):
    sent, write = await team.ana.create(goal="The wombat"), team.gateway._store.write

    async def late(*job):
        monkeypatch.setattr(team.gateway._store, "write", write)
        await (team.ana.delete(sent) if meanwhile == "delete" else team.ana.update(sent, goal="The quokka"))
        return await write(*job)

    monkeypatch.setattr(team.gateway._store, "write", late)
    await team.gateway.follow_up(indexing.catch_up)
    assert sql("SELECT count(*) FROM handoff_terms") == [(0,)]
    assert await team.ana.finds("quokka") == ["The quokka"] * (meanwhile == "update")


async def test_no_write_splits_text_into_terms(team, monkeypatch):
    monkeypatch.setattr(indexing, "index_terms", None)
    sent = await team.ana.create(goal="Fix login")
    await team.ana.comment(sent, text="More")
    await team.ben.complete(sent, result="Done", lease=(await team.ben.resume(sent)).lease)
    monkeypatch.undo()
    assert await team.ana.finds("more") == ["Fix login"]


async def test_a_process_indexes_what_it_wrote_before_it_ends(database, settings, sql):
    async with Gateway(settings) as gateway:
        await Team(gateway).owner.create(goal="Fix login")
    assert sql("SELECT count(*) FROM handoff_terms") == [(1,)]
