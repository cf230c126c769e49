"""W3C trace context, the caller's and that of the operation under way. OpenTelemetry is not needed for it."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from handoff.gateway.base.redaction import redact_text

_TRACEPARENT = re.compile(r"(?!ff)([0-9a-f]{2})-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})(-.*)?")
_STATE_MEMBER = re.compile(r"[a-z0-9][a-z0-9_*/@-]{0,255}=[ -+\--<>-~]{1,256}")
_MOST_STATE_MEMBERS = 32
_LONGEST_STATE = 512
_LONGEST_ATTRIBUTE = 256

SAMPLED = 0x01
_NUMBER_OR_UUID = re.compile(r"\d{1,12}|[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")
_ONE_WORD = re.compile(r"[\w.:/@-]{1,128}", re.ASCII)


class TraceIds(NamedTuple):
    trace_id: str
    span_id: str
    flags: int
    state: str | None = None

    @property
    def traceparent(self) -> str:
        return f"00-{self.trace_id}-{self.span_id}-{self.flags:02x}"

    @property
    def headers(self) -> dict[str, str]:
        return {"traceparent": self.traceparent} | ({"tracestate": self.state} if self.state else {})

    def at(self, span_id: str) -> "TraceIds":
        """Another span of the same trace."""
        return TraceIds(self.trace_id, span_id, self.flags, self.state)


class DoorNotes(NamedTuple):
    """What a door has said of the request that it is serving."""

    caller: TraceIds | None
    span_name: str | None
    attributes: dict[str, Any]


_NO_DOOR = DoorNotes(None, None, {})
_door: ContextVar[DoorNotes] = ContextVar("door", default=_NO_DOOR)
under_way: ContextVar[Callable[[], TraceIds | None] | None] = ContextVar("under_way", default=None)


def parse(traceparent: object, tracestate: object = None) -> TraceIds | None:
    found = _TRACEPARENT.fullmatch(traceparent.strip()) if isinstance(traceparent, str) else None
    if not found or (found[1] == "00" and found[5]):  # Only later versions may have more fields.
        return None
    return TraceIds(found[2], found[3], int(found[4], 16), _well_formed(tracestate))


def _well_formed(tracestate: object) -> str | None:
    if not tracestate or not isinstance(tracestate, str):
        return None
    members = [member.strip() for member in tracestate.split(",", _MOST_STATE_MEMBERS)[:_MOST_STATE_MEMBERS]]
    members = [member for member in members if _STATE_MEMBER.fullmatch(member)]
    while len(",".join(members)) > _LONGEST_STATE:
        members.pop()
    return ",".join(members) or None


@contextmanager
def calling_from(traceparent: object, tracestate: object = None) -> Iterator[None]:
    """Take a caller's trace context. Wraps one request. If its context is missing or malformed, that of an enclosing
    block stays in force."""
    outer = _door.get()
    token = _door.set(DoorNotes(parse(traceparent, tracestate) or outer.caller, outer.span_name, outer.attributes))
    try:
        yield
    finally:
        _door.reset(token)


def note_door(span_name: str | None = None, **attributes: Any) -> None:
    """Names and describes the spans of the operations that follow, until the enclosing `calling_from` ends.

    Give ids only: `note_door("SendMessage", **{"a2a.method.name": "SendMessage"})`. Empty values are left out.
    A function is given the state that the operation leaves its handoff in.
    """
    door = _door.get()
    given = {
        name: value[:_LONGEST_ATTRIBUTE] if isinstance(value, str) else value
        for name, value in attributes.items()
        if value or value == 0
    }
    _door.set(DoorNotes(door.caller, span_name or door.span_name, door.attributes | given))


def current_trace() -> TraceIds | None:
    """For a log line: the span of the operation under way, or else the caller's."""
    operation = under_way.get()
    return (operation and operation()) or current_door().caller


def current_door() -> DoorNotes:
    """A program that embeds the gateway calls from its own current span."""
    door = _door.get()
    if door.caller or not (current_span := getattr(sys.modules.get("opentelemetry.trace"), "get_current_span", None)):
        return door
    span = current_span().get_span_context()
    if not span.is_valid:
        return door
    state = span.trace_state.to_header() or None
    return door._replace(caller=TraceIds(f"{span.trace_id:032x}", f"{span.span_id:016x}", int(span.trace_flags), state))


def plain_id(given: object) -> str | None:
    """Return an id as a span may show it. A client may put anything in an id, so one that could be a sentence or a
    secret is left out."""
    text = str(given) if isinstance(given, str | int) else ""
    if _NUMBER_OR_UUID.fullmatch(text) or (_ONE_WORD.fullmatch(text) and redact_text(text) == text):
        return text
    return None


class Span(NamedTuple):
    """A finished span. It is described when it is over, instead of being started through a tracer.

    Its trace is known only once its operation has found a handoff, and a period may end in another process.
    """

    name: str
    ids: TraceIds
    parent_id: str | None
    start_ns: int
    end_ns: int
    attributes: dict[str, Any]
    """Those that are None are left out. `error.type` marks the span as failed."""
    serves_request: bool = False
    link: TraceIds | None = None
