"""Saving and searching over stdio with the official MCP client, beside two memory servers.

The servers do different work. Handoff syncs each save and ranks whatever has any of the words. server-memory rewrites
one file without a sync, and matches substrings. basic-memory runs with keyword search only.
"""

import asyncio
import random
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import chain, islice, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from conformance.benchmark import mcp_peers, processes, prose
from conformance.benchmark.mcp_peers import Contender, Record, ToolCall
from conformance.benchmark.report import Effort, compare

_RECORDS = 1000
_SAVES_IN_A_ROUND = 10
_SEARCHES_IN_A_ROUND = 20
_PATIENCE_SECONDS = 180
_THREE_WORDS = re.compile(r"(?<= )[a-z]{3,} [a-z]{3,} [a-z]{3,}(?= )")
_CONTENDERS = {
    "Handoff": mcp_peers.handoff,
    "server-memory": mcp_peers.server_memory,
    "basic-memory": mcp_peers.basic_memory,
}


class _Note(NamedTuple):
    record: Record
    phrase: str
    """Four words that stand together in the text. No other record has the first."""

    @property
    def word(self) -> str:
        return self.phrase.split()[0]


class _Server(NamedTuple):
    contender: Contender
    client: Client

    async def call(self, call: ToolCall) -> tuple[float, str]:
        """Milliseconds, and the reply's text."""
        began = time.perf_counter()
        result = await self.client.call_tool(*call)
        elapsed = time.perf_counter() - began
        text = "".join(part.text for part in result.content if part.type == "text")
        if result.is_error:
            raise RuntimeError(f"{call[0]} answered {text[:300]}")
        return 1000 * elapsed, text

    async def find(self, note: _Note, query: str) -> float:
        elapsed, text = await self._search(query)
        if note.record.title not in text:
            raise LookupError(f"{self.contender.search_tool} did not find {note.record.title} by {query!r}.")
        return elapsed

    async def has_indexed(self, notes: Iterable[_Note]) -> None:
        """A server may index after it has answered, and must not do so while another is measured."""
        async with asyncio.timeout(_PATIENCE_SECONDS):
            for note in notes:
                while note.record.title not in (await self._search(note.word))[1]:
                    await asyncio.sleep(0.5)

    async def _search(self, query: str) -> tuple[float, str]:
        return await self.call((self.contender.search_tool, {"query": query}))


def run(effort: Effort, records: int = _RECORDS) -> None:
    figures = asyncio.run(_measure(effort, records))
    for work, times in figures.items():
        compare(f"MCP {work} over stdio, {records:,} records of 2 KB: median ms", times)


async def _measure(effort: Effort, records: int) -> dict[str, dict[str, list[float]]]:
    notes, choose = _notes(), random.Random(0)
    stored = list(islice(notes, records))
    rounds = [choose.sample(stored, 2 * _SEARCHES_IN_A_ROUND) for _ in range(effort.rounds)]
    figures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    async with AsyncExitStack() as running:
        servers = {name: await running.enter_async_context(_filled(name, stored)) for name in _CONTENDERS}
        for server in servers.values():
            await server.has_indexed(chain(*rounds))
        for wanted in rounds:
            new = list(islice(notes, _SAVES_IN_A_ROUND))
            for name, server in servers.items():
                times = {
                    "search for a word": [await server.find(note, note.word) for note in wanted[::2]],
                    "search for four words": [await server.find(note, note.phrase) for note in wanted[1::2]],
                    "save": [(await server.call(server.contender.save(note.record)))[0] for note in new],
                }
                await server.has_indexed(new)
                for work, each in times.items():
                    figures[work][name].append(median(each))
    return figures


@asynccontextmanager
async def _filled(name: str, notes: list[_Note]) -> AsyncIterator[_Server]:
    """Started in a git repository, as by a coding agent."""
    with TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        contender = _CONTENDERS[name](Path(scratch), [note.record for note in notes])
        (program, *words), folder = contender.command, processes.repository(Path(scratch, "project"))
        async with Client(stdio_client(StdioServerParameters(command=program, args=words, cwd=folder), log)) as client:
            server = _Server(contender, client)
            for call in contender.filling:
                await server.call(call)
            yield server


def _notes() -> Iterator[_Note]:
    """Each gets a made-up word in its second half, before three plain ones."""
    syllables = [consonant + vowel for consonant in "bdfgkmnprtvz" for vowel in "aou"]
    words = ["".join(parts) + "x" for parts in product(syllables, repeat=3)]
    random.Random(0).shuffle(words)
    for number, text in enumerate(prose.notes(2048 - len(words[0]) - 1)):
        if plain := _THREE_WORDS.search(text, len(text) // 2):
            at, word = plain.start(), words[number]
            yield _Note(Record(f"Note {number:05}", f"{text[:at]}{word} {text[at:]}"), f"{word} {plain[0]}")
