"""What a record is worth whatever the question, from 0 to 1. It orders close matches, and decides what is archived."""

from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.model import SECOND

DAY = 86_400 * SECOND

_CHANGE_HALF_LIFE, _USE_HALF_LIFE = 180 * DAY, 60 * DAY
_SWAY = 0.4  # Worth takes at most this share off a score, so a far better match always comes first.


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
