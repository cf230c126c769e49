"""Rate limits in this process's memory: requests a second, and streams and waits at once."""

import math
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from handoff.gateway.base.caller import Caller
from handoff.gateway.base.errors import RateLimited
from handoff.gateway.base.settings import Settings

_BURST_SECONDS = 2
_SECONDS_BETWEEN_RECORDS = 60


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


@dataclass(slots=True)
class RequestQuota:
    """One request from outside. It counts once, however many operations it takes."""

    address: str = ""
    counted: bool = False
    waiting: bool = False


REQUEST_QUOTA: ContextVar[RequestQuota | None] = ContextVar("visit", default=None)
"""Set by the server. The gateway's own work and local commands have none, and so are never limited."""


class CallerLimits:
    def __init__(self, settings: Settings) -> None:
        self._rate, self._most_waits = settings.rate_limit, settings.max_streams
        self._requests = Limiter(self._rate, self._rate * _BURST_SECONDS)
        self._records = Limiter(1 / _SECONDS_BETWEEN_RECORDS, 1)
        self._waits: Counter[tuple[str, str]] = Counter()

    def count(self, caller: Caller) -> None:
        visit = REQUEST_QUOTA.get()
        if visit is None or visit.counted or not self._rate:
            return
        if wait := self._requests.take(_key(caller, visit)):
            raise RateLimited(
                f"You are over the limit of {self._rate:,} requests a second (rate_limit). Try again in {wait} s.",
                retry_after=wait,
                limit="rate_limit",
            )
        visit.counted = True

    @contextmanager
    def waiting(self, caller: Caller) -> Iterator[None]:
        visit = REQUEST_QUOTA.get()
        if visit is None or visit.waiting:
            yield
            return
        key = _key(caller, visit)
        if self._waits[key] >= self._most_waits:
            raise RateLimited(
                f"You have {self._most_waits:,} streams and waits open, which is the limit (max_streams). Close one.",
                retry_after=1,
                limit="max_streams",
            )
        self._waits[key] += 1
        visit.waiting = True
        try:
            yield
        finally:
            visit.waiting = False
            self._waits[key] -= 1
            if not self._waits[key]:
                del self._waits[key]

    def worth_recording(self, caller: Caller, refusal: RateLimited) -> bool:
        """Return whether this refusal goes in the audit trail. A flood of requests must not become a flood of
        events."""
        return not self._records.take(
            (_key(caller, REQUEST_QUOTA.get() or RequestQuota()), refusal.details.get("limit"))
        )


def _key(caller: Caller, visit: RequestQuota) -> tuple[str, str]:
    """More tokens buy a subject no more room. Callers without a token are told apart by their address."""
    return caller.subject, "" if caller.token_id or caller.expires_at else visit.address
