"""Token buckets by key, in this process's memory."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable


class Limiter:
    """Allows each key `burst` uses at once and `per_second` after that. Past `most_keys`, the idlest is forgotten."""

    def __init__(
        self, per_second: float, burst: float, *, most_keys: int = 50_000, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._per_second, self._burst, self._most_keys, self._clock = per_second, burst, most_keys, clock
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def wait(self, key: Hashable) -> int:
        """Whole seconds until the key has a use again; 0 if it has one now."""
        return self._wait(self._left(key, self._clock()))

    def take(self, key: Hashable) -> int:
        """Spends a use and returns 0, or returns the wait."""
        now = self._clock()
        left = self._left(key, now)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        self._buckets.move_to_end(key)
        if len(self._buckets) > self._most_keys:
            self._buckets.popitem(last=False)
        return self._wait(left)

    def _left(self, key: Hashable, now: float) -> float:
        left, then = self._buckets.get(key, (self._burst, now))
        return min(self._burst, left + max(0, now - then) * self._per_second)

    def _wait(self, left: float) -> int:
        return 0 if left >= 1 else math.ceil((1 - left) / self._per_second)
