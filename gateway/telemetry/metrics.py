"""Every metric, declared once for OTLP and for Prometheus, and where the gateway reports to them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

_REQUEST_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_WORK_SECONDS = (0.1, 1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 86_400, 3 * 86_400, 7 * 86_400, 30 * 86_400)
_CALL_SECONDS = (0.05, 0.25, 1, 2.5, 5, 15, 60, 300, 3600, 86_400)
_MOST_AGENT_LABELS = 200  # Any writer can list an agent.
DOOR = "metrics"
_OWN_DOORS = frozenset({DOOR, "server", "outbox", "delivery"})  # Background work is nobody's request.


@dataclass(frozen=True, eq=False)
class Instrument:
    name: str
    kind: Literal["counter", "histogram", "gauge"]
    description: str
    labels: tuple[str, ...] = ()
    unit: Literal["", "s"] = ""
    buckets: tuple[float, ...] = ()


REQUESTS = Instrument(
    "handoff.requests",
    "counter",
    "Operations that callers asked for. One A2A request may take several.",
    ("operation", "door"),
)
ERRORS = Instrument("handoff.errors", "counter", "Operations that were refused or failed.", ("operation", "code"))
LATENCY = Instrument(
    "handoff.request.duration",
    "histogram",
    "How long operations took, with any wait.",
    ("operation",),
    "s",
    _REQUEST_SECONDS,
)
RESPONSES = Instrument("handoff.http.responses", "counter", "HTTP responses of every protocol.", ("status",))
TRANSITIONS = Instrument("handoff.transitions", "counter", "Handoffs that entered a state.", ("state",))
EXPIRIES = Instrument("handoff.expiries", "counter", "Handoffs that ran out of time.")
LAPSES = Instrument("handoff.lapsed_leases", "counter", "Leases that their holder did not renew.")
TIME_TO_ACCEPT = Instrument(
    "handoff.time_to_accept", "histogram", "A handoff's age when an agent took it.", (), "s", _WORK_SECONDS
)
TIME_TO_COMPLETE = Instrument(
    "handoff.time_to_complete", "histogram", "A handoff's age when it was completed.", (), "s", _WORK_SECONDS
)
AGENT_CALLS = Instrument("handoff.agent.calls", "counter", "Tasks sent to a listed agent.", ("agent",))
AGENT_ENDINGS = Instrument("handoff.agent.endings", "counter", "How an agent's tasks ended.", ("agent", "state"))
AGENT_LATENCY = Instrument(
    "handoff.agent.duration", "histogram", "From a call to its result or failure.", ("agent",), "s", _CALL_SECONDS
)
AGENT_TOKENS = Instrument("handoff.agent.tokens", "counter", "Tokens that an agent reported.", ("agent", "type"))
HANDOFFS = Instrument("handoff.handoffs", "gauge", "Handoffs in the store, deleted ones included.", ("state",))
OLDEST_OPEN = Instrument("handoff.oldest_open", "gauge", "The age of the oldest open handoff.", unit="s")
BACKLOG = Instrument("handoff.outbox.backlog", "gauge", "Changes not yet pushed or announced.", ("state",))

RECORDED = (
    REQUESTS,
    ERRORS,
    LATENCY,
    RESPONSES,
    TRANSITIONS,
    EXPIRIES,
    LAPSES,
    TIME_TO_ACCEPT,
    TIME_TO_COMPLETE,
    AGENT_CALLS,
    AGENT_ENDINGS,
    AGENT_LATENCY,
    AGENT_TOKENS,
)
"""Each process counts what it does itself."""
GAUGES = (HANDOFFS, OLDEST_OPEN, BACKLOG)
"""Read from the store, so every process reports the same."""


# Where the gateway reports what happened. It costs one test, and imports nothing heavy, until metrics are on.


Recorder = Callable[[Instrument, float, tuple[str, ...]], None]

_recorders: list[Recorder] = []
_agent_labels: set[str] = set()


def add_recorder(recorder: Recorder, states: Iterable[str]) -> None:
    # A rate misses a series' first step unless it has seen the zero before it.
    for state in states:
        recorder(TRANSITIONS, 0, (str(state),))
    recorder(EXPIRIES, 0, ())
    recorder(LAPSES, 0, ())
    _recorders.append(recorder)


def remove_recorder(recorder: Recorder) -> None:
    _recorders.remove(recorder)


def operation_done(operation_name: str, door: str, error_code: str | None, seconds: float) -> None:
    if not _recorders or door in _OWN_DOORS:
        return
    record(REQUESTS, 1, operation_name, door)
    record(LATENCY, seconds, operation_name)
    if error_code:
        record(ERRORS, 1, operation_name, error_code)


def agent_called(project_id: str, agent_key: str) -> None:
    record(AGENT_CALLS, 1, _agent_label(project_id, agent_key))


def agent_call_ended(
    project_id: str, agent_key: str, state: str, seconds: float | None, input_tokens: int, output_tokens: int
) -> None:
    agent = _agent_label(project_id, agent_key)
    record(AGENT_ENDINGS, 1, agent, str(state))
    if seconds is not None:
        record(AGENT_LATENCY, seconds, agent)
    if input_tokens or output_tokens:
        record(AGENT_TOKENS, input_tokens, agent, "input")
        record(AGENT_TOKENS, output_tokens, agent, "output")


def _agent_label(project_id: str, agent_key: str) -> str:
    label = f"{project_id}/{agent_key}"
    if _recorders and len(_agent_labels) < _MOST_AGENT_LABELS:
        _agent_labels.add(label)
    return label if label in _agent_labels else "other"


def response_started(status: int) -> None:
    record(RESPONSES, 1, str(status))


def record(instrument: Instrument, value: float, *labels: str) -> None:
    for recorder in _recorders:
        recorder(instrument, value, labels)
