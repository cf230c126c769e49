"""BM25 over a bounded set of candidates, which the rarest terms choose, so that time hardly grows with the store."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.call import Call
from handoff.gateway.memory.reading import memories, readable
from handoff.gateway.memory.recall import vocabulary
from handoff.gateway.memory.recall.index import as_terms
from handoff.gateway.memory.recall.reach import Reach, exclusion
from handoff.gateway.memory.recall.tables import INDEX
from handoff.gateway.store.search_index import has_all, has_any
from handoff.gateway.store.sql import cached_query
from handoff.gateway.terms import query_terms

_RARE_ROOM = 400
_COMMON_ROOM = 200
_MOST_COMBINED = 5
_K1, _B = 0.6, 0.2  # Records are short, so repeats and length say little. See docs/memory-evaluation.md.


class Match(NamedTuple):
    seq: int
    relevance: float
    excluded: str | None


def matches(call: Call, reach: Reach, query: str) -> list[Match]:
    """Best first, the best at 1. Only the spaces in reach count towards a word's rarity."""
    words = query_terms(query)
    sizes = [size for space in reach.spaces if (size := vocabulary.size_of(call, space)) and size.terms]
    spelled = [dict(zip(vocabulary.terms_for(call, size.space, words), words, strict=True)) for size in sizes]
    word_of = {term: word for terms in spelled for term, word in terms.items()}
    counts = vocabulary.frequencies(call, word_of)
    if not counts:
        return []
    records, having = sum(size.records for size in sizes), Counter[str]()
    for term, count in counts.items():
        having[word_of[term]] += count
    rarity = {term: math.log(1 + (records - (n := having[word_of[term]]) + 0.5) / (n + 0.5)) for term in counts}
    usual_length = sum(size.terms for size in sizes) / records

    found = []
    for terms_here in spelled:
        rarest_first = sorted((term for term in terms_here if term in counts), key=counts.__getitem__)
        for seq, (stored, excluded) in _candidates(call, reach, rarest_first, counts).items():
            terms = as_terms(stored)
            damping = _K1 * (1 - _B + _B * len(terms) / usual_length)
            relevance = sum(rarity[term] * n / (n + damping) for term in rarest_first if (n := terms.count(term)))
            found.append(Match(seq, relevance, excluded))
    found.sort(key=lambda match: (-match.relevance, -match.seq))
    best = next((match.relevance for match in found if not match.excluded), found[0].relevance if found else 1)
    return [Match(seq, relevance / best, excluded) for seq, relevance, excluded in found]


@cached_query
def _holding(match: Any, places: int) -> Any:
    """The lists of common terms are cut short, so records that cannot be answered from take no room in them."""
    why = exclusion(places)
    return (
        select(INDEX.c.rowid, INDEX.c.terms, why)
        .join_from(INDEX, memories, memories.c.seq == INDEX.c.rowid)
        .where(match("terms", INDEX), readable(), *([why.is_(None)] if match is has_all else []))
        .order_by(INDEX.c.rowid.desc())
        .limit(bindparam("limit"))
    )


def _candidates(
    call: Call, reach: Reach, rarest_first: list[str], counts: dict[str, int]
) -> dict[int, tuple[Any, str | None]]:
    """Every record that holds a rare term, and then those that hold the most of the common ones."""
    found: dict[int, tuple[Any, str | None]] = {}

    def take(match: Any, terms: list[str] | tuple[str, ...], limit: int) -> None:
        rows = call.tx.tuples(_holding(match, reach.places), terms=" ".join(terms), limit=limit, **reach.parameters)
        found.update((seq, (stored, excluded)) for seq, stored, excluded in rows)

    rare, room = 0, _RARE_ROOM
    while rare < len(rarest_first) and (room := room - counts[rarest_first[rare]]) >= 0:
        rare += 1
    if rare:
        take(has_any, rarest_first[:rare], _RARE_ROOM)
    enough = len(found) + _COMMON_ROOM
    for terms in _most_telling_first(rarest_first[rare:][:_MOST_COMBINED]):
        if len(found) >= enough:
            break
        take(has_all, terms, _COMMON_ROOM)
    return found


def _most_telling_first(terms: list[str]) -> Iterator[tuple[str, ...]]:
    for count in range(len(terms), 0, -1):
        yield from combinations(terms, count)
