"""Keeping memory's search index in step with its records. Handoffs have their own, so they never appear in recall."""

import json
from typing import Any

from sqlalchemy import bindparam, delete, insert, select

from handoff.gateway.call import Call, Write
from handoff.gateway.memory.embedding import storing
from handoff.gateway.memory.reading import memories
from handoff.gateway.memory.recall import vocabulary
from handoff.gateway.memory.recall.tables import INDEX
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.store.search_index import has_all, has_any, terms_in
from handoff.gateway.store.sql import Query, cached_query

_ALIKE = 0.5
_MOST_SIMILAR = 3
_MOST_COMPARED = 12

_is_record = INDEX.c.rowid == bindparam("seq")
_ADD = Query(lambda: insert(INDEX).values(rowid=bindparam("seq"), terms=terms_in("terms")))
_STORED = Query(lambda: select(INDEX.c.terms).where(_is_record))
_REMOVE = Query(lambda: delete(INDEX).where(_is_record))
_ACTIVE = Query(lambda: select(memories).where(memories.c.seq == bindparam("seq"), memories.c.status == "active"))
_NEXT = Query(
    lambda: (
        select(memories)
        .where(memories.c.seq > bindparam("after"), memories.c.status != "deleted")
        .order_by(memories.c.seq)
        .limit(500)
    )
)


def add(write: Write, row: MemoryRow) -> None:
    """Index a record as it now reads, whatever its status: the read path decides what may be answered from."""
    _remove_terms(write, row)
    terms = _terms(write, row)
    write.tx.run(_ADD, seq=row.seq, terms=" ".join(terms))
    vocabulary.count(write, row.space, terms, 1)


def remove(write: Write, row: MemoryRow) -> None:
    _remove_terms(write, row)
    storing.remove(write, row.seq)


def rebuild(write: Write) -> None:
    after = 0
    while rows := write.tx.rows(MemoryRow, _NEXT, after=after):
        for row in rows:
            add(write, row)
        after = rows[-1].seq


def as_terms(stored: str | list[str]) -> list[str]:
    return stored.split() if isinstance(stored, str) else stored


@cached_query
def _newest(match: Any) -> Any:
    return select(INDEX).where(match("terms", INDEX)).order_by(INDEX.c.rowid.desc()).limit(_MOST_COMPARED)


def similar(call: Call, row: MemoryRow) -> list[MemoryRow]:
    """Active records of the same space that share most of their terms with this one, the closest first."""
    terms = set(_terms(call, row))
    own = int(call.tx.value(_STORED, seq=row.seq) is not None)
    counts = vocabulary.frequencies(call, terms)
    shared = sorted((term for term in counts if counts[term] > own), key=lambda term: (counts[term], term))
    if not shared or len(shared) < _ALIKE * len(terms):
        return []
    # The word that differs may be the rarest, so no one term must be in every search.
    if sum(counts[term] for term in shared[:3]) <= _MOST_COMPARED:
        searches = [(has_any, shared[:3])]
    else:
        searches = [(has_all, shared[:2]), (has_all, shared[2:5])]
    likeness = {}
    for match, wanted in searches:
        for seq, stored in call.tx.tuples(_newest(match), terms=" ".join(wanted)) if wanted else ():
            theirs = set(as_terms(stored))
            if seq != row.seq and (share := len(terms & theirs) / len(terms | theirs)) >= _ALIKE:
                likeness[seq] = share
    closest = sorted(likeness, key=lambda seq: (-likeness[seq], -seq))
    found = (other for seq in closest for other in call.tx.rows(MemoryRow, _ACTIVE, seq=seq))
    return [other for other in found if other.space == row.space and not other.do_not_answer_from][:_MOST_SIMILAR]


def _terms(call: Call, row: MemoryRow) -> list[str]:
    about = row.scope_id if row.scope == "tool" else None
    text = " ".join([row.content, row.key or "", about or "", *json.loads(row.tags)])
    return vocabulary.terms_for(call, row.space, vocabulary.words_of(text))


def _remove_terms(write: Write, row: MemoryRow) -> None:
    if (stored := write.tx.value(_STORED, seq=row.seq)) is not None:
        write.tx.run(_REMOVE, seq=row.seq)
        vocabulary.count(write, row.space, as_terms(stored), -1)
