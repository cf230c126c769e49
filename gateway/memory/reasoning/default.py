"""The rules as a provider. What they do is in the modules that transactions call directly."""

from collections.abc import Sequence

from handoff.gateway.memory.reasoning import rules
from handoff.gateway.memory.reasoning.provider import Finding, Passage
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

    async def word_pack(self, query: str, contents: Sequence[str]) -> str | None:
        return None  # A pack quotes its records.

    async def word_trace(self, explanation: str) -> str | None:
        return None
