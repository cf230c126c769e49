"""Notes of real technical English, cut from the Python manual that every Python has."""

import random
from collections.abc import Iterator
from pydoc_data.topics import topics


def notes(size: int = 2048, seed: int = 0) -> Iterator[str]:
    text, choose = " ".join(" ".join(topics.values()).split()).encode("ascii", "ignore").decode(), random.Random(seed)
    while True:
        start = choose.randrange(len(text) - size)
        note = text[start : start + size]
        yield f"{note[:70]}\n{note[71:]}"
