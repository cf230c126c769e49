"""What someone who has the key finds in the store's files, page by page, free space included."""

import random
import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from handoff.gateway.base.errors import Conflict
from handoff.gateway.engine import erasure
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


@pytest.mark.parametrize("table", ["small", "large"])
async def test_rows_that_moved_between_pages_leave_no_copy_behind(team, settings, sql, monkeypatch, table):
    monkeypatch.setattr(erasure, "MOST_REWRITTEN", 2000 if table == "small" else 399)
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


async def test_a_deleted_handoff_is_in_no_file_either(team, settings):
    words = (b"uuxwyvern", b"ebrafjord", b"ylophonk", b"abberwock")
    made = [await team.ana.create(goal=f"Count crate{number}") for number in range(20)]
    doomed = await team.ana.create(goal=FACT, summary="Zebrafjord is the buyer. " * 300, message="Xylophonk")
    await team.ana.complete(
        handoff_id=doomed.code, lease=(await team.ana.resume(handoff_id=doomed.code)).lease, result="Jabberwock"
    )
    assert [word for word in words if word in decrypted(settings)] == list(words)

    assert (await team.ana.delete(handoff_id=doomed.code)).notices == []
    assert [word for word in words if word in decrypted(settings)] == []
    assert (await team.ana.get(handoff_id=made[-1].code)).goal == "Count crate19"


async def test_a_long_read_delays_the_wiping_and_the_reply_says_so(team, settings, monkeypatch):
    monkeypatch.setattr(erasure, "_WAIT_FOR_READERS_MILLISECONDS", 10)
    about = {"memory_id": (await team.ana.memory_remember(content=FACT)).memory_id}
    with closing(find_database(settings).connect()) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM memories").fetchall()
        assert "again" in (await team.ana.memory_forget(**about)).notices[0]

    assert (await team.ana.memory_forget(**about)).notices == []
    assert b"uuxwyvern" not in decrypted(settings)


async def test_a_large_table_is_not_rewritten_and_the_reply_says_so(team, monkeypatch):
    monkeypatch.setattr(erasure, "MOST_REWRITTEN", 1)
    for content, warned in ((FACT, False), ("Another", True)):
        gone = await team.ana.memory_forget(memory_id=(await team.ana.memory_remember(content=content)).memory_id)
        assert any("too large" in notice for notice in gone.notices) is warned
