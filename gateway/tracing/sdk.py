"""Hands finished spans to the OpenTelemetry SDK, whose sampler, resource and processors then apply."""

from functools import lru_cache

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.trace import ReadableSpan, Tracer, TracerProvider
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags, TraceState

from handoff.gateway.tracing.context import TraceIds
from handoff.gateway.tracing.spans import Span

_SCOPE = InstrumentationScope("handoff")
_UNSET, _FAILED = Status(), Status(StatusCode.ERROR)
_NO_STATE = TraceState()


class SdkOutlet:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer

    def samples(self, trace_id: str, parent: TraceIds | None, name: str) -> bool:
        context = Context()
        if parent:
            context = trace.set_span_in_context(trace.NonRecordingSpan(_context(parent, remote=True)), context)
        result = self._tracer.sampler.should_sample(context, int(trace_id, 16), name)
        return result.decision is Decision.RECORD_AND_SAMPLE

    def send(self, span: Span) -> None:
        self._tracer.span_processor.on_end(
            ReadableSpan(
                span.name,
                _context(span.ids),
                _context(span.ids.at(span.parent_id), remote=True) if span.parent_id else None,
                self._tracer.resource,
                {name: value for name, value in span.attributes.items() if value is not None},
                links=[Link(_context(span.link, remote=True))] if span.link else (),
                kind=SpanKind.SERVER if span.serves_request else SpanKind.INTERNAL,
                status=_FAILED if span.attributes.get("error.type") else _UNSET,
                start_time=span.start_ns,
                end_time=span.end_ns,
                instrumentation_scope=_SCOPE,
            )
        )


@lru_cache(maxsize=1)
def outlet_of(provider: trace.TracerProvider) -> SdkOutlet | None:
    if not isinstance(provider, TracerProvider) or provider.sampler is ALWAYS_OFF:
        return None
    tracer = provider.get_tracer(_SCOPE.name)
    return SdkOutlet(tracer) if isinstance(tracer, Tracer) else None


def hosts_outlet() -> SdkOutlet | None:
    return outlet_of(trace.get_tracer_provider())


def _context(ids: TraceIds, *, remote: bool = False) -> SpanContext:
    state = _state(ids.state) if ids.state else _NO_STATE
    return SpanContext(int(ids.trace_id, 16), int(ids.span_id, 16), remote, TraceFlags(ids.flags), state)


@lru_cache(maxsize=256)
def _state(header: str) -> TraceState:
    return TraceState.from_header([header])
