"""An operation's span. It goes in the trace of the chain that the operation is about, or else in the caller's."""

import secrets
import time
from dataclasses import dataclass
from functools import cache
from typing import Any

from handoff.gateway.access.caller import Caller
from handoff.gateway.errors import Internal
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.tracing.context import SAMPLED, TraceIds, current_door, parse
from handoff.gateway.tracing.spans import Span, attributes_of, new_span_id, outlet, transition

_POLLS = {"claim", "attach"}
_A2A_REQUESTS = {"delegate", "relay", "follow_up", "progress", "progress_list", "push_set", "push_list", "push_delete"}
_LINK_VISITS = {"link_open", "link_post", "link_withdraw"}


@cache
def _manner(name: str) -> tuple[bool, bool]:
    """Whether the operation is quiet, and whether it only looks.

    A poll, a chore or a step of a stream is quiet: it has a span only where it moves a handoff. A look stays in its
    caller's trace, with a link to the chain's, which polling would bury and stretch.
    """
    from handoff.gateway.operations import OPERATIONS  # A command that exports nothing need not load them all.

    public = OPERATIONS.get(name)
    asked_for = public is not None or name in _A2A_REQUESTS | _LINK_VISITS
    return name in _POLLS or not asked_for, not public.writes if public else name in ("progress", "push_list")


@dataclass(slots=True)
class _Place:
    ids: TraceIds
    parent_id: str | None
    row: HandoffRow | None = None
    transition: str | None = None


class OperationSpan:
    """An operation on many chains has a span in each. With nowhere to send spans, it passes on the ids it finds."""

    def __init__(self, name: str, caller: Caller) -> None:
        self._name, self._subject = name, caller.subject
        self._door = current_door()
        self._outlet = outlet()
        self._quiet, self._looks = _manner(name) if self._outlet else (True, False)
        self._start_ns = time.time_ns()
        self._own: _Place | None = None
        self._places: dict[str, _Place] = {}

    def start_over(self) -> None:
        """The operation runs again, and what it did before was not committed."""
        self._places = {}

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
        """The context to store with a new row. A successor or a retry stays in the trace of the `earlier` one."""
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
        if (not self._quiet or error_code == Internal.code) and (row or not self._places):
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
        from_door = {name: value(state) if callable(value) else value for name, value in self._door.attributes.items()}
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
            if caller.door == "a2a":
                attributes.setdefault("a2a.task.id", place.row.id)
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
