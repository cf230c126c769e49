"""The search index follows the writes, and nobody can tell."""

import pytest

from handoff.gateway.app import Gateway
from handoff.gateway.handoffs import indexing
from handoff.gateway.store import search_index
from tests.gateway.team import Team

pytestmark = pytest.mark.usefixtures("index_only_when_asked")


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


async def test_a_comment_on_a_large_handoff_rewrites_little_of_its_terms(database, team, sql, monkeypatch):
    def message(text):
        return {"parts": [{"text": text}]}

    paths = [f"src/file{number}.py" for number in range(2000)]
    words = " ".join(f"word{number}" for number in range(20_000))
    sent = await team.ana.create(goal="Large", changed_files=paths, message=message(words))
    await team.gateway.follow_up(indexing.catch_up)
    before = {str(row) for row in sql("SELECT rowid, terms FROM handoff_terms")}
    add, added = search_index.add, []
    monkeypatch.setattr(search_index, "add", lambda tx, *row: added.append(row) or add(tx, *row))

    await team.ana.comment(sent, text="quokka")
    await team.gateway.follow_up(indexing.catch_up)
    assert (len(before), len(added)) == (64, 1)
    for asked in ({"query": "quokka"}, {"query": "word19999"}, {"file": "src/file7.py"}):
        assert await team.ben.finds(**asked) == ["Large"]

    await team.ana.update(sent, changed_files=["only.py"])
    await team.gateway.follow_up(indexing.catch_up)
    assert [await team.ben.finds(file=path) for path in ("src/file7.py", "only.py")] == [[], ["Large"]]
    await team.ana.delete(sent)
    assert sql("SELECT count(*) FROM handoff_terms") == [(0,)]


async def test_overlaps_are_found_among_indexed_and_unindexed_work_alike(database, team):
    old, mine = [await team.ana.create(goal=goal, changed_files=["src/a.py"]) for goal in ("Old", "Mine")]
    await team.gateway.follow_up(indexing.catch_up)
    for number in range(25):
        await team.ana.create(goal="Unrelated", changed_files=[f"other{number}.py"])
    new = await team.ana.create(goal="New", changed_files=["src/a.py"])
    resumed = (await team.ben.resume(mine)).model_dump_json()
    assert old.code in resumed and new.code in resumed
