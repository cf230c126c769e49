"""The metrics in prometheus-client, under the names that a collector gives their OTLP twins."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from handoff.gateway.admin.api import Gauges
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.telemetry.metrics import GAUGES, RECORDED, Instrument, add_recorder

_SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"


@contextmanager
def shared_by_workers() -> Iterator[None]:
    """Share metrics between worker processes. Processes started inside count into files, so that whichever is scraped
    reports for all, the dead included."""
    with tempfile.TemporaryDirectory(prefix="handoff-metrics-") as folder:
        os.environ[_SHARED_FOLDER] = folder
        try:
            yield
        finally:
            del os.environ[_SHARED_FOLDER]


@cache
def counting() -> CollectorRegistry:
    """Starts this process's counters, once."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    metrics = {each: _declare(each, registry) for each in RECORDED}

    @cache
    def series(instrument: Instrument, labels: tuple[str, ...]) -> Callable[[float], None]:
        metric = metrics[instrument].labels(*labels) if labels else metrics[instrument]
        return metric.inc if isinstance(metric, Counter) else metric.observe

    add_recorder(lambda instrument, value, labels: series(instrument, labels)(value), State)
    if os.environ.get(_SHARED_FOLDER):
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return registry


class Scrape:
    def __init__(self, gauges: Gauges) -> None:
        self._gauges = gauges

    def collect(self) -> Iterator[Metric]:
        yield from counting().collect()
        for gauge in GAUGES:
            family = GaugeMetricFamily(metric_name(gauge), gauge.description, labels=gauge.labels)
            for labels, value in self._gauges.values[gauge.name]:
                family.add_metric(labels, value)
            yield family


def _declare(instrument: Instrument, registry: CollectorRegistry) -> Counter | Histogram:
    described = metric_name(instrument), instrument.description, instrument.labels
    if instrument.kind == "counter":
        return Counter(*described, registry=registry)
    return Histogram(*described, registry=registry, buckets=instrument.buckets)


def metric_name(instrument: Instrument) -> str:
    return instrument.name.replace(".", "_") + ("_seconds" if instrument.unit == "s" else "")
