"""The base of every request and reply, and the scalar types that they share."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    StringConstraints,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from handoff.gateway.settings import parse_duration

SECOND = 1_000_000
"""Stored times are microseconds since the epoch: both databases compare and return them unchanged."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CENTURY_SECONDS = 100 * 365 * 86_400


class Model(BaseModel):
    # A command uses a few of the models, so each is built on first use.
    model_config = ConfigDict(defer_build=True)


def to_time(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def to_micros(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1)


def say_time(time: datetime | int) -> str:
    return f"{to_time(time) if isinstance(time, int) else time:%Y-%m-%d %H:%M} UTC"


def _in_utc(time: datetime) -> datetime:
    if not 1970 <= time.year <= 9000:
        raise ValueError("give a time between the years 1970 and 9000")
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _time_or_span(value: Any, as_time: ValidatorFunctionWrapHandler) -> datetime | timedelta:
    seconds = parse_duration(value)
    if seconds is value:
        try:
            time: datetime = as_time(value)
        except ValidationError:
            raise ValueError("give a time from 1970 on, such as 2026-03-01T12:00Z, or a span such as 3h") from None
        return time
    return timedelta(seconds=min(seconds, _CENTURY_SECONDS))


def _say_moment(moment: datetime | timedelta) -> str:
    return f"{moment.total_seconds():.6f}s" if isinstance(moment, timedelta) else moment.isoformat()


def resolve(moment: datetime | timedelta, now: int, *, ago: bool = False) -> int:
    """A span counts from the gateway's clock, not the caller's."""
    if isinstance(moment, timedelta):
        return to_micros(to_time(now) + (-moment if ago else moment))
    return to_micros(moment)


Time = Annotated[datetime, AfterValidator(_in_utc)]
Moment = Annotated[Time, WrapValidator(_time_or_span), PlainSerializer(_say_moment, return_type=str)]
"""A time, or a span such as `2d`; `resolve` reads either."""
Seconds = Annotated[float, BeforeValidator(parse_duration)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255)]
"""A name or an id: short enough to index."""
