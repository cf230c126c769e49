"""The OTLP exporter that the standard `OTEL_*` variables ask for, for spans or for metrics."""

import os
from importlib import import_module
from typing import Any, Literal

Signal = Literal["TRACES", "METRICS"]

_PACKAGES = {
    "http/protobuf": "opentelemetry.exporter.otlp.proto.http",
    "grpc": "opentelemetry.exporter.otlp.proto.grpc",
}
_EXPORTERS = {"TRACES": ("trace_exporter", "OTLPSpanExporter"), "METRICS": ("metric_exporter", "OTLPMetricExporter")}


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
