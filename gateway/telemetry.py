"""One span for each operation. Spans hold ids, never content, and go nowhere unless `OTEL_*` variables say where."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opentelemetry import trace

from handoff.gateway.errors import HandoffError, Internal
from handoff.gateway.tracing.context import TraceIds, calling_from, note_door, parse

if TYPE_CHECKING:
    from handoff.gateway.call import Call
    from handoff.gateway.store.tables import HandoffRow

__all__ = ["TraceIds", "calling_from", "note_door", "onward_context", "start_exporting"]

_tracer = trace.get_tracer("handoff")


def onward_context(call: "Call", row: "HandoffRow") -> dict[str, str]:
    """`traceparent` and `tracestate` for whoever now holds the row or is told of it. Empty if it is in no trace."""
    stored = parse(row.traceparent)
    return stored.headers if stored else {}


@contextmanager
def operation_span(name: str) -> Iterator[trace.Span]:
    # An exception's message may quote a packet, so only its code is recorded.
    with _tracer.start_as_current_span(
        f"handoff.{name}", record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield span
        except Exception as error:
            span.set_attribute("error.type", error.code if isinstance(error, HandoffError) else Internal.code)
            span.set_status(trace.StatusCode.ERROR)
            raise


def ids_of(span: trace.Span) -> TraceIds | None:
    context = span.get_span_context()
    if not context.is_valid:
        return None
    return TraceIds(f"{context.trace_id:032x}", f"{context.span_id:016x}", context.trace_flags)


def start_exporting() -> None:
    """Send spans over OTLP/HTTP if an endpoint is set. The SDK is imported only then."""
    wanted = os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") or os.environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    if not wanted or os.environ.get("OTEL_TRACES_EXPORTER") == "none":
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": "handoff"}).merge(OTELResourceDetector().detect())
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
