"""Reading the gauges. `/metrics` and the OTLP exporter ask for this; no other door offers it."""

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.operation import Operation, Runs
from handoff.gateway.request import Request


class Gauges(Reply):
    values: dict[str, list[tuple[tuple[str, ...], float]]]
    """For each gauge's name, its labels and value in every series."""


METRICS = Operation(
    "metrics", "Totals over all projects.", Request, Gauges, Scope.HANDOFF_READ, "metrics.gauges:read", Runs.SCAN
)
