"""The bases of every request and reply, and the scalar types that they share."""

import time
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WrapValidator,
)

from handoff.gateway.base.moments import Reading
from handoff.gateway.base.redaction import Redaction, redact
from handoff.gateway.base.settings import Settings, parse_duration

SECOND = 1_000_000
"""Stored times are microseconds since the epoch: both databases compare and return them unchanged."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The years 1970 to 9000 in any zone. They are instants, so that a time is still valid once it is stored in UTC.
_EARLIEST, _LATEST = datetime(1969, 12, 31, tzinfo=UTC), datetime(9001, 1, 2, tzinfo=UTC)
Seconds = Annotated[float, BeforeValidator(parse_duration)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, max_length=255)]
"""A name or an id: short enough to index."""
Limit = Annotated[int, Field(ge=1, description="Items in a page, at most max_page (100).")]


class Model(BaseModel):
    # A command uses a few of the models, so each is built on first use.
    model_config = ConfigDict(defer_build=True)

    @classmethod
    def coerce(cls, value: Any, as_usual: Callable[[Any], Any]) -> Any:
        """Return a loosely written value as this model's fields. See `engine/coercion.py`."""
        return as_usual(value)

    @classmethod
    def coerce_argument(cls, name: str, value: Any) -> tuple[str, Any]:
        """Return an argument of a request as the field that it stands for, where an alias is not enough."""
        return name, value

    @classmethod
    def ignored_arguments(cls) -> Collection[str] | None:
        """Return the unknown arguments to drop, if the rest are kept under `extra`. With None, any is refused."""
        return None


def to_time(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def to_micros(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1)


def say_time(time: datetime | int) -> str:
    return f"{to_time(time) if isinstance(time, int) else time:%Y-%m-%d %H:%M} UTC"


def _in_utc(time: datetime) -> datetime:
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    if not _EARLIEST < time < _LATEST:
        raise ValueError("give a time between the years 1970 and 9000")
    return time.astimezone(UTC)


def resolve(moment: datetime | timedelta, now: int, *, ago: bool = False) -> int:
    """A span counts from the gateway's clock, not the caller's."""
    if isinstance(moment, timedelta):
        return to_micros(to_time(now) + (-moment if ago else moment))
    return to_micros(moment)


Time = Annotated[datetime, AfterValidator(_in_utc)]
_START, _END, _DEADLINE = (
    Reading(ends=False, ahead=False),
    Reading(ends=True, ahead=False),
    Reading(ends=True, ahead=True),
)
Moment = Annotated[Time, WrapValidator(_START.read), PlainSerializer(_START.write, return_type=str)]
"""A time, or a span such as `2d` for that long ago; `resolve` reads either. A bare date means its start."""
Until = Annotated[Time, WrapValidator(_END.read), PlainSerializer(_END.write, return_type=str)]
"""The last moment that a past period includes, so a bare date means its end."""
Deadline = Annotated[Time, WrapValidator(_DEADLINE.read), PlainSerializer(_DEADLINE.write, return_type=str)]
"""When something ends: a span counts ahead, and a bare date means its end."""


class Repository(Model):
    """The git repository that the caller works in."""

    name: Label
    """What people call it."""
    keys: list[Label] = Field(min_length=1, max_length=4, description="What identifies it in every clone, best first.")
    branch: Label | None = None
    """The branch that is checked out."""


class Request(Model):
    model_config = ConfigDict(extra="forbid")
    aliases: ClassVar[Mapping[str, str]] = {"project": "project_id"}
    credentials: ClassVar[tuple[str, ...]] = ()
    """Fields that are meant to hold a secret. They are not redacted, so a handler must seal or hash them."""
    counted: ClassVar[bool] = True
    """Whether the limits on counts apply. They do to all that a caller writes, and could send in smaller pieces."""

    agent: Label | None = Field(
        default=None, description="The calling agent. A token that names an agent overrides it."
    )
    project_id: Label | None = Field(default=None, description="A project's id or name.")
    repository: Repository | None = None
    """The caller's git repository. It decides the project when `project_id` is left out."""

    @classmethod
    def implied_arguments(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments that follow from several of the given ones together."""
        return {}

    def claimed_agent(self) -> str | None:
        return self.agent

    def wait_seconds(self) -> float:
        """How many seconds the caller will wait for something that has not happened yet."""
        return 0

    @classmethod
    def check_counts(cls, fields: Mapping[str, Any], settings: Settings) -> None:
        """Refuse fields that hold too many of something. They are not yet validated, which is the costly part."""

    def check_limits(self, settings: Settings) -> None:
        """Refuse a valid request that is over one of the operator's limits."""

    def redact(self, given: dict[str, Any]) -> tuple[dict[str, Any], list[Redaction]]:
        """Return this request's JSON without its secrets, and where they were."""
        return redact(given)

    def keep_original(self, original: Self) -> None:
        """Take note of the request as it was before it was redacted."""


class WaitRequest(Request):
    wait: Annotated[Seconds, Field(ge=0, le=3600)] = Field(default=0, description="Seconds to wait, at most 3,600.")

    def wait_seconds(self) -> float:
        return self.wait


class Paged(Request):
    limit: Limit | None = None
    cursor: str | None = None
    """The `next_cursor` of the page before."""


def system_clock() -> int:
    return time.time_ns() // 1000


class Reply(Model):
    notices: list[str] = Field(
        default_factory=list, description="What the caller should know: redactions, unknown fields, a takeover."
    )


class Batched(Reply):
    """The reply to one batch of a job's work."""

    more: bool
