"""The rules as a provider. What they do is in the modules that transactions call directly."""

import asyncio
from collections.abc import Sequence

from handoff.gateway.memory.conflicts.claims import claim_of, disagreement
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.reasoning import rules
from handoff.gateway.memory.reasoning.provider import Finding, Passage, ProviderFailed
from handoff.gateway.memory.records import MemoryType
from handoff.gateway.settings import Settings


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def extract(self, passages: Sequence[Passage]) -> list[Finding]:
        return rules.extract(passages)

    async def reflect(self, passages: Sequence[Passage]) -> list[Finding]:
        return rules.reflect(passages)

    async def classify(self, contents: Sequence[str]) -> list[MemoryType]:
        return [rules.classify(content) for content in contents]

    async def contradicted(self, statement: str, others: Sequence[str]) -> list[int]:
        claim = claim_of(statement)
        return [place for place, other in enumerate(others) if disagreement(claim_of(other), claim)]

    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        if not self._settings.embedding_model:
            return []
        loading = load(self._settings.embedding_model)
        await asyncio.to_thread(loading.wait, self._settings.reasoning_timeout)
        if not (encoder := loading.encoder):
            raise ProviderFailed(loading.trouble)
        return await asyncio.to_thread(lambda: [encoder.record(text).tolist() for text in texts])

    async def word_pack(self, query: str, contents: Sequence[str]) -> str | None:
        return None  # A pack quotes its records.

    async def word_trace(self, explanation: str) -> str | None:
        return None
