"""The default reasoner: deterministic rules, which transactions also call directly, and the local embedding model.

They need no model and no credentials.
"""

import asyncio
import logging
import re
from collections.abc import Iterator, Sequence

from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import AsyncContext
from handoff.gateway.engine.dispatcher import Dispatcher
from handoff.gateway.memory.api import MemoryType
from handoff.gateway.memory.claims import claim_of, disagreement
from handoff.gateway.memory.embedding import load
from handoff.gateway.memory.reasoner import Candidate, Embedding, Kind, Passage, ProviderFailed, Reasoner

_SIGNS: tuple[tuple[MemoryType, str], ...] = (
    ("preference", r"\b(?:i|the user) (?:\w+ )?(?:prefers?|likes?|dislikes?|hates?|wants?)\b|^(?:prefer|call me)\b"),
    ("lesson", r"^(?:lesson|dead end)\b|\b(?:learn(?:ed|t) that|turn(?:ed|s) out|root cause|did(?: not|n't) work)\b"),
    ("tool_note", r"^(?:the )?`[^`]+` (?:\w+ )?(?:needs|requires|fails|hangs|ignores|returns|only|does|cannot|can't)"),
    (
        "procedure",
        r"^(?:please )?(?:always|never|do not|don't|avoid|run|use|keep|make sure|before|after|first|from now on)\b"
        r"|^to \w+[^,:]{0,80}[,:]|\bmust\b",
    ),
)
_LASTING = re.compile(
    r"(?i)\b(?:always|never(?! ?mind)|from now on|going forward|prefers?|remember that|note that|by convention"
    r"|learn(?:ed|t) that|turn(?:ed|s) out|root cause|lesson|next time)\b"
)
_PREAMBLE = re.compile(r"(?i)^(?:also,? |and |please )*(?:remember|note) that ")
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|\n")
_LONGEST_SENTENCE = 500
_TYPES: dict[Kind, MemoryType] = {
    "constraint": "procedure",
    "decision": "fact",
    "dead_end": "lesson",
    "verified": "fact",
    "worked": "procedure",
}
logger = logging.getLogger(__name__)

_LOADING_SECONDS = 30


def classify(content: str) -> MemoryType:
    text = content.strip().lower().replace("’", "'")
    return next((type_ for type_, sign in _SIGNS if re.search(sign, text)), "fact")


def extract(passages: Sequence[Passage]) -> list[Candidate]:
    return [
        Candidate(sentence, classify(sentence), passage.citation)
        for passage in passages
        if passage.kind in ("request", "account")
        for sentence in _lasting(passage.text)
    ]


def reflect(passages: Sequence[Passage]) -> list[Candidate]:
    recorded = [Candidate(each.text, _type_of(each), each.citation) for each in passages if each.kind in _TYPES]
    return recorded + extract(passages)


def _type_of(passage: Passage) -> MemoryType:
    said = classify(passage.text)
    return said if said != "fact" and passage.kind in ("constraint", "verified") else _TYPES[passage.kind]


def _lasting(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(_QUOTED.sub("\n", text)):
        plain = " ".join(sentence.split()).lstrip("-*# ")
        if len(plain) <= _LONGEST_SENTENCE and plain.count(" ") > 1 and plain[-1] != "?" and _LASTING.search(plain):
            yield _PREAMBLE.sub("", plain)


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._embedding_model = settings.embedding_model or ""

    async def extract(self, passages: Sequence[Passage]) -> list[Candidate]:
        return extract(passages)

    async def reflect(self, passages: Sequence[Passage]) -> list[Candidate]:
        return reflect(passages)

    async def classify(self, contents: Sequence[str]) -> list[MemoryType]:
        return [classify(content) for content in contents]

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
        if not loading.has_job:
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


class Reasoners:
    """A gateway's reasoners. Whoever runs it sets `model`, if it is to reason with more than rules."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self.rules = Rules(dispatcher.settings)
        self.model: Reasoner | None = None


def reasoners(context: AsyncContext) -> Reasoners:
    return context.shared(Reasoners)
