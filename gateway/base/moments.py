"""Reading a time as people type it, as programs send it, and as Handoff prints it."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from pydantic import ValidationError

from handoff.gateway.base.settings import parse_duration

ADD_A_UNIT = "a number alone could mean several things. Add a unit, as in 30d, or give a date such as 2027-01-05"

_CENTURY_SECONDS = 100 * 365 * 86_400
_LEAST_EPOCH_SECONDS = 10**8  # In 1973. A smaller number is more likely a count of days, or 20270105.
_YEAR = re.compile(r"19[7-9]\d|20\d\d")  # Not 3600, which means an hour to whoever sends it.
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_YEAR_LAST = re.compile(r"\d\d?[-/.] ?\d\d?(?:[-/.]|$)")
_DIRECTED = re.compile(r"in (.+)|(.+) ago", re.IGNORECASE)
_IN_WORDS = {"now": "0s", "just now": "0s", "in under a minute": "in 1m"}
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3} days)")  # As a page writes "in 1,095 days".
_ZONE_NAME = re.compile(r"(?<=\d) ?(?:UTC|GMT)$", re.IGNORECASE)
_DAYS = ("%Y-%m-%d", "%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_MONTHS = ("%Y-%m", "%b %Y", "%B %Y")
_LONGEST = 100


@dataclass(frozen=True)
class Reading:
    """How one kind of field reads what leaves something unsaid."""

    ends: bool
    """Whether a day, a month or a year stands for its last instant, and not its first."""
    ahead: bool
    """Which way a span points. One that says it points the other way is held as a negative span."""

    def read(self, value: Any, as_time: Callable[[Any], datetime]) -> datetime | timedelta:
        if isinstance(value, str | int | float) or type(value) is date:
            text = " ".join(str(value).split())
            if len(text) <= _LONGEST:
                if (span := self._span(text)) is not None:
                    return span
                if days := _days(text):
                    value = datetime.combine(days[self.ends], time.max if self.ends else time.min, UTC)
                else:
                    self._refuse_if_ambiguous(text, is_text=isinstance(value, str))
                    value = _ZONE_NAME.sub("Z", text) if isinstance(value, str) else value
        try:
            return as_time(value)
        except ValidationError:
            raise ValueError(
                "give a real date from 1970 on, such as 2027-01-05, a time such as 2027-01-05 17:00 UTC, "
                "or a span such as 3h"
            ) from None

    def write(self, moment: datetime | timedelta) -> str:
        if isinstance(moment, datetime):
            return moment.isoformat()
        span = f"{abs(moment.total_seconds()):.6f}s"
        return span if moment >= timedelta() else f"{span} ago" if self.ahead else f"in {span}"

    def _span(self, text: str) -> timedelta | None:
        text = _IN_WORDS.get(text.lower()) or _THOUSANDS.sub("", text)
        directed = _DIRECTED.fullmatch(text)
        seconds = parse_duration(directed[1] or directed[2] if directed else text)
        if isinstance(seconds, str):
            return None
        span = timedelta(seconds=min(seconds, _CENTURY_SECONDS))
        return -span if directed and bool(directed[1]) != self.ahead else span

    def _refuse_if_ambiguous(self, text: str, *, is_text: bool) -> None:
        """Programs send epoch seconds such as `since=1`, and in a URL or a flag that is text."""
        if self.ahead and is_text and is_small_number(text):
            raise ValueError(ADD_A_UNIT)
        if _YEAR_LAST.match(text) and not _NUMBER.fullmatch(text):
            raise ValueError("countries order the day and the month differently. Put the year first, as in 2027-01-05")


def is_small_number(text: str) -> bool:
    """Whether it is a number that no person would mean as a time."""
    return bool(_NUMBER.fullmatch(text)) and not _YEAR.fullmatch(text) and float(text) < _LEAST_EPOCH_SECONDS


def _days(text: str) -> tuple[date, date] | None:
    """Return the first and last day of a year, a month or a day that is given with no time."""
    if _YEAR.fullmatch(text):
        return date(int(text), 1, 1), date(int(text), 12, 31)
    for form in (*_DAYS, *_MONTHS) if ":" not in text else ():
        with suppress(ValueError):
            first = datetime.strptime(text.replace(",", ""), form).date()
            last = calendar.monthrange(first.year, first.month)[1] if form in _MONTHS else first.day
            return first, first.replace(day=last)
    return None
