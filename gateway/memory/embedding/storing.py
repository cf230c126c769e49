"""Which records lack a vector, and keeping the ones that have been computed."""

import struct
from collections.abc import Iterable

from sqlalchemy import ColumnElement, and_, bindparam, delete, exists, insert, select, text

from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.memory.embedding.operations import Backlog, BacklogRequest, Embedded, StoreRequest, Waiting
from handoff.gateway.memory.embedding.tables import VectorRow
from handoff.gateway.memory.reading import memories
from handoff.gateway.store.log import LAST_SEQ
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import table_of

vectors = table_of(VectorRow)

_AT_ONCE = 32


def answerable() -> ColumnElement[bool]:
    """Now or at some time in the past, which recall can ask about."""
    return and_(*(memories.c.status != status for status in ("pending", "deleted")), memories.c.trust != "rejected")


def lacks_vector() -> ColumnElement[bool]:
    return and_(answerable(), ~exists().where(vectors.c.seq == memories.c.seq, vectors.c.model == bindparam("model")))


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


def on_postgresql(call: Call) -> bool:
    return (call.settings.database_url or "").startswith("postgres")


def backlog(call: Call, request: BacklogRequest) -> Backlog:
    _require_gateway(call)
    log_at = call.tx.value(LAST_SEQ)
    rows = [] if log_at == request.unless_log_at else call.tx.tuples(_WAITING, after=request.after, model=request.model)
    return Backlog(items=[Waiting(seq=seq, fingerprint=mark, content=said) for seq, mark, said in rows], log_at=log_at)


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
