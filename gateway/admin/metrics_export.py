"""Whether metrics go out over OTLP, which the standard `OTEL_*` variables decide."""

from __future__ import annotations

import logging
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

from handoff.gateway.telemetry.export import exporter, exporters

if TYPE_CHECKING:
    from handoff.gateway.engine.dispatcher import Dispatcher

logger = logging.getLogger(__name__)


def while_serving(gateway: Dispatcher) -> AbstractAsyncContextManager[None]:
    """Send metrics meanwhile. Only a server does: each short-lived command would be a new series at the collector."""
    if "otlp" not in exporters("METRICS"):
        return nullcontext()
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

    from handoff.gateway.admin.metrics_sdk import sending

    try:
        return sending(gateway, PeriodicExportingMetricReader(exporter("METRICS")))
    except (ValueError, OSError, RuntimeError) as error:  # A bad setting stops nothing else.
        logger.warning("No metrics are exported: %s", error)
        return nullcontext()
