"""Memory's search index: its terms, how common they are, and BM25 over them.

Handoffs have their own, so they never appear in recall.
"""

import json
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from hashlib import blake2s
from itertools import accumulate, combinations
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, select, text

from handoff.gateway.base.terms import index_terms, query_terms
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory import vectors
from handoff.gateway.memory.filters import Filters, exclusion
from handoff.gateway.memory.tables import INDEX, SpaceRow, VocabularyRow
from handoff.gateway.store import search_index
from handoff.gateway.store.search_index import has_all, has_any, terms_in
from handoff.gateway.store.sql import Query, any_of, cached_query, new_row, spread
from handoff.gateway.store.tables import MemoryRow, table_of

_MOST_COMPARED = 24
_MOST_OVERLAPPING = 12
_FEW_RECORDS = 8
_MOST_WEIGHED = 64
_EMPTY_WORDS = index_terms(
    "use run need require keep get go make take all each every only also always never must just please before after "
    "out up per now since one two"
)
"""Two statements that share only these are not about the same thing."""

_is_record = INDEX.c.rowid == bindparam("seq")
_ADD = Query(lambda: insert(INDEX).values(rowid=bindparam("seq"), terms=terms_in("terms")))
_STORED = Query(lambda: select(INDEX.c.terms).where(_is_record))

_NEXT = Query(
    lambda: (
        select(memories)
        .where(memories.c.seq > bindparam("after"), memories.c.status != "deleted")
        .order_by(memories.c.seq)
        .limit(500)
    )
)
_AT_ONCE = 64

_vocabulary, _spaces = table_of(VocabularyRow), table_of(SpaceRow)
_SPACE = Query(lambda: select(_spaces).where(_spaces.c.space == bindparam("space")))
_RARE_ROOM = 400
_COMMON_ROOM = 200
_MOST_COMBINED = 5
_K1, _B = 0.6, 0.2  # Records are short, so repeats and length say little.


def add(write: Write, row: MemoryRow) -> None:
    """Index a record as it now reads, whatever its status: the read path decides what may be answered from."""
    _remove_terms(write, row)
    terms = terms_for(write, row.space, _words(row))
    write.tx.run(_ADD, seq=row.seq, terms=" ".join(terms))
    count(write, row.space, terms, 1)


def remove(write: Write, row: MemoryRow) -> None:
    _remove_terms(write, row)
    vectors.remove(write, row.seq)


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


class Overlap(NamedTuple):
    words: int
    share: float
    """Of the words of both, from 0 to 1. Rare words count for more."""
    rare_words: int


def overlapping(call: Call, row: MemoryRow, spaces: Sequence[str], least: float) -> dict[int, Overlap]:
    """By `seq`, the records of any status that share the most words with this indexed one, and at least that share."""
    words = sorted(set(_words(row)) - _EMPTY_WORDS)
    compared = words[:: len(words) // _MOST_WEIGHED + 1]
    word_of = {term: w for space in spaces for term, w in zip(terms_for(call, space, compared), compared, strict=True)}
    counts, having = frequencies(call, word_of), Counter[str]()
    for term, count in counts.items():
        having[word_of[term]] += count
    shared = sorted((term for term in counts if having[word_of[term]] > 1), key=lambda term: (counts[term], term))
    # A word that no other record has weighs no more than one that two share, or a small store would find no pair.
    weight = {word: 1 / math.sqrt(max(having[word], _FEW_RECORDS)) for word in compared}
    rare = [
        term
        for term, total in zip(shared, accumulate(map(counts.__getitem__, shared)), strict=True)
        if total <= _MOST_COMPARED
    ]
    # The word that differs may be the rarest, so no one term must be in every search.
    common = shared[len(rare) :]
    searches = [(has_any, rare), (has_all, common[:2]), (has_all, common[2:5])]
    empty, whole = {term for space in spaces for term in terms_for(call, space, _EMPTY_WORDS)}, sum(weight.values())
    found = {}
    for match, wanted in searches:
        for seq, stored in call.tx.tuples(_newest(match), terms=" ".join(wanted)) if wanted else ():
            theirs = set(as_terms(stored)) - empty
            both = [word_of[term] for term in theirs & word_of.keys()]
            share = min(1, sum(map(weight.__getitem__, both)) / whole * math.sqrt(len(words) / len(theirs)))
            if seq != row.seq and share >= least:
                found[seq] = Overlap(len(both), round(share, 9), sum(having[word] <= _FEW_RECORDS for word in both))
    return {seq: found[seq] for seq in sorted(found, key=lambda seq: (-found[seq].share, -seq))[:_MOST_OVERLAPPING]}


def _words(row: MemoryRow) -> list[str]:
    about = row.scope_id if row.scope == "tool" else None
    return words_of(" ".join([row.content, row.key or "", about or "", *json.loads(row.tags)]))


def _remove_terms(write: Write, row: MemoryRow) -> None:
    if (stored := write.tx.value(_STORED, seq=row.seq)) is not None:
        search_index.remove(write.tx, range(row.seq, row.seq + 1), index=INDEX)
        count(write, row.space, as_terms(stored), -1)


# Memory's terms and how common they are. A term is stored as a keyed digest of its space and its word. So one space's
# words never count in another's statistics or fill its lists, and the index holds no text.


def words_of(content: str) -> list[str]:
    """Return a text's words, with their repeats."""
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


class Match(NamedTuple):
    seq: int
    relevance: float
    excluded: str | None


def matches(call: Call, reach: Filters, query: str) -> list[Match]:
    """Score the records that match the query's words, best first, the best at 1. Only the spaces in reach count towards
    a word's rarity."""
    words = query_terms(query)
    sizes = [size for space in reach.spaces if (size := size_of(call, space)) and size.terms]
    spelled = [dict(zip(terms_for(call, size.space, words), words, strict=True)) for size in sizes]
    word_of = {term: word for terms in spelled for term, word in terms.items()}
    counts = frequencies(call, word_of)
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
        .where(match("terms", INDEX), readable_memory(), *([why.is_(None)] if match is has_all else []))
        .order_by(INDEX.c.rowid.desc())
        .limit(bindparam("limit"))
    )


def _candidates(
    call: Call, reach: Filters, rarest_first: list[str], counts: dict[str, int]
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
