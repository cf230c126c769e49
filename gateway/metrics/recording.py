"""Where the gateway reports what happened. It costs one test, and imports nothing heavy, until metrics are on."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.metrics import instruments
from handoff.gateway.metrics.instruments import Instrument
from handoff.gateway.model import SECOND

if TYPE_CHECKING:
    from handoff.gateway.store.tables import HandoffRow

Recorder = Callable[[Instrument, float, tuple[str, ...]], None]

DOOR = "metrics"
_OWN_DOORS = frozenset({DOOR, "server", "outbox", "delivery"})  # Background work is nobody's request.

_recorders: list[Recorder] = []


def add_recorder(recorder: Recorder) -> None:
    # A rate misses a series' first step unless it has seen the zero before it.
    for state in State:
        recorder(instruments.TRANSITIONS, 0, (state.value,))
    recorder(instruments.EXPIRIES, 0, ())
    recorder(instruments.LAPSES, 0, ())
    _recorders.append(recorder)


def remove_recorder(recorder: Recorder) -> None:
    _recorders.remove(recorder)


def operation_done(operation_name: str, door: str, error_code: str | None, seconds: float) -> None:
    if not _recorders or door in _OWN_DOORS:
        return
    _record(instruments.REQUESTS, 1, operation_name, door)
    _record(instruments.LATENCY, seconds, operation_name)
    if error_code:
        _record(instruments.ERRORS, 1, operation_name, error_code)


def response_started(status: int) -> None:
    _record(instruments.RESPONSES, 1, str(status))


def move_committed(action: str, from_state: str | None, to_state: str, row: HandoffRow, now: int) -> None:
    """`from_state` is None for a new handoff. `now` is the store's time, in microseconds."""
    if not _recorders or from_state == to_state:
        return
    _record(instruments.TRANSITIONS, 1, str(to_state))
    age = max(0, now - row.created_at) / SECOND
    if action == Action.RESUME and not row.lapses:
        _record(instruments.TIME_TO_ACCEPT, age)
    elif action == Action.COMPLETE:
        _record(instruments.TIME_TO_COMPLETE, age)
    elif action == Action.EXPIRE:
        _record(instruments.EXPIRIES, 1)
    elif action in (Action.LAPSE, Action.GIVE_UP):
        _record(instruments.LAPSES, 1)


def _record(instrument: Instrument, value: float, *labels: str) -> None:
    for recorder in _recorders:
        recorder(instrument, value, labels)
