"""Exponential backoff, for every retry and poll."""

import random

_MOST_STEPS = 64


def backoff(failures: int, first: float, longest: float, *, factor: float = 2, jitter: float = 0) -> float:
    """Return the seconds to wait after this many earlier failures. `jitter` adds up to that share, at random."""
    return min(first * factor ** min(failures, _MOST_STEPS) * random.uniform(1, 1 + jitter), longest)
