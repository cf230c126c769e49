import json
import logging
import re
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from conformance.benchmark.processes import free_port
from handoff import Client, errors
from handoff.adapters.server.logs import JsonLines, TextLines
from handoff.gateway.base.caller import owner
from handoff.gateway.board.api import AGENT_STATISTICS
from handoff.gateway.telemetry.context import calling_from
from handoff.gateway.telemetry.metrics import GAUGES, RECORDED
from tests.support.remote_agents import RemoteAgent, eventually


def get(server, token):
    return httpx.get(f"{server.url}/metrics", headers={"Authorization": f"Bearer {token}"} if token else {})


def scraper(server):
    token = server.token("metrics", project=None, scopes=["handoff:read"])

    def scrape():
        families = text_string_to_metric_families(get(server, token).raise_for_status().text)
        return Counter(
            {
                " ".join([sample.name, *(value for _, value in sorted(sample.labels.items()))]): sample.value
                for family in families
                for sample in family.samples
            }
        )

    return scrape


def test_the_metrics_follow_the_work(database, serve, clock):
    served = serve(allowed_outbound=("127.0.0.1",))
    scrape, ana, ben = scraper(served), served.client("ana", role="admin"), served.client("ben", "bot")
    before = scrape()
    done, stalled, _ = (ana.create(goal=goal) for goal in ("Finish", "Stall", "Wait"))
    ana.create(goal="Run out", expires_at="1h")
    ana.delete(ana.create(goal="Withdraw").handoff_id)
    clock.advance(seconds=100)
    held = ben.resume(done.handoff_id)
    ben.resume(stalled.handoff_id)
    clock.advance(seconds=100)
    ben.complete(done.handoff_id, result="Done", lease=held.lease)
    with pytest.raises(errors.NotFound):
        ana.get("0000-0000")
    get(served, "wrong")
    clock.advance(hours=12)
    ana.webhook_add(url=f"http://127.0.0.1:{free_port()}/")
    ana.create(goal="Announce", target_agent="bot")

    now = scrape()
    new = now - before
    assert [now[f"handoff_handoffs {state}"] for state in ("open", "accepted", "completed", "expired")] == [3, 0, 1, 1]
    assert now["handoff_oldest_open_seconds"] == pytest.approx(12 * 3600 + 200, abs=60)
    assert now["handoff_outbox_backlog sending"] + now["handoff_outbox_backlog retrying"] == 1
    assert (new["handoff_expiries_total"], new["handoff_lapsed_leases_total"]) == (1, 1)
    assert new["handoff_transitions_total accepted"] == new["handoff_time_to_accept_seconds_count"] == 2
    assert new["handoff_time_to_accept_seconds_sum"] == pytest.approx(200, abs=40)
    assert new["handoff_time_to_complete_seconds_sum"] == pytest.approx(200, abs=40)
    assert new["handoff_requests_total http create"] == new["handoff_request_duration_seconds_count create"] == 6
    assert new["handoff_errors_total not_found get"] == new["handoff_http_responses_total 401"] == 1
    assert {key.split()[1] for key in new if key.startswith("handoff_requests_total")} <= {"http", "cli"}


def test_an_agent_that_cannot_be_reached_has_accepted_nothing(serve, clock):
    served = serve(allowed_outbound=("loopback",), retry_delay=0.02)
    scrape, ana = scraper(served), served.client("ana", role="admin")
    before = scrape()

    async def finish(agent, task, message):
        await task.complete()

    with RemoteAgent(finish) as agent:
        ana.agent_add("translator", card_url=agent.url)
        code = ana.create(goal="Translate", target_agent="translator").code
        eventually(lambda: ana.get(code).messages)
        figures = served.portal.call(served.gateway.call, AGENT_STATISTICS, owner("cli"), {"project_id": "team"})
        assert figures.total.median_wait is figures.recipients["translator"].median_wait is None
        assert (scrape() - before)["handoff_time_to_accept_seconds_count"] == 0

        clock.advance(seconds=100)
        agent.start()
        eventually(lambda: ana.get(code).state == "completed")
    figures = served.portal.call(served.gateway.call, AGENT_STATISTICS, owner("cli"), {"project_id": "team"})
    assert figures.total.median_wait == figures.recipients["translator"].median_wait >= 100
    assert (scrape() - before)["handoff_time_to_accept_seconds_count"] == 1


def test_only_the_owner_and_the_scraper_read_metrics_and_they_name_nobody(served):
    served.client("zelda", "zebra-bot", project="zeppelin").create(goal="Zip")
    tokens = None, served.token("ana", role="admin"), served.token("owner", role="admin")
    stranger, admin, owner = (get(served, token) for token in tokens)
    assert [each.status_code for each in (stranger, admin, owner)] == [401, 403, 200]
    assert "--subject metrics" in admin.text
    assert not re.search("zelda|zebra|zeppelin|Zip", owner.text)


def test_the_dashboard_and_the_manual_name_the_metrics_that_exist(served):
    with pytest.raises(errors.NotFound):
        served.client("ana").get("0000-0000")
    ana, bot = served.client("ana", role="admin"), served.client("ben", "bot")
    ana.agent_add("bot")
    work = bot.resume(ana.create(goal="Count", target_agent="bot").code)
    bot.complete(work.code, artifacts=[{"parts": [{"text": "Done"}], "metadata": {"input_tokens": 5}}])
    families = list(text_string_to_metric_families(get(served, served.token("owner", role="admin")).text))
    labels = {sample.name: {"job", *sample.labels} for family in families for sample in family.samples}
    panels = json.loads(Path("deploy/grafana-dashboard.json").read_text())["panels"]
    shown = set()
    for query in (target["expr"] for panel in panels for target in panel["targets"]):
        (name,) = re.findall(r"handoff_\w+", query)
        grouped = re.findall(r"\w+", "".join(re.findall(r"by \((.*?)\)", query)))
        assert {*grouped, *re.findall(r'(\w+)(?:=~?|!=)"', query)} <= labels[name], query
        shown.add(re.sub("_(total|bucket)$", "", name))
    manual = Path("docs/reference/generated/metrics.md").read_text()
    assert shown == {family.name for family in families} == set(re.findall(r"`(handoff_\w+?)(?:_total)?`", manual))


@pytest.fixture
def collector():
    exports = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            exports.append(ExportMetricsServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1/metrics", exports
        server.shutdown()


def test_workers_are_scraped_as_one_and_export_each_their_own(spawn, collector):
    url, exports = collector
    otlp = {"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT": url}
    server = spawn("--workers", "2", environment=otlp)
    token, scrape = server.token("ana"), scraper(server)
    for number in range(12):
        with Client(server.url, token) as ana:  # A new connection may reach either worker.
            ana.create(goal=f"Job {number}")
    assert {scrape()["handoff_requests_total http create"] for _ in range(6)} == {12}
    assert server.stop() == 0

    last = {
        next(each.value.string_value for each in sent.resource.attributes if each.key == "service.instance.id"): {
            metric.name: metric for scope in sent.scope_metrics for metric in scope.metrics
        }
        for export in exports
        for sent in export.resource_metrics
    }

    def opened(points):
        (point,) = (point for point in points if point.attributes[0].value.string_value == "open")
        return point.as_int or point.as_double

    assert [opened(metrics["handoff.handoffs"].gauge.data_points) for metrics in last.values()] == [12, 12]
    assert sum(opened(metrics["handoff.transitions"].sum.data_points) for metrics in last.values()) == 12
    assert set().union(*last.values()) <= {each.name for each in RECORDED + GAUGES}


@pytest.mark.parametrize(
    ("variables", "sends"),
    [
        ({}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_METRIC_EXPORT_INTERVAL": "0"}, False),
        ({"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": "URL"}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL"}, True),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_METRICS_EXPORTER": "none"}, False),
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": "URL", "OTEL_SDK_DISABLED": "TRUE"}, False),
    ],
)
def test_the_standard_variables_decide_whether_metrics_are_sent(serve, collector, monkeypatch, variables, sends):
    url, exports = collector
    for name, value in variables.items():
        monkeypatch.setenv(name, value.replace("URL", url))
    serve().close()
    assert bool(exports) == sends


@pytest.mark.parametrize("formatter", [TextLines(), JsonLines()])
def test_a_log_line_carries_its_trace(formatter):
    record = logging.makeLogRecord({"msg": "Slow", "name": "handoff"})
    with calling_from(f"00-{0xABC:032x}-{0xDEF:016x}-01"):
        assert re.search(f"trace_id.+{0xABC:032x}.+span_id.+{0xDEF:016x}", formatter.format(record))
    assert "trace_id" not in formatter.format(record)
