"""What the gateway calls on itself to embed records. No door offers these."""

from typing import ClassVar

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.reasoning.provider import Reasoner
from handoff.gateway.model import Model
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Request


class BacklogRequest(Request):
    model: str
    after: int = 0
    unless_log_at: int | None = None


class Embedded(Model):
    seq: int
    fingerprint: str
    vector: str
    """Half floats, in hexadecimal."""


class Waiting(Model):
    seq: int
    fingerprint: str
    content: str

    async def embedded_by(self, provider: Reasoner) -> Embedded:
        vector = (await provider.embed(self.content)).vector
        return Embedded(seq=self.seq, fingerprint=self.fingerprint, vector=vector.astype("<f2").tobytes().hex())


class Backlog(Reply):
    items: list[Waiting]
    log_at: int


class StoreRequest(Request):
    credentials: ClassVar[tuple[str, ...]] = ("model", "items")  # Digits that redaction must not take for a key.

    model: str
    items: list[Embedded]


VECTOR_BACKLOG = Operation(
    "vector_backlog",
    "List records that lack a vector from this model.",
    BacklogRequest,
    Backlog,
    Scope.ADMIN,
    "memory.embedding.storing:backlog",
    Runs.SCAN,
)
VECTOR_STORE = Operation(
    "vector_store",
    "Keep the vectors of records that have not changed meanwhile.",
    StoreRequest,
    Reply,
    Scope.ADMIN,
    "memory.embedding.storing:store",
)
