"""A server's metrics in the OpenTelemetry SDK, which sends them from a thread of its own."""

import asyncio
import threading
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from opentelemetry.metrics import CallbackOptions, Observation
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import OTELResourceDetector, Resource

from handoff.gateway.admin.api import METRICS, Gauges
from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.engine.dispatcher import Dispatcher
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.telemetry import metrics
from handoff.gateway.telemetry.metrics import GAUGES, RECORDED, Instrument

_LAST_EXPORT_SECONDS = 1


@asynccontextmanager
async def sending(gateway: Dispatcher, reader: PeriodicExportingMetricReader) -> AsyncIterator[None]:
    # Without an id for each process, the counters of workers and replicas would overwrite each other.
    own = Resource.create({"service.name": "handoff", "service.instance.id": str(uuid.uuid4())})
    provider = MeterProvider([reader], own.merge(OTELResourceDetector().detect()), shutdown_on_exit=False)
    meter, store = provider.get_meter("handoff"), _StoreReader(gateway)
    recorders: dict[Instrument, Callable[[float, dict[str, str]], None]] = {}
    for each in RECORDED:
        described = each.name, each.unit, each.description
        if each.kind == "counter":
            recorders[each] = meter.create_counter(*described).add
        else:
            recorders[each] = meter.create_histogram(
                *described, explicit_bucket_boundaries_advisory=each.buckets
            ).record
    for each in GAUGES:
        meter.create_observable_gauge(each.name, [partial(store.observe, each)], each.unit, each.description)

    def record(instrument: Instrument, value: float, labels: tuple[str, ...]) -> None:
        recorders[instrument](value, dict(zip(instrument.labels, labels, strict=True)))

    metrics.add_recorder(record, State)
    try:
        yield
    finally:
        metrics.remove_recorder(record)
        last_export = threading.Thread(target=provider.shutdown, daemon=True)  # A dead collector is left behind.
        last_export.start()
        await asyncio.to_thread(last_export.join, _LAST_EXPORT_SECONDS)


class _StoreReader:
    """The SDK asks for each gauge in turn. One look at the store answers them all."""

    def __init__(self, gateway: Dispatcher) -> None:
        self._gateway, self._loop = gateway, asyncio.get_running_loop()
        self._unreported = Gauges(values={})

    def observe(self, gauge: Instrument, options: CallbackOptions) -> list[Observation]:
        if gauge.name not in self._unreported.values:
            reading = self._gateway.call(METRICS, owner(metrics.DOOR), {})
            try:
                self._unreported = asyncio.run_coroutine_threadsafe(reading, self._loop).result(
                    options.timeout_millis / 1000
                )
            except (HandoffError, TimeoutError):
                return []
        series = self._unreported.values.pop(gauge.name)
        return [Observation(value, dict(zip(gauge.labels, labels, strict=True))) for labels, value in series]
