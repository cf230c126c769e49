"""Whether metrics go out over OTLP, which the standard `OTEL_*` variables decide."""

from __future__ import annotations

import logging
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from handoff.gateway.tracing.otlp import exporter, setting, variable

if TYPE_CHECKING:
    from handoff.gateway.dispatcher import Gateway

logger = logging.getLogger(__name__)

_wanted = False


def start() -> None:
    """Only a server goes on to send: each short-lived command would be a new series at the collector."""
    global _wanted
    exporters = {name.strip() for name in variable("OTEL_METRICS_EXPORTER").split(",")} - {""}
    asked = "otlp" in exporters if exporters else bool(setting("METRICS", "ENDPOINT"))
    _wanted = asked and variable("OTEL_SDK_DISABLED") != "true"


def while_serving(gateway: Gateway) -> AbstractAsyncContextManager[None]:
    if not _wanted:
        return nullcontext()
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    from handoff.gateway.metrics.otlp import sending

    try:
        return sending(gateway, PeriodicExportingMetricReader(exporter("METRICS")))
    except (ValueError, OSError, RuntimeError) as error:  # A bad setting stops nothing else.
        logger.warning("No metrics are exported: %s", error)
        return nullcontext()
