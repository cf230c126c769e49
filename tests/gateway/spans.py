"""Records the gateway's spans without the global provider, which can be set only once in a process."""

from contextlib import contextmanager

from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from handoff.gateway.telemetry.sdk import outlet_of
from handoff.gateway.telemetry.spans import outlets


@contextmanager
def recording():
    exporter, provider = InMemorySpanExporter(), TracerProvider(shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    outlets.append(outlet_of(provider))
    try:
        yield exporter.get_finished_spans
    finally:
        outlets.pop()
