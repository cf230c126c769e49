"""What the `OTEL_*` variables do to a process as it starts and exits."""

import os
import socket
import subprocess
import sys

import pytest

from tests.across_doors.test_planted_secrets import Collector
from tests.support.servers import Spawned


@pytest.fixture
def create(tmp_path):
    def run(**variables):
        command = [os.path.join(os.path.dirname(sys.executable), "handoff"), "create", "--goal", "Fix the login"]
        environment = os.environ | {"HANDOFF_HOME": str(tmp_path / "home")} | variables
        return subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=True)

    return run


def test_a_command_sends_its_span_before_it_exits(create):
    with Collector() as collector:
        create(OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{collector.server_port}", OTEL_SERVICE_NAME="relay")
        collector.shutdown()

    (batch,) = collector.received
    assert "handoff.create" in batch
    assert "relay" in batch


def test_a_server_that_stops_early_waits_for_a_slow_collector(tmp_path):
    with Collector(delay=1.5) as collector:
        endpoint = f"http://127.0.0.1:{collector.server_port}"
        variables = {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": endpoint, "OTEL_BSP_SCHEDULE_DELAY": "600000"}
        with Spawned(tmp_path, environment=variables) as server:
            sent = server.client("ana").create(goal="Fix the login")
        received = "".join(collector.received)
        collector.shutdown()

    assert sent.handoff_id in received


def test_a_command_does_not_wait_for_a_collector_that_never_answers(create):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        endpoint = f"http://127.0.0.1:{mute.getsockname()[1]}"
        done = create(OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, OTEL_EXPORTER_OTLP_TIMEOUT="86400")

    assert endpoint not in done.stderr


def test_opentelemetry_is_not_imported_unless_it_is_configured(create):
    imported = create(PYTHONPROFILEIMPORTTIME="1").stderr

    assert "handoff.gateway.engine.dispatcher" in imported
    assert "opentelemetry" not in imported


def test_a_bad_setting_is_named_and_stops_nothing(create):
    done = create(OTEL_TRACES_EXPORTER="otlp", OTEL_EXPORTER_OTLP_PROTOCOL="pigeon")

    assert "OTEL_EXPORTER_OTLP_PROTOCOL may be http/protobuf or grpc, not pigeon" in done.stderr
