"""Whole questions among 10,000 and among 100,000 records, over HTTP: the time of one, and how often it hits."""

import asyncio
import json
import random
import time
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import accumulate, product
from statistics import mean

from conformance.benchmark.load import Connection, post_all
from conformance.benchmark.processes import Running, handoff
from conformance.benchmark.report import Effort, compare, show

_SIZES = (100_000, 10_000)
_MOST_RATIO = 3
_QUESTIONS = 100
_SYLLABLES = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aou"]
_WORDS = ["".join(parts) for parts in product(_SYLLABLES, repeat=3)]
# Zipf's law, from below the ranks of the stop words: the commonest word is in about one record of six.
_WEIGHTS = list(accumulate(1 / (rank + 10) for rank in range(len(_WORDS))))


def run(effort: Effort) -> None:
    choose = random.Random(0)
    records = [" ".join(_words(choose, choose.randint(8, 20))) for _ in range(max(_SIZES))]
    times: dict[str, list[float]] = {f"{size:,} records": [] for size in _SIZES}
    hits: dict[str, list[float]] = {name: [] for name in times}
    with ExitStack() as running:
        servers = [running.enter_context(handoff()) for _ in _SIZES]
        for server, size in reversed(list(zip(servers, _SIZES, strict=True))):
            started = time.perf_counter()
            saves = (json.dumps({"content": record}).encode() for record in records[:size])
            asyncio.run(post_all(f"{server.url}/memory/records", server.headers, saves, b'"outcome"'))
            print(f"\nSaved {size:,} records in {time.perf_counter() - started:.0f} s", flush=True)
        for _ in range(effort.rounds):
            for name, server, size in zip(times, servers, _SIZES, strict=True):
                milliseconds, hit_rate = asyncio.run(_ask(server, choose.sample(records[:size], _QUESTIONS), choose))
                times[name].append(milliseconds)
                hits[name].append(hit_rate)
    compare(f"Recall of a whole question: mean ms (the target is a ratio of at most {_MOST_RATIO})", times)
    show("Recall of a whole question: % with its record in the top 10", hits)
    large, small = map(mean, times.values())
    if large > _MOST_RATIO * small:
        raise SystemExit(f"Recall took {large / small:.1f} times as long in the larger store.")


def _words(choose: random.Random, count: int) -> list[str]:
    return choose.choices(_WORDS, cum_weights=_WEIGHTS, k=count)


def _question(record: str, choose: random.Random) -> str:
    """Any three of the record's words, common or rare, and two that it need not have."""
    words = [*choose.sample(record.split(), 3), *_words(choose, 2)]
    choose.shuffle(words)
    return "What did the {} {} do about the {} when we {} our {}?".format(*words)


async def _ask(server: Running, wanted: Sequence[str], choose: random.Random) -> tuple[float, float]:
    bodies = [json.dumps({"query": _question(record, choose)}).encode() for record in wanted]
    async with Connection(f"{server.url}/memory/recall", server.headers) as connection:
        started = time.perf_counter()
        answers = [await connection.post(body, b'"items"') for body in bodies]
        elapsed = time.perf_counter() - started
    found = ([item["content"] for item in json.loads(answer)["items"]] for answer in answers)
    hits = sum(record in contents for record, contents in zip(wanted, found, strict=True))
    return 1000 * elapsed / len(wanted), 100 * hits / len(wanted)
