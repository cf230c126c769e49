"""From matches in words and in meaning to records in order, with what was excluded on the way."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import bindparam, select

from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory import vectors
from handoff.gateway.memory.filters import TYPES, Filters, exclusion
from handoff.gateway.memory.index import matches
from handoff.gateway.memory.reasoner import Embedding
from handoff.gateway.store.sql import any_of, as_row, cached_query, spread
from handoff.gateway.store.tables import MemoryRow

_SPARE = 30
_MOST_EXCLUDED = 20
_CLOSE, _MOST_CLOSE = 0.9, 3  # So little between the best matches is a matter of length. Worth and age decide.
_NEAREST = 200
_MEANING = 0.4
"""The share of a fused relevance that comes from the vectors."""
_AT_ONCE = 50
_STANDING_PER_TYPE = 50
_STANDING = {"preference": 1.0, "procedure": 0.9, "lesson": 0.85, "fact": 0.85, "tool_note": 0.85, "summary": 0.6}
DAY = 86_400 * SECOND

_CHANGE_HALF_LIFE, _USE_HALF_LIFE = 180 * DAY, 60 * DAY
_SWAY = 0.4  # Worth takes at most this share off a score, so a far better match always comes first.


class Ranked(NamedTuple):
    row: MemoryRow
    score: float
    excluded: str | None
    disputed_by: str | None = None
    newer: str | None = None
    newer_words: str | None = None
    follows: str | None = None
    """The record that it may have outdated, if that is the only reason why it is here."""


def by_query(call: Call, reach: Filters, query: str, limit: int, meaning: Embedding | None = None) -> list[Ranked]:
    found = matches(call, reach, query)
    relevance = {match.seq: match.relevance for match in found}
    if meaning and (near := vectors.nearest(call, meaning, reach.spaces, _NEAREST)):
        relevance = _fused(relevance, dict(near))
    barred = [match.seq for match in found if match.excluded]
    allowed = sorted(relevance.keys() - barred, key=lambda seq: (-relevance[seq], -seq))
    for seq in allowed[1:_MOST_CLOSE]:
        if relevance[seq] >= _CLOSE * relevance[allowed[0]]:
            relevance[seq] = relevance[allowed[0]]
    ranked: list[Ranked] = []
    waiting, wanted = barred[:_MOST_EXCLUDED] + allowed, limit + _SPARE
    while waiting and sum(not each.excluded for each in ranked) < wanted:
        some, waiting = waiting[:_AT_ONCE], waiting[_AT_ONCE:]
        for *values, excluded in _rows(call, reach, some):
            row = as_row(MemoryRow, tuple(values))
            ranked.append(Ranked(row, score(relevance[row.seq], row, call.tx.now), excluded))
    return _best_first(ranked)


def by_worth(call: Call, reach: Filters) -> list[Ranked]:
    """Rank records by what they are worth. With no question: the most important records of each type, preferences
    first."""
    ranked = []
    for space in reach.spaces:
        for kind in TYPES:
            for values in call.tx.tuples(_important(reach.places), space=space, kind=kind, **reach.parameters):
                row = as_row(MemoryRow, values)
                ranked.append(Ranked(row, score(_STANDING[kind], row, call.tx.now), None))
    return _best_first(ranked)


def answerable(call: Call, reach: Filters, seqs: Collection[int]) -> set[int]:
    rows = _rows(call, reach, seqs) if seqs else []
    return {as_row(MemoryRow, tuple(values)).seq for *values, excluded in rows if not excluded}


def _best_first(ranked: list[Ranked]) -> list[Ranked]:
    return sorted(ranked, key=lambda each: (-each.score, -each.row.seq))


def _fused(words: dict[int, float], meaning: dict[int, float]) -> dict[int, float]:
    """A weighted sum keeps how far ahead a match is, which a fusion of ranks would lose."""
    best = max(meaning.values())
    floor = min(meaning.values()) if len(meaning) == _NEAREST else min(0, *meaning.values())
    scaled = {seq: (similarity - floor) / (best - floor or 1) for seq, similarity in meaning.items()}
    return {seq: (1 - _MEANING) * words.get(seq, 0) + _MEANING * scaled.get(seq, 0) for seq in words | scaled}


@cached_query
def _by_seq(places: int) -> Any:
    return select(memories, exclusion(places)).where(any_of(memories.c.seq, "seq", _AT_ONCE), readable_memory())


def _rows(call: Call, reach: Filters, seqs: Collection[int]) -> list[tuple[Any, ...]]:
    padded = spread("seq", [*seqs, *[0] * (_AT_ONCE - len(seqs))])
    return call.tx.tuples(_by_seq(reach.places), **padded, **reach.parameters)


@cached_query
def _important(places: int) -> Any:
    return (
        select(memories)
        .where(memories.c.space == bindparam("space"), memories.c.type == bindparam("kind"))
        .where(readable_memory(), exclusion(places).is_(None))
        .order_by(memories.c.importance.desc(), memories.c.seq.desc())
        .limit(_STANDING_PER_TYPE)
    )


# What a record is worth whatever the question, from 0 to 1. It orders close matches, and decides what is archived.


def worth(row: MemoryRow, now: int) -> float:
    trust = row.confidence * (1 if row.trust == "verified" else 0.5)
    feedback = (row.helpful + 1) / (row.helpful + row.unhelpful + 2)
    changed = _fading(now - row.updated_at, _CHANGE_HALF_LIFE)
    used = _fading(now - (row.last_used_at or row.learned_at), _USE_HALF_LIFE)
    return 0.2 * trust + 0.25 * row.importance + 0.2 * feedback + 0.15 * changed + 0.2 * used


def score(relevance: float, row: MemoryRow, now: int) -> float:
    return round(relevance * (1 - _SWAY + _SWAY * worth(row, now)), 4)


def _fading(age: int, half_life: int) -> float:
    """By whole days, so that asking twice gives the same order."""
    return float(0.5 ** (max(age, 0) // DAY * DAY / half_life))
