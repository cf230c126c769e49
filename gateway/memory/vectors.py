"""Storing records' vectors, and finding the records that are nearest in meaning to a query.

The search is exact, so every database gives the same answer.
"""

import struct
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, bindparam, delete, exists, func, insert, select, text

from handoff.gateway.base.errors import Forbidden, Unavailable
from handoff.gateway.base.models import Reply, Request
from handoff.gateway.base.operation import Runs
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory.api import (
    VECTOR_BACKLOG,
    VECTOR_STORE,
    Backlog,
    BacklogRequest,
    Embedded,
    RecallRequest,
    StoreRequest,
    Waiting,
)
from handoff.gateway.memory.embedding import load
from handoff.gateway.memory.filters import filters_of
from handoff.gateway.memory.reasoner import Embedding, ProviderFailed, Reasoner
from handoff.gateway.memory.rules import reasoners
from handoff.gateway.memory.tables import VectorRow
from handoff.gateway.store.log import LAST_SEQ
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import table_of

if TYPE_CHECKING:
    from handoff.gateway.memory.encoder import Vector

_LEAST_SIMILARITY = 0.25  # Some record is always the nearest. Below this, it is about something else.
_COMPARED_AT_ONCE = 2048
_MOST_CAUGHT_UP = 500
_CATCH_UP_SECONDS, _CATCH_UP_SECONDS_BESIDE_JOB = 2, 0.1
vectors = table_of(VectorRow)

_AT_ONCE = 32


_REMOVE = Query(lambda: delete(vectors).where(vectors.c.seq == bindparam("seq")))
HAS_PGVECTOR = Query(lambda: select(text("to_regtype('vector') IS NOT NULL")))
_TRY_PGVECTOR = Query(
    lambda: text("DO $$ BEGIN CREATE EXTENSION IF NOT EXISTS vector; EXCEPTION WHEN OTHERS THEN NULL; END $$")
)
_ADD = Query(lambda: insert(vectors).inline().values({name: bindparam(name) for name in ("seq", "model", "vector")}))
_FINGERPRINT = Query(lambda: select(memories.c.fingerprint).where(memories.c.seq == bindparam("seq"), answerable()))
_WAITING = Query(
    lambda: (
        select(memories.c.seq, memories.c.fingerprint, memories.c.content)
        .where(memories.c.seq > bindparam("after"), lacks_vector())
        .order_by(memories.c.seq)
        .limit(_AT_ONCE)
    )
)


class _Backlog(NamedTuple):
    newest: list[Waiting]
    total: int
    seconds: float
    """How long a recall may spend on it."""


async def meaning_of(context: AsyncContext, query: str) -> Embedding | None:
    """Call it before the recall's transaction. What keeps the search from being complete becomes a notice."""
    if not (reasoners(context).rules.embeds and query):
        return None
    try:
        meaning = await reasoners(context).rules.embed(query, as_query=True)
        await _catch_up(context, meaning.model)
    except ProviderFailed as failure:
        context.notices.append(f"Recall matched words only: the embedding model {failure}.")
        return None
    return meaning


async def embed(record: Waiting, reasoner: Reasoner) -> Embedded:
    vector = (await reasoner.embed(record.content)).vector
    return Embedded(seq=record.seq, fingerprint=record.fingerprint, vector=vector.astype("<f2").tobytes().hex())


def nearest(call: Call, meaning: Embedding, spaces: Collection[str], limit: int) -> list[tuple[int, float]]:
    """Each record's `seq` and cosine similarity, best first."""
    where = {**call.caller.parameters, "model": meaning.model, **spread("space", spaces)}
    as_arrays = on_postgresql(call)
    if as_arrays and call.tx.value(HAS_PGVECTOR):
        found = call.tx.tuples(_by_pgvector(len(spaces)), wanted=str(meaning.vector.tolist()), limit=limit, **where)
    else:
        found = _compare(call.tx.run(_stored(len(spaces), as_arrays), where), meaning.vector, as_arrays, limit)
    return sorted((each for each in found if each[1] >= _LEAST_SIMILARITY), key=lambda each: -each[1])[:limit]


async def _catch_up(context: AsyncContext, model: str) -> None:
    """Embeds the newest records in reach that lack a vector. With no server, nothing else does."""
    backlog: _Backlog = await context.run(_backlog, Runs.SCAN, model)
    left, deadline, items = backlog.total, time.monotonic() + backlog.seconds, []
    for each in backlog.newest:
        items.append(await embed(each, reasoners(context).rules))
        if time.monotonic() > deadline:
            break
    if items:
        with suppress(Unavailable):  # A recall answers even while the store cannot be written.
            await context.run(lambda write, request: keep(write, model, items), Runs.WRITE)
            left -= len(items)
    if left:
        context.notices.append(f"{left:,} record(s) are not embedded yet, and were matched by their words only.")


def _backlog(call: Call, request: Request, model: str) -> _Backlog:
    here = RecallRequest(project_id=request.project_id, repository=request.repository)
    spaces = filters_of(call, here, any_tool=True).spaces
    rows = call.tx.tuples(_waiting(len(spaces)), **call.caller.parameters, model=model, **spread("space", spaces))
    newest = [Waiting(seq=seq, fingerprint=fingerprint, content=content) for seq, fingerprint, content, _ in rows]
    has_job = load(call.settings.embedding_model or "").has_job
    seconds = _CATCH_UP_SECONDS_BESIDE_JOB if has_job else _CATCH_UP_SECONDS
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
    return and_(any_of(memories.c.space, "space", spaces), readable_memory())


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


def answerable() -> ColumnElement[bool]:
    """Return the condition that a recall may answer from a record. Now or at some time in the past, which recall can
    ask about."""
    return and_(*(memories.c.status != status for status in ("pending", "deleted")), memories.c.trust != "rejected")


def lacks_vector() -> ColumnElement[bool]:
    return and_(answerable(), ~exists().where(vectors.c.seq == memories.c.seq, vectors.c.model == bindparam("model")))


def on_postgresql(call: Call) -> bool:
    return (call.settings.database_url or "").startswith("postgres")


@handles(VECTOR_BACKLOG)
def backlog(call: Call, request: BacklogRequest) -> Backlog:
    _require_gateway(call)
    log_at = call.tx.value(LAST_SEQ)
    rows = [] if log_at == request.unless_log_at else call.tx.tuples(_WAITING, after=request.after, model=request.model)
    return Backlog(items=[Waiting(seq=seq, fingerprint=mark, content=said) for seq, mark, said in rows], log_at=log_at)


@handles(VECTOR_STORE)
def store(write: Write, request: StoreRequest) -> Reply:
    _require_gateway(write)
    keep(write, request.model, request.items)
    return Reply()


def keep(write: Write, model: str, items: Iterable[Embedded]) -> None:
    as_array = on_postgresql(write)
    if as_array and not write.tx.value(HAS_PGVECTOR):
        write.tx.run(_TRY_PGVECTOR)
    for item in items:
        # It may have been reworded or forgotten while the model ran.
        if write.tx.value(_FINGERPRINT, seq=item.seq) == item.fingerprint:
            halves = bytes.fromhex(item.vector)
            vector = list(struct.unpack(f"<{len(halves) // 2}e", halves)) if as_array else halves
            write.tx.run(_REMOVE, seq=item.seq)
            write.tx.run(_ADD, seq=item.seq, model=model, vector=vector)


def remove(write: Write, seq: int) -> None:
    write.tx.run(_REMOVE, seq=seq)


def _require_gateway(call: Call) -> None:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself embeds records.")
