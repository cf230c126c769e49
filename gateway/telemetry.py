"""What doors and handlers use of tracing. Spans hold ids, never content, and go nowhere unless `OTEL_*` says where."""

import logging
import os
from functools import cache
from typing import TYPE_CHECKING

from handoff.gateway.tracing.context import TraceIds, calling_from, current_trace, note_door, parse

if TYPE_CHECKING:
    from handoff.gateway.call import Call
    from handoff.gateway.store.tables import HandoffRow

__all__ = ["TraceIds", "calling_from", "current_trace", "note_door", "onward_context", "start_exporting"]

logger = logging.getLogger(__name__)


def onward_context(call: "Call", row: "HandoffRow") -> dict[str, str]:
    """`traceparent` and `tracestate` for whoever now holds the row or is told of it. Empty if it is in no trace."""
    from handoff.gateway.tracing.spans import outlet

    stored = parse(row.traceparent, row.tracestate)
    if not stored:
        return {}
    # A gateway that sends no spans must not give out a parent that will never arrive.
    return (stored.at(row.held_span) if row.held_span and outlet() else stored).headers


@cache
def start_exporting(*, serving: bool = False) -> None:
    """Once in a process. OpenTelemetry is imported only if it is configured, and a bad setting stops nothing else."""
    from handoff.gateway.metrics import exporting as metrics

    metrics.start()
    if kinds := _span_exporters():
        from handoff.gateway.tracing import exporting

        try:
            exporting.start(kinds, serving=serving)
        except (ValueError, OSError, RuntimeError) as error:
            logger.warning("No spans are exported: %s", error)


def _span_exporters() -> list[str]:
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    endpoint = os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    named = os.environ.get("OTEL_TRACES_EXPORTER") or ("otlp" if endpoint else "")
    kinds = named.lower().replace(",", " ").split()
    return [] if "none" in kinds else kinds
