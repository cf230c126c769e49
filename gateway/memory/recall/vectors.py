"""The records that are nearest in meaning to a query. The search is exact, so every database gives the same answer."""

import logging
import time
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, select, text

from handoff.gateway.call import Call, Write
from handoff.gateway.memory.embedding.loading import load
from handoff.gateway.memory.embedding.operations import Waiting
from handoff.gateway.memory.embedding.storing import (
    HAS_PGVECTOR,
    REMOVE,
    answerable,
    keep,
    lacks_vector,
    on_postgresql,
    vectors,
)
from handoff.gateway.memory.reading import memories, readable
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.store.sql import any_of, cached_query, spread

if TYPE_CHECKING:
    from handoff.gateway.memory.embedding.encoder import Encoder, Vector

logger = logging.getLogger(__name__)

_LEAST_SIMILARITY = 0.25  # Some record is always the nearest. Below this, it is about something else.
_COMPARED_AT_ONCE = 2048
_MOST_CAUGHT_UP = 500
_LOADING_SECONDS = 30
_CATCH_UP_SECONDS, _CATCH_UP_SECONDS_BESIDE_CHORE = 2, 0.1


def nearest(call: Call, query: str, spaces: Collection[str], limit: int) -> list[tuple[int, float]]:
    """Each record's `seq` and cosine similarity, best first. What keeps it from being complete becomes a notice."""
    if not call.settings.embedding_model or not query.strip():
        return []
    loading = load(call.settings.embedding_model)
    if not loading.has_chore:
        loading.wait(_LOADING_SECONDS)
    if not (encoder := loading.encoder):
        call.notices.append(f"Recall matched words only: the embedding model {loading.trouble}.")
        return []
    where = {"subject": call.caller.subject, "model": encoder.id, **spread("space", spaces)}
    waiting = call.tx.tuples(_waiting(len(spaces)), **where)
    seconds = _CATCH_UP_SECONDS_BESIDE_CHORE if loading.has_chore else _CATCH_UP_SECONDS
    try:
        wanted = encoder.query(query)
        found = [(seq, float(vector @ wanted)) for seq, vector in _catch_up(call, encoder, waiting, seconds)]
    except Exception as error:
        logger.error("The embedding model failed with %s", type(error).__name__)
        call.notices.append("Recall matched words only: the embedding model failed.")
        return []
    if left := waiting and waiting[0][-1] - len(found):
        call.notices.append(f"{left:,} record(s) are not embedded yet, and were matched by their words only.")
    as_arrays = on_postgresql(call)
    if as_arrays and call.tx.value(HAS_PGVECTOR):
        found += call.tx.tuples(_by_pgvector(len(spaces)), wanted=str(wanted.tolist()), limit=limit, **where)
    else:
        found += _compare(call.tx.run(_stored(len(spaces), as_arrays), where), wanted, as_arrays, limit)
    return sorted((each for each in found if each[1] >= _LEAST_SIMILARITY), key=lambda each: -each[1])[:limit]


def remove(write: Write, row: MemoryRow) -> None:
    write.tx.run(REMOVE, seq=row.seq)


def _catch_up(call: Call, encoder: "Encoder", rows: list[Any], seconds: float) -> list[tuple[int, "Vector"]]:
    """Embeds the newest records that lack a vector, for about that long. With no server, nothing else does."""
    deadline, made, items = time.monotonic() + seconds, [], []
    for seq, fingerprint, content, _ in rows:
        vector = encoder.record(content)
        made.append((seq, vector))
        items.append(Waiting(seq=seq, fingerprint=fingerprint, content=content).embedded(vector))
        if time.monotonic() > deadline:
            break
    if items:
        call.afterwards.append(lambda write: keep(write, encoder.id, items))
    return made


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
