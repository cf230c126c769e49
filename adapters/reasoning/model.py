"""What a language model is asked, what it is shown, and the form that its answers must have."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from handoff.adapters.reasoning.client import ChatClient
from handoff.gateway.handoffs.budget import clip, size
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.memory.reasoning.default import Rules
from handoff.gateway.memory.reasoning.provider import Finding, Passage, ProviderFailed
from handoff.gateway.memory.records import MemoryType
from handoff.gateway.redaction import redact_text
from handoff.gateway.settings import Settings

# In bytes. With the answer, a question fits the 4,096 tokens that local servers often start with.
_ROOM, _LEAST_EACH = 8000, 200
_WAITED_ON_SECONDS = 5
"""For what only adds to a reply that is ready."""

_TYPES = (
    "Types: preference (what the user likes), procedure (how to do something), fact, "
    "tool_note (how a tool behaves), lesson (what experience taught), summary."
)
_EACH = (
    "Write each as one sentence that stands alone, in the passage's own words, and give that passage's id. "
    f"Leave out what matters to this task only. An empty list is a good answer. {_TYPES}"
)


class _Statement(BaseModel):
    passage: int
    content: str = Field(min_length=1, max_length=500)
    type: MemoryType


class Statements(BaseModel):
    statements: list[_Statement] = Field(max_length=10)


class Types(BaseModel):
    types: list[MemoryType] = Field(max_length=20)


class Contradicted(BaseModel):
    contradicted_ids: list[int] = Field(max_length=10)


class Summary(BaseModel):
    summary: str = Field(max_length=600)


class ModelReasoner(Rules):
    """Embeddings stay with the local model, so that recall never depends on a server."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._client = ChatClient(settings)

    async def extract(self, passages: Sequence[Passage]) -> list[Finding]:
        return await self._find("List the lasting preferences, rules and facts that these passages state.", passages)

    async def reflect(self, passages: Sequence[Passage]) -> list[Finding]:
        return await self._find("These passages are from a finished task. List what a later one should know.", passages)

    async def classify(self, contents: Sequence[str]) -> list[MemoryType]:
        answer = await self._client.ask(
            f"Give one type for each statement, in order. {_TYPES}", _shown(contents), Types
        )
        if len(answer.types) != len(contents):
            raise ProviderFailed("did not give one type for each statement")
        return answer.types

    async def contradicted(self, statement: str, others: Sequence[str]) -> list[int]:
        task = "Give the ids of the old statements that cannot be true if the new one is. Usually there are none."
        new, *old = _shown([statement, *others])
        data = {"new": new, "old": [{"id": place, "text": text} for place, text in enumerate(old)]}
        places = (await self._client.ask(task, data, Contradicted, _WAITED_ON_SECONDS)).contradicted_ids
        if not all(0 <= place < len(old) for place in places):
            raise ProviderFailed("named a statement that it was not shown")
        return places

    async def word_pack(self, query: str, contents: Sequence[str]) -> str | None:
        task = "Say in one or two sentences what the records say about the question. Use only the records' words."
        question, *records = _shown([query, *contents])
        data = {"question": question, "records": records}
        return (await self._client.ask(task, data, Summary, _WAITED_ON_SECONDS)).summary

    async def word_trace(self, explanation: str) -> str | None:
        task = "Say in one or two sentences why this search chose what it did. Use the report's words."
        return (await self._client.ask(task, {"report": _shown([explanation])[0]}, Summary, _WAITED_ON_SECONDS)).summary

    async def _find(self, task: str, passages: Sequence[Passage]) -> list[Finding]:
        texts = _shown([passage.text for passage in passages])
        data = [{"id": place, "kind": passages[place].kind, "text": text} for place, text in enumerate(texts)]
        answer = await self._client.ask(f"{task} {_EACH}", data, Statements)
        return [
            Finding(one_line(each.content), each.type, passages[each.passage].citation, by_model=True)
            for each in answer.statements
            if 0 <= each.passage < len(texts)
        ]


def _shown(texts: Sequence[str]) -> list[str]:
    """Redacted before it is cut, since half a secret is not recognised. Short texts leave their room to long ones."""
    clean = [redact_text(one_line(redact_text(text))) for text in texts[: _ROOM // _LEAST_EACH]]
    room = _ROOM
    for done, place in enumerate(sorted(range(len(clean)), key=lambda place: size(clean[place]))):
        clean[place] = clip(clean[place], room // (len(clean) - done))
        room -= size(clean[place])
    return clean
