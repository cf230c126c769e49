"""What someone who has the key finds in the store's files, page by page, free space included."""

import asyncio
import random
from contextlib import closing

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from handoff.gateway.store.databases import find_database

PAGE, RESERVED, WAL_HEADER, FRAME_HEADER = 4096, 80, 32, 24


def decrypted(store):
    main, wal = store.path.read_bytes(), store.path.with_name(store.path.name + "-wal").read_bytes()
    pages = [main[at : at + PAGE] for at in range(0, len(main), PAGE)]
    pages += [wal[at : at + PAGE] for at in range(WAL_HEADER + FRAME_HEADER, len(wal), PAGE + FRAME_HEADER)]
    return b"".join(
        Cipher(algorithms.AES(store.key), modes.CBC(page[-RESERVED:][:16])).decryptor().update(page[:-RESERVED])
        for page in pages
    )


async def test_forgotten_statements_are_in_no_page_of_a_much_used_store(team, settings):
    store, choose = find_database(settings), random.Random(1)
    words = [f"zq{number:04}vx" for number in range(300)]
    saved = await asyncio.gather(
        *(
            team.ana.memory_remember(content=f"{word} " * choose.choice([1, 3, 8, 20, 30, 600]), key=word)
            for word in words
        )
    )
    for _ in range(10):  # Rows grow as they are used, and so move between pages.
        await team.ana.memory_recall(query=" ".join(choose.sample(words, 30)), limit=30, budget=50_000)
    assert all(word.encode() in plain for plain in [decrypted(store)] for word in words)

    doomed = choose.sample(range(len(words)), 150)
    for at in range(0, len(doomed), 50):
        await asyncio.gather(
            *(team.ana.memory_forget(memory_id=saved[each].memory_id) for each in doomed[at : at + 50])
        )
    plain = decrypted(store)
    assert {each for each, word in enumerate(words) if word.encode() not in plain} == set(doomed)


async def test_a_long_read_only_puts_the_erasure_off(team, settings, monkeypatch):
    monkeypatch.setattr("handoff.gateway.store.store._ERASING_PATIENCE_SECONDS", 0.01)
    store = find_database(settings)
    saved = await team.ana.memory_remember(content="The quokka sleeps")
    with closing(store.connect()) as backup:
        backup.execute("BEGIN").execute("SELECT count(*) FROM memories").fetchall()
        await team.ana.memory_forget(memory_id=saved.memory_id)
        assert b"quokka" in decrypted(store)
    await team.ana.create(goal="Anything")
    assert b"quokka" not in decrypted(store)
