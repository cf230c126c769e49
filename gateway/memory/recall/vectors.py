"""The records that are nearest in meaning to a query. The search is exact, so every database gives the same answer."""

import time
from collections.abc import Collection
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, select, text

from handoff.gateway.call import Call
from handoff.gateway.errors import Unavailable
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.embedding.operations import Waiting
from handoff.gateway.memory.embedding.storing import (
    HAS_PGVECTOR,
    answerable,
    keep,
    lacks_vector,
    on_postgresql,
    vectors,
)
from handoff.gateway.memory.reading import memories, readable
from handoff.gateway.memory.reasoning.provider import Embedding, ProviderFailed
from handoff.gateway.memory.recall.operations import RecallRequest
from handoff.gateway.memory.recall.reach import reach_of
from handoff.gateway.operation import Runs
from handoff.gateway.request import Request
from handoff.gateway.steps import Steps
from handoff.gateway.store.sql import any_of, cached_query, spread

if TYPE_CHECKING:
    from handoff.gateway.memory.embedding.encoder import Vector

_LEAST_SIMILARITY = 0.25  # Some record is always the nearest. Below this, it is about something else.
_COMPARED_AT_ONCE = 2048
_MOST_CAUGHT_UP = 500
_CATCH_UP_SECONDS, _CATCH_UP_SECONDS_BESIDE_CHORE = 2, 0.1


class _Backlog(NamedTuple):
    newest: list[Waiting]
    total: int
    seconds: float
    """How long a recall may spend on it."""


async def meaning_of(steps: Steps, query: str) -> Embedding | None:
    """Call it before the recall's transaction. What keeps the search from being complete becomes a notice."""
    if not (steps.rules.embeds and query):
        return None
    try:
        meaning = await steps.rules.embed(query, as_query=True)
        await _catch_up(steps, meaning.model)
    except ProviderFailed as failure:
        steps.notices.append(f"Recall matched words only: the embedding model {failure}.")
        return None
    return meaning


def nearest(call: Call, meaning: Embedding, spaces: Collection[str], limit: int) -> list[tuple[int, float]]:
    """Each record's `seq` and cosine similarity, best first."""
    where = {"subject": call.caller.subject, "model": meaning.model, **spread("space", spaces)}
    as_arrays = on_postgresql(call)
    if as_arrays and call.tx.value(HAS_PGVECTOR):
        found = call.tx.tuples(_by_pgvector(len(spaces)), wanted=str(meaning.vector.tolist()), limit=limit, **where)
    else:
        found = _compare(call.tx.run(_stored(len(spaces), as_arrays), where), meaning.vector, as_arrays, limit)
    return sorted((each for each in found if each[1] >= _LEAST_SIMILARITY), key=lambda each: -each[1])[:limit]


async def _catch_up(steps: Steps, model: str) -> None:
    """Embeds the newest records in reach that lack a vector. With no server, nothing else does."""
    backlog: _Backlog = await steps.run(_backlog, Runs.SCAN, model)
    left, deadline, items = backlog.total, time.monotonic() + backlog.seconds, []
    for each in backlog.newest:
        items.append(await each.embedded_by(steps.rules))
        if time.monotonic() > deadline:
            break
    if items:
        with suppress(Unavailable):  # A recall answers even while the store cannot be written.
            await steps.run(lambda write, request: keep(write, model, items), Runs.WRITE)
            left -= len(items)
    if left:
        steps.notices.append(f"{left:,} record(s) are not embedded yet, and were matched by their words only.")


def _backlog(call: Call, request: Request, model: str) -> _Backlog:
    here = RecallRequest(project_id=request.project_id, repository=request.repository)
    spaces = reach_of(call, here, any_tool=True).spaces
    rows = call.tx.tuples(_waiting(len(spaces)), subject=call.caller.subject, model=model, **spread("space", spaces))
    newest = [Waiting(seq=seq, fingerprint=fingerprint, content=content) for seq, fingerprint, content, _ in rows]
    has_chore = load(call.settings.embedding_model or "").has_chore
    seconds = _CATCH_UP_SECONDS_BESIDE_CHORE if has_chore else _CATCH_UP_SECONDS
    return _Backlog(newest, rows[0][-1] if rows else 0, seconds)


def _compare(cursor: Any, wanted: "Vector", as_arrays: bool, limit: int) -> list[tuple[int, float]]:
    import numpy as np

    best: list[tuple[int, float]] = []
    while rows := cursor.fetchmany(_COMPARED_AT_ONCE):
        matrix = np.frombuffer(b"".join(row[1] for row in rows), ">f4" if as_arrays else "<f2").reshape(len(rows), -1)
        if as_arrays:
            matrix = matrix[:, 6::2]  # PostgreSQL sends five words of header, and then a length before each number.
        similarities = matrix.astype(np.float32) @ wanted
        best += [(rows[index][0], float(similarities[index])) for index in np.argsort(-similarities)[:limit]]
    return best


def _in_reach(spaces: int) -> ColumnElement[bool]:
    return and_(any_of(memories.c.space, "space", spaces), readable())


def _vectors_in_reach(spaces: int, column: Any) -> Select[Any, Any]:
    embedded = and_(vectors.c.seq == memories.c.seq, vectors.c.model == bindparam("model"))
    return select(vectors.c.seq, column).join_from(memories, vectors, embedded).where(_in_reach(spaces), answerable())


@cached_query
def _waiting(spaces: int) -> Any:
    """Each row ends with how many there are in all."""
    lacking = select(memories.c.seq, func.count().over().label("total")).where(_in_reach(spaces), lacks_vector())
    newest = lacking.order_by(memories.c.seq.desc()).limit(_MOST_CAUGHT_UP).correlate(None).subquery()
    columns = select(memories.c.seq, memories.c.fingerprint, memories.c.content, newest.c.total)
    return columns.join_from(newest, memories, memories.c.seq == newest.c.seq).order_by(memories.c.seq.desc())


@cached_query
def _stored(spaces: int, as_arrays: bool) -> Select[Any, Any]:
    return _vectors_in_reach(spaces, func.array_send(vectors.c.vector) if as_arrays else vectors.c.vector)


@cached_query
def _by_pgvector(spaces: int) -> Select[Any, Any]:
    similarity = func.inner_product(text("CAST(memory_vectors.vector AS vector)"), text("CAST(:wanted AS vector)"))
    return _vectors_in_reach(spaces, similarity).order_by(text("2 DESC")).limit(bindparam("limit"))
