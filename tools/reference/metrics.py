"""metrics.md: every metric, under both of its names."""

from collections.abc import Iterator

from handoff.adapters.server.prometheus import metric_name
from handoff.gateway.telemetry.metrics import GAUGES, RECORDED
from tools.reference.markup import Row, codes, prose, table


def blocks() -> Iterator[str]:
    rows: list[Row] = [
        (
            f"`{metric_name(one)}{'_total' if one.kind == 'counter' else ''}`",
            f"`{one.name}`",
            one.kind,
            codes(one.labels),
            prose(one.description),
        )
        for one in (*GAUGES, *RECORDED)
    ]
    yield "# Metrics"
    yield "[Monitor a gateway](../../operate/monitor.md) says how to collect these. They are totals over all projects."
    yield table(("Prometheus", "OTLP", "Kind", "Labels", "Meaning"), rows)
