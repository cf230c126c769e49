"""What one caller may ask of this process: requests a second, and streams and waits at once."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from handoff.gateway.access.caller import Caller
from handoff.gateway.errors import RateLimited
from handoff.gateway.limits.limiter import Limiter
from handoff.gateway.settings import Settings

_BURST_SECONDS = 2
_SECONDS_BETWEEN_RECORDS = 60


@dataclass(slots=True)
class Visit:
    """One request from outside. It counts once, however many operations it takes."""

    address: str = ""
    counted: bool = False
    waiting: bool = False


VISIT: ContextVar[Visit | None] = ContextVar("visit", default=None)
"""Set by the server. The gateway's own work and local commands have none, and so are never limited."""


class CallerLimits:
    def __init__(self, settings: Settings) -> None:
        self._rate, self._most_waits = settings.rate_limit, settings.max_streams
        self._requests = Limiter(self._rate, self._rate * _BURST_SECONDS)
        self._records = Limiter(1 / _SECONDS_BETWEEN_RECORDS, 1)
        self._waits: Counter[tuple[str, str]] = Counter()

    def count(self, caller: Caller) -> None:
        visit = VISIT.get()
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
        visit = VISIT.get()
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
        """A flood of requests must not become a flood of events."""
        return not self._records.take((_key(caller, VISIT.get() or Visit()), refusal.details.get("limit")))


def _key(caller: Caller, visit: Visit) -> tuple[str, str]:
    """More tokens buy a subject no more room. Callers without a token are told apart by their address."""
    return caller.subject, "" if caller.token_id or caller.expires_at else visit.address
