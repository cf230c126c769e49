"""Marking the recalled records that are disputed or may be outdated, and putting the newer one first."""

from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice

from handoff.gateway.base.terms import index_terms, query_terms
from handoff.gateway.engine.call import Call
from handoff.gateway.memory import changes, records, scoring
from handoff.gateway.memory.changes import Sign
from handoff.gateway.memory.claims import LONGEST_CLAIM
from handoff.gateway.memory.filters import Filters
from handoff.gateway.memory.scoring import Ranked
from handoff.gateway.store.tables import MemoryRow

_BEST = 5
Examined = tuple[Ranked, Sign, Ranked | None]


def with_doubts(call: Call, reach: Filters, ranked: Sequence[Ranked], limit: int, query: str = "") -> list[Ranked]:
    """The first `limit` records that may be answered from are examined, so answer from no others."""
    arranged = _arranged(ranked, limit, set(query_terms(query)), lambda each: _examined(call, reach, each))
    # The first is the most likely to be acted on, so what may have outdated it is quoted if it has no place of its own.
    if arranged and (newer := arranged[0].newer) and all(each.row.id != newer for each in arranged[:limit]):
        words = records.find(call, newer).content
        arranged[0] = arranged[0]._replace(newer_words=words if len(words) <= LONGEST_CLAIM else None)
    return arranged


def is_outdated(call: Call, reach: Filters, row: MemoryRow) -> bool:
    """Whether recall would say that it may be."""
    return bool(_examined(call, reach, Ranked(row, 0, None))[0].newer)


def marks(each: Ranked) -> list[str]:
    said = {"disputed by": each.disputed_by, "may be outdated by": each.newer}
    return [f"{words} {memory_id}" for words, memory_id in said.items() if memory_id]


def _examined(call: Call, reach: Filters, each: Ranked) -> Examined:
    """The record with its marks, and the newer one that the caller could be answered from."""
    row = each.row
    conflicts = records.conflicts_of(call, [row])
    each = each._replace(disputed_by=records.rivals(conflicts).get(row.id))
    both_hold = {side for c in conflicts if c.resolution in records.BOTH_HOLD for side in (c.old_id, c.new_id)}
    later = [(sign, new) for sign, new in changes.later_ones(call, row, reach.spaces) if new.id not in both_hold]
    allowed = scoring.answerable(call, reach, [new.seq for _, new in later])
    for sign, new in later:
        if new.seq in allowed:
            return each._replace(newer=new.id), sign, Ranked(new, 0, None, follows=row.id)
    return each, Sign.NONE, None


def _arranged(
    ranked: Sequence[Ranked], limit: int, asked: set[str], examine: Callable[[Ranked], Examined]
) -> list[Ranked]:
    """A newer record comes first if it fits the question as well, or plainly says that things changed. Otherwise it
    may be about something else, and waits its turn, which comes last if the question did not find it. The best
    matches only change places among themselves, so that a guess never costs one of them its place."""
    found = {each.row.seq: each for each in ranked}
    waiting, seen = deque(each for each in ranked if not each.excluded), set[int]()
    placed: list[Ranked] = []
    best = {each.row.seq for each in islice(waiting, _BEST)}
    while waiting and len(placed) < limit:
        newest_first: list[Ranked] = []
        each: Ranked | None = waiting.popleft()
        while each and each.row.seq not in seen and len(newest_first) <= limit:
            seen.add(each.row.seq)
            old, sign, each = examine(each)
            newest_first.insert(0, old)
            if each:
                each = found.get(each.row.seq, each)
                if len(best) < _BEST or not asked:
                    best.add(each.row.seq)
                fits = asked & index_terms(old.row.content) <= index_terms(each.row.content)
                if each.row.seq in best and (sign == Sign.ANNOUNCED or (fits and (sign == Sign.ALIKE or not placed))):
                    each = each._replace(score=max(each.score, old.score))
                else:
                    waiting.append(each)
                    break
        placed += newest_first
    return placed + [each for each in ranked if each.row.seq not in seen]
