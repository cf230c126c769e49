"""Hands finished spans to the OpenTelemetry SDK, which sends them where the standard `OTEL_*` variables say."""

import atexit
import logging
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import lru_cache

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, Tracer, TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    ConsoleSpanExporter,
    SimpleSpanProcessor,
    SpanExporter,
    SpanExportResult,
)
from opentelemetry.sdk.trace.sampling import ALWAYS_OFF, Decision
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import Link, SpanContext, SpanKind, Status, StatusCode, TraceFlags, TraceState

from handoff.gateway.telemetry.context import Span, TraceIds

_SCOPE = InstrumentationScope("handoff")
_UNSET, _FAILED = Status(), Status(StatusCode.ERROR)
_NO_STATE = TraceState()
_SDK_LOGGERS = (
    "opentelemetry.exporter.otlp.proto.http.trace_exporter",
    "opentelemetry.exporter.otlp.proto.grpc.exporter",
    "opentelemetry.sdk._shared_internal",
)
_SECONDS_BETWEEN_COMPLAINTS = 60
_SECONDS_AT_EXIT = 5
_SECONDS_AT_A_COMMANDS_EXIT = 0.5  # Unless the collector has been answering.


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


# Sends spans where the standard `OTEL_*` variables say. A collector that is down costs spans and nothing else.


class _Watched(SpanExporter):
    """Knows whether the collector answers, and so how long the last spans are worth waiting for."""

    def __init__(self, exporter: SpanExporter) -> None:
        self._exporter = exporter
        self._answering: bool | None = None
        self._exiting = False
        self._over = threading.Event()
        self._quiet_until = 0.0

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        result = self._exporter.export(spans)
        self._answering = result is SpanExportResult.SUCCESS
        return result

    def shutdown(self) -> None:
        self._exporter.shutdown()

    def hear(self, record: logging.LogRecord) -> bool:
        """A log filter. The exporter tells of a failure only in its log, and then retries for many seconds."""
        if record.levelno < logging.WARNING:
            return True
        self._answering = False
        if self._exiting:
            self._over.set()
        if self._exiting or time.monotonic() < self._quiet_until:
            return False
        self._quiet_until = time.monotonic() + _SECONDS_BETWEEN_COMPLAINTS
        return True

    def flush_at_exit(self, provider: TracerProvider, *, serving: bool) -> None:
        def flush() -> None:
            asked.wait()
            provider.shutdown()
            self._over.set()

        def wait() -> None:
            self._exiting = True
            asked.set()
            patient = serving if self._answering is None else self._answering
            self._over.wait(_SECONDS_AT_EXIT if patient else _SECONDS_AT_A_COMMANDS_EXIT)

        asked = threading.Event()
        threading.Thread(target=flush, name="handoff-last-spans", daemon=True).start()  # None can start at exit.
        atexit.register(wait)


def start(kinds: Sequence[str], otlp: Callable[[], SpanExporter], *, serving: bool) -> "SdkOutlet | None":
    resource = Resource.create({"service.name": "handoff"}).merge(OTELResourceDetector().detect())
    # Not made the global provider, which would switch on the spans of other libraries, and those may hold content.
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    if "console" in kinds:
        provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=sys.stderr)))
    if "otlp" in kinds:
        watched = _Watched(otlp())
        provider.add_span_processor(BatchSpanProcessor(watched))
        for name in _SDK_LOGGERS:
            logging.getLogger(name).addFilter(watched.hear)
        watched.flush_at_exit(provider, serving=serving)
    if unknown := set(kinds) - {"otlp", "console"}:
        raise ValueError(f"OTEL_TRACES_EXPORTER may be otlp, console or none, not {', '.join(sorted(unknown))}.")
    return outlet_of(provider)
