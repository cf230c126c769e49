"""The default provider: the rules, which transactions also call directly, and the local embedding model."""

import asyncio
import logging
from collections.abc import Sequence

from handoff.gateway.memory.conflicts.claims import claim_of, disagreement
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.reasoning import rules
from handoff.gateway.memory.reasoning.provider import Embedding, Finding, Passage, ProviderFailed
from handoff.gateway.memory.records import MemoryType
from handoff.gateway.settings import Settings

logger = logging.getLogger(__name__)

_LOADING_SECONDS = 30


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._embedding_model = settings.embedding_model or ""

    async def extract(self, passages: Sequence[Passage]) -> list[Finding]:
        return rules.extract(passages)

    async def reflect(self, passages: Sequence[Passage]) -> list[Finding]:
        return rules.reflect(passages)

    async def classify(self, contents: Sequence[str]) -> list[MemoryType]:
        return [rules.classify(content) for content in contents]

    async def contradicted(self, statement: str, others: Sequence[str]) -> list[int]:
        claim = claim_of(statement)
        return [place for place, other in enumerate(others) if disagreement(claim_of(other), claim)]

    @property
    def embeds(self) -> bool:
        return bool(self._embedding_model)

    async def embed(self, text: str, *, as_query: bool = False) -> Embedding:
        return await asyncio.to_thread(self._embed, text, as_query)

    def _embed(self, text: str, as_query: bool) -> Embedding:
        loading = load(self._embedding_model)
        if not loading.has_chore:
            loading.wait(_LOADING_SECONDS)
        if not (encoder := loading.encoder):
            raise ProviderFailed(loading.trouble)
        try:
            return Embedding(encoder.id, encoder.query(text) if as_query else encoder.record(text))
        except Exception as error:
            logger.error("The embedding model failed with %s", type(error).__name__)
            raise ProviderFailed("failed") from None

    async def word_pack(self, query: str, contents: Sequence[str]) -> str | None:
        return None  # A pack quotes its records.

    async def word_trace(self, explanation: str) -> str | None:
        return None
