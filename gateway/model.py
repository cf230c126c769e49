"""The base of every request and reply, and the scalar types that they share."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints

SECOND = 1_000_000
"""Stored times are microseconds since the epoch: both databases compare and return them unchanged."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DURATION = re.compile(r"\s*(\d{1,9}(?:\.\d+)?)\s*([smhdw])\s*", re.IGNORECASE)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Model(BaseModel):
    # A command uses a few of the models, so each is built on first use.
    model_config = ConfigDict(defer_build=True)


def to_time(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def to_micros(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1)


def say_time(time: datetime | int) -> str:
    return f"{to_time(time) if isinstance(time, int) else time:%Y-%m-%d %H:%M} UTC"


def parse_duration(value: Any) -> Any:
    """`90m` or `2h` in seconds; anything else is returned as it came."""
    match = _DURATION.fullmatch(value) if isinstance(value, str) else None
    return float(match[1]) * _UNIT_SECONDS[match[2].lower()] if match else value


def _in_utc(time: datetime) -> datetime:
    if not 1970 <= time.year <= 9000:
        raise ValueError("give a time between the years 1970 and 9000")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Seconds = Annotated[float, BeforeValidator(parse_duration)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255)]
"""A name or an id: short enough to index."""
