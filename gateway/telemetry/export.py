"""Starting the exporters that the standard `OTEL_*` variables ask for."""

import logging
import os
from functools import cache
from importlib import import_module
from typing import Any, Literal

logger = logging.getLogger(__name__)
Signal = Literal["TRACES", "METRICS"]

_PACKAGES = {
    "http/protobuf": "opentelemetry.exporter.otlp.proto.http",
    "grpc": "opentelemetry.exporter.otlp.proto.grpc",
}
_EXPORTERS = {"TRACES": ("trace_exporter", "OTLPSpanExporter"), "METRICS": ("metric_exporter", "OTLPMetricExporter")}


@cache
def start_exporting(*, serving: bool = False) -> None:
    """Start sending spans once in a process. OpenTelemetry is imported only if it is configured, and a bad setting
    stops nothing else."""
    if kinds := _span_exporters():
        from handoff.gateway.telemetry import sdk, spans

        try:
            if outlet := sdk.start(kinds, lambda: exporter("TRACES"), serving=serving):
                spans.outlets.append(outlet)
        except (ValueError, OSError, RuntimeError) as error:
            logger.warning("No spans are exported: %s", error)


def _span_exporters() -> list[str]:
    kinds = exporters("TRACES")
    return [] if "none" in kinds else kinds


def exporters(signal: Signal) -> list[str]:
    """Return the exporters that the variables name. An endpoint alone means OTLP."""
    named = variable(f"OTEL_{signal}_EXPORTER") or ("otlp" if setting(signal, "ENDPOINT") else "")
    return [] if variable("OTEL_SDK_DISABLED") == "true" else named.replace(",", " ").split()


def variable(name: str) -> str:
    return os.environ.get(name, "").strip().lower()


def setting(signal: Signal, name: str) -> str:
    return variable(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or variable(f"OTEL_EXPORTER_OTLP_{name}")


def exporter(signal: Signal) -> Any:
    protocol, (module, kind) = setting(signal, "PROTOCOL") or "http/protobuf", _EXPORTERS[signal]
    if protocol not in _PACKAGES:
        raise ValueError(f"OTEL_EXPORTER_OTLP_PROTOCOL may be {' or '.join(_PACKAGES)}, not {protocol}.")
    try:
        return getattr(import_module(f"{_PACKAGES[protocol]}.{module}"), kind)()
    except ImportError:
        raise ValueError("OTLP over gRPC needs `pip install opentelemetry-exporter-otlp-proto-grpc`.") from None
