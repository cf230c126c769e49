import random
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from handoff.gateway.errors import Conflict, Forbidden
from handoff.gateway.store.databases import find_database

FACT = "The merger with Quuxwyvern closes in March."
PAGE, RESERVE, SALT, WAL_HEADER, FRAME_HEADER = 4096, 80, 16, 32, 24


def decrypted(settings):
    """Every page of the file and of its log, free or stale ones too, as someone with the key could read them."""
    database = find_database(settings)
    main, log = database.path.read_bytes(), Path(f"{database.path}-wal").read_bytes()
    pages = [(at == 0, main[at : at + PAGE]) for at in range(0, len(main), PAGE)]
    for at in range(WAL_HEADER, len(log), FRAME_HEADER + PAGE):
        pages.append((int.from_bytes(log[at : at + 4]) == 1, log[at + FRAME_HEADER : at + FRAME_HEADER + PAGE]))
    plain = b""
    for first, page in pages:
        cipher = Cipher(algorithms.AES(database.key), modes.CBC(page[-RESERVE:][:16]))
        plain += cipher.decryptor().update(page[SALT if first else 0 : -RESERVE])
    return plain.lower()


async def test_a_forgotten_statement_is_in_no_file_even_with_the_key(team, settings):
    words = (b"uuxwyvern", b"ebrafjord", b"ylophonk", b"abberwock")
    long_ago = await team.ana.memory_remember(content="Zebrafjord is the buyer. " * 300, key="xylophonk")
    for number in range(40):
        await team.ben.memory_remember(content=f"Shelf {number} holds crate{number}")
    latest = await team.ana.memory_update(memory_id=long_ago.memory_id, content=FACT, tags=["jabberwock"])
    trace_id = (await team.ben.memory_recall(query=FACT)).trace_id
    assert [word for word in words if word in decrypted(settings)] == list(words)

    gone = await team.ana.memory_forget(memory_id=latest.memory_id)
    with pytest.raises(Conflict):
        await team.ana.memory_remember(content=FACT, source="capture")

    assert set(gone.erased) == {latest.memory_id, long_ago.memory_id}
    left = decrypted(settings)
    assert [word for word in words if word in left] == []
    assert b"crate39" in left
    assert "Quuxwyvern" not in repr(await team.ben.memory_trace(trace_id=trace_id))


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


async def test_rows_that_moved_between_pages_leave_no_copy_behind(team, settings, sql, monkeypatch):
    monkeypatch.setattr("handoff.gateway.store.databases._LARGEST_REWRITTEN", 0)  # As in a file too large to vacuum.
    chance, ids = random.Random(1), []
    for number in range(400):
        ids.append((await team.ana.memory_remember(content=f"mark{number}x " * chance.randint(1, 40))).memory_id)
        if number % 2:
            await team.ana.memory_update(memory_id=chance.choice(ids), tags=["t" * chance.randint(1, 250)])
    sql("PRAGMA wal_checkpoint(TRUNCATE)")
    seen = Counter(re.findall(rb"(?<![x] )mark(\d+)x", decrypted(settings)))
    copied = [int(number) for number, copies in seen.most_common(10) if copies > 1]
    assert copied

    for number in copied:
        await team.ana.memory_forget(memory_id=ids[number])
    assert {int(each) for each in re.findall(rb"mark(\d+)x", decrypted(settings))} == set(range(400)) - set(copied)


async def test_a_long_read_delays_the_wiping_and_the_reply_says_so(team, settings):
    about = {"memory_id": (await team.ana.memory_remember(content=FACT)).memory_id}
    with closing(find_database(settings).connect()) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM memories").fetchall()
        assert "again" in (await team.ana.memory_forget(**about)).notices[0]

    assert (await team.ana.memory_forget(**about)).notices == []
    assert b"uuxwyvern" not in decrypted(settings)


async def test_a_large_table_is_not_rewritten_and_the_reply_says_so(team, monkeypatch):
    monkeypatch.setattr("handoff.gateway.memory.keeping.wiping.MOST_REWRITTEN", 1)
    for content, warned in ((FACT, False), ("Another", True)):
        gone = await team.ana.memory_forget(memory_id=(await team.ana.memory_remember(content=content)).memory_id)
        assert any("too large" in notice for notice in gone.notices) is warned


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
