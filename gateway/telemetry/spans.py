"""Spans, and where they go. An operation's is in the trace of the chain that it is about, or else in its caller's."""

import secrets
import sys
import time
from dataclasses import dataclass
from typing import Any, Protocol

from handoff.gateway.base.caller import Caller
from handoff.gateway.base.errors import Internal
from handoff.gateway.base.operation import Operation, Traced
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.telemetry.context import SAMPLED, Span, TraceIds, current_door, parse, plain_id


class Outlet(Protocol):
    def samples(self, trace_id: str, parent: TraceIds | None, name: str) -> bool: ...

    def send(self, span: Span) -> None: ...


outlets: list[Outlet] = []


def outlet() -> Outlet | None:
    """The one that `start_exporting` opened, or else the tracer provider of a program that embeds the gateway."""
    if outlets:
        return outlets[-1]
    if "opentelemetry.sdk.trace" not in sys.modules:
        return None
    from handoff.gateway.telemetry.sdk import hosts_outlet

    return hosts_outlet()


def new_span_id() -> str:
    return secrets.token_hex(8)


def attributes_of(row: HandoffRow) -> dict[str, Any]:
    return {
        "handoff.id": row.id,
        "handoff.chain_id": row.chain_id,
        "handoff.parent_id": row.parent_id,
        "handoff.project_id": row.project_id,
        "handoff.source_agent": row.token_agent or row.claimed_agent,
        "handoff.target_agent": row.target_agent,
        "gen_ai.conversation.id": plain_id(row.thread_id),
    }


def transition(before: str | None, after: str) -> str:
    return f"{before or 'new'}->{after}"


@dataclass(slots=True)
class _Place:
    ids: TraceIds
    parent_id: str | None
    row: HandoffRow | None = None
    transition: str | None = None


class OperationSpan:
    """Describes an operation's spans. An operation on many chains has a span in each. With nowhere to send spans, it
    passes on the ids it finds."""

    def __init__(self, operation: Operation[Any, Any], caller: Caller) -> None:
        self._name, self._subject = operation.name, caller.subject
        self._door = current_door()
        self._outlet = outlet()
        tracing = operation.tracing if self._outlet else Traced.ON_MOVES
        self._quiet, self._looks = tracing is Traced.ON_MOVES, tracing is Traced.WITH_CALLER
        self._start_ns = time.time_ns()
        self._own: _Place | None = None
        self._places: dict[str, _Place] = {}
        self._committed: dict[str, _Place] = {}
        self._refusal: dict[str, Any] = {}

    def start_over(self) -> None:
        """The operation runs again, and what it did before was not committed."""
        self._places = dict(self._committed)

    def keep(self) -> None:
        """One of the operation's transactions has committed, and more may follow."""
        self._committed = dict(self._places)

    def refused_by(self, details: dict[str, Any]) -> None:
        """Note the rule that an error's details name, if any, and whose it is."""
        if "rule" in details:
            self._refusal = {
                f"handoff.{name}": details[name] for name in ("rule", "target_agent", "project_id") if name in details
            }

    def ids(self, row: HandoffRow | None = None) -> TraceIds | None:
        """What an event about the row records."""
        if self._outlet and not self._quiet:
            return self._place(row).ids
        if row and (place := self._places.get(row.chain_id)):
            return place.ids
        return (row and stored_context(row)) or self._door.caller

    def moving(self, row: HandoffRow, state: str, *, passes_on: bool = False) -> TraceIds | None:
        """Call it before the row changes."""
        if not self._outlet:
            return self.ids(row)
        place = self._place(row, passes_on=passes_on)
        place.row, place.transition = row, transition(row.state, state)
        return place.ids

    def creating(self, row: HandoffRow, earlier: HandoffRow | None) -> TraceIds | None:
        """The context to store with a new row. A successor, a retry or a part stays in the `earlier` one's trace."""
        if not self._outlet:
            return self.ids(earlier)
        place = self._place(earlier or row, passes_on=True)
        if earlier:
            self._places[row.chain_id] = self._places.pop(earlier.chain_id)
        place.row, place.transition = row, transition(None, row.state)
        return place.ids

    def end(self, caller: Caller, row: HandoffRow | None, error_code: str | None) -> None:
        if not self._outlet:
            return
        if (not self._quiet or self._refusal or error_code == Internal.code) and (row or not self._places):
            self._place(row)
        for place in list(self._places.values()) or filter(None, [self._own]):
            if place.ids.flags & SAMPLED and (place.row or not self._quiet or error_code):
                self._outlet.send(self._finished(place, caller, error_code))

    def _place(self, row: HandoffRow | None, *, passes_on: bool = False) -> _Place:
        if row is None:
            return next(iter(self._places.values()), None) or self._in_callers_trace()
        if place := self._places.get(row.chain_id):
            return place
        if not self._looks and (stored := stored_context(row)):
            under_holder = row.held_span and (passes_on or row.holder == self._subject)
            place = _Place(stored.at(new_span_id()), row.held_span if under_holder else stored.span_id, row)
        else:
            own = self._new_place() if self._places else self._in_callers_trace()
            place = _Place(own.ids, own.parent_id, row)
        self._places[row.chain_id] = place
        return place

    def _in_callers_trace(self) -> _Place:
        self._own = self._own or self._new_place()
        return self._own

    def _new_place(self) -> _Place:
        caller = self._door.caller
        trace_id, _, flags, state = caller or TraceIds(secrets.token_hex(16), "", 0)
        sampled = self._outlet is not None and self._outlet.samples(trace_id, caller, self._name)
        ids = TraceIds(trace_id, new_span_id(), flags | SAMPLED if sampled else flags & ~SAMPLED, state)
        return _Place(ids, caller.span_id if caller else None)

    def _finished(self, place: _Place, caller: Caller, error_code: str | None) -> Span:
        rolled_back = error_code and place.transition
        state = str(place.row.state) if place.row and not rolled_back else None
        about = place.row.id if place.row else None, state
        from_door = {name: value(*about) if callable(value) else value for name, value in self._door.attributes.items()}
        attributes: dict[str, Any] = from_door | {
            "handoff.operation": self._name,
            "handoff.door": caller.door,
            "enduser.id": caller.subject or None,
            "gen_ai.agent.id": caller.agent,
            "error.type": error_code,
        }
        if place.row:
            attributes |= attributes_of(place.row)
            if state:
                attributes |= {"handoff.state": state, "handoff.transition": place.transition}
        attributes |= self._refusal
        origin = stored_context(place.row) if place.row and self._looks else self._door.caller
        return Span(
            self._door.span_name or f"handoff.{self._name}",
            place.ids,
            place.parent_id,
            self._start_ns,
            time.time_ns(),
            attributes,
            serves_request=True,
            link=origin if origin and origin.span_id != place.parent_id else None,
        )


def stored_context(row: HandoffRow) -> TraceIds | None:
    """The span that made the row, under which the rest of its life hangs."""
    return parse(row.traceparent, row.tracestate) if row.traceparent else None
