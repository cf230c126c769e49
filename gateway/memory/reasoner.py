"""The one boundary to whatever reasons about memory. A provider is given text and no store, and only proposes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from handoff.gateway.handoffs.packet import Citation
from handoff.gateway.memory.api import MemoryType

if TYPE_CHECKING:
    from handoff.gateway.memory.encoder import Vector

Kind = Literal["goal", "account", "request", "constraint", "decision", "dead_end", "verified", "worked"]


class Passage(NamedTuple):
    """One piece of a run, and where it came from."""

    kind: Kind
    text: str
    citation: Citation | None = None


class Candidate(NamedTuple):
    content: str
    type: MemoryType
    citation: Citation | None = None
    by_model: bool = False


class Embedding(NamedTuple):
    model: str
    """Vectors compare only if this is the same."""
    vector: "Vector"


class ProviderFailed(Exception):
    """A reasoner gave no answer. It is down, slow or answered nonsense. The message says which, and quotes nothing that
    was sent or received."""


class Reasoner(Protocol):
    async def extract(self, passages: Sequence[Passage]) -> list[Candidate]:
        """The lasting statements that were made in so many words."""

    async def reflect(self, passages: Sequence[Passage]) -> list[Candidate]:
        """What a later run should know from this one."""

    async def classify(self, contents: Sequence[str]) -> list[MemoryType]: ...

    async def contradicted(self, statement: str, others: Sequence[str]) -> list[int]:
        """The places of those others that cannot be true if the statement is."""

    @property
    def embeds(self) -> bool: ...

    async def embed(self, text: str, *, as_query: bool = False) -> Embedding:
        """Return a text's vector. Only for a provider that `embeds`."""

    async def word_pack(self, query: str, contents: Sequence[str]) -> str | None:
        """A short lead for a pack, if the records' own words can be bettered."""

    async def word_trace(self, explanation: str) -> str | None:
        """The same for the explanation of a trace."""
