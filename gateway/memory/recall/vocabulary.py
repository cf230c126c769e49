"""Memory's terms and how common they are.

A term is stored as a keyed digest of its space and its word. So one space's words never count in another's statistics
or fill its lists, and the index holds no text.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import blake2s
from typing import Any

from sqlalchemy import bindparam, delete, select, text

from handoff.gateway.call import Call, Write
from handoff.gateway.memory.recall.tables import SpaceRow, VocabularyRow
from handoff.gateway.store.sql import Query, any_of, cached_query, new_row, spread
from handoff.gateway.store.tables import table_of
from handoff.gateway.terms import index_terms

_AT_ONCE = 64

_vocabulary, _spaces = table_of(VocabularyRow), table_of(SpaceRow)
_SPACE = Query(lambda: select(_spaces).where(_spaces.c.space == bindparam("space")))


def words_of(content: str) -> list[str]:
    """With their repeats."""
    return [word for chunk in content.split() for word in index_terms(chunk)]


def terms_for(call: Call, space: str, words: Iterable[str]) -> list[str]:
    key = bytes.fromhex(call.key.digest("memory index", space))
    return [blake2s(word.encode(), key=key, digest_size=7).hexdigest() for word in words]


def size_of(call: Call, space: str) -> SpaceRow | None:
    return call.tx.row(SpaceRow, _SPACE, space=space)


@cached_query
def _frequencies(count: int) -> Any:
    return select(_vocabulary).where(any_of(_vocabulary.c.term, "term", count))


def frequencies(call: Call, terms: Collection[str]) -> dict[str, int]:
    """How many records hold each term, for those that any does."""
    return {
        f"{term:014x}": records
        for some in _in_parts(terms)
        for term, records in call.tx.tuples(_frequencies(len(some)), **some)
    }


@cached_query
def _adjust(count: int) -> Any:
    values = ", ".join(f"(:term{index}, :step)" for index in range(count))
    return text(
        f"INSERT INTO memory_vocabulary (term, records) VALUES {values} "
        "ON CONFLICT (term) DO UPDATE SET records = memory_vocabulary.records + excluded.records"
    )


@cached_query
def _drop_unused(count: int) -> Any:
    return delete(_vocabulary).where(any_of(_vocabulary.c.term, "term", count), _vocabulary.c.records == 0)


def count(write: Write, space: str, terms: Sequence[str], step: int) -> None:
    """Count one record in, with a step of 1, or out, with -1."""
    if size := size_of(write, space):
        write.tx.update(SpaceRow, size, records=size.records + step, terms=size.terms + step * len(terms))
    else:
        write.tx.insert(SpaceRow, new_row(SpaceRow, space=space, records=1, terms=len(terms), swept_at=write.tx.now))
    for some in _in_parts(set(terms)):
        write.tx.run(_adjust(len(some)), some | {"step": step})
        if step < 0:
            write.tx.run(_drop_unused(len(some)), some)


def _in_parts(terms: Collection[str]) -> Iterator[dict[str, Any]]:
    numbers = [int(term, 16) for term in terms]
    return (spread("term", numbers[at : at + _AT_ONCE]) for at in range(0, len(numbers), _AT_ONCE))
