"""Whether metrics go out over OTLP, which the standard `OTEL_*` variables decide."""

from __future__ import annotations

import logging
import os
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handoff.gateway.dispatcher import Gateway

logger = logging.getLogger(__name__)

_wanted = False


def start() -> None:
    """Only a server goes on to send: each short-lived command would be a new series at the collector."""
    global _wanted
    exporters = {name.strip() for name in _variable("OTEL_METRICS_EXPORTER").split(",")} - {""}
    asked = "otlp" in exporters if exporters else bool(_otlp_variable("ENDPOINT"))
    _wanted = asked and _variable("OTEL_SDK_DISABLED") != "true"


def while_serving(gateway: Gateway) -> AbstractAsyncContextManager[None]:
    if not _wanted:
        return nullcontext()
    from handoff.gateway.metrics import otlp

    try:
        return otlp.sending(gateway, otlp.reader_for(_otlp_variable("PROTOCOL") or "http/protobuf"))
    except (ValueError, OSError, RuntimeError) as error:  # A bad setting stops nothing else.
        logger.warning("No metrics are exported: %s", error)
        return nullcontext()


def _otlp_variable(name: str) -> str:
    return _variable(f"OTEL_EXPORTER_OTLP_METRICS_{name}") or _variable(f"OTEL_EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip().lower()
