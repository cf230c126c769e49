"""Where the dispatcher reports what happened. It costs one test, and imports nothing, until metrics are on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from handoff.gateway.store.tables import HandoffRow


class Recorder(Protocol):
    def operation_done(self, operation_name: str, door: str, error_code: str | None, seconds: float) -> None: ...

    def move_committed(self, action: str, from_state: str | None, to_state: str, row: HandoffRow, now: int) -> None: ...


recorders: list[Recorder] = []


def operation_done(operation_name: str, door: str, error_code: str | None, seconds: float) -> None:
    for recorder in recorders:
        recorder.operation_done(operation_name, door, error_code, seconds)


def move_committed(action: str, from_state: str | None, to_state: str, row: HandoffRow, now: int) -> None:
    """`from_state` is None for a new handoff. `now` is the store's time, in microseconds."""
    for recorder in recorders:
        recorder.move_committed(action, from_state, to_state, row, now)
