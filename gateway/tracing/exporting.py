"""Sends spans where the standard `OTEL_*` variables say. A collector that is down costs spans and nothing else."""

import atexit
import logging
import sys
import threading
import time
from collections.abc import Sequence

from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import (
    BatchSpanProcessor,
    ConsoleSpanExporter,
    SimpleSpanProcessor,
    SpanExporter,
    SpanExportResult,
)

from handoff.gateway.tracing import otlp, spans
from handoff.gateway.tracing.sdk import outlet_of

_SDK_LOGGERS = (
    "opentelemetry.exporter.otlp.proto.http.trace_exporter",
    "opentelemetry.exporter.otlp.proto.grpc.exporter",
    "opentelemetry.sdk._shared_internal",
)
_SECONDS_BETWEEN_COMPLAINTS = 60
_SECONDS_AT_EXIT = 5
_SECONDS_AT_A_COMMANDS_EXIT = 0.5  # Unless the collector has been answering.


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


def start(kinds: Sequence[str], *, serving: bool) -> None:
    resource = Resource.create({"service.name": "handoff"}).merge(OTELResourceDetector().detect())
    # Not made the global provider, which would switch on the spans of other libraries, and those may hold content.
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    if "console" in kinds:
        provider.add_span_processor(SimpleSpanProcessor(ConsoleSpanExporter(out=sys.stderr)))
    if "otlp" in kinds:
        watched = _Watched(otlp.exporter("TRACES"))
        provider.add_span_processor(BatchSpanProcessor(watched))
        for name in _SDK_LOGGERS:
            logging.getLogger(name).addFilter(watched.hear)
        watched.flush_at_exit(provider, serving=serving)
    if unknown := set(kinds) - {"otlp", "console"}:
        raise ValueError(f"OTEL_TRACES_EXPORTER may be otlp, console or none, not {', '.join(sorted(unknown))}.")
    if outlet := outlet_of(provider):
        spans.outlets.append(outlet)
