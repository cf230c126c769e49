"""A real MLflow tracking server on a loopback port, which takes spans by OTLP."""

import os
import signal
import subprocess
from contextlib import suppress
from typing import NamedTuple

import httpx

from conformance.benchmark.processes import free_port
from tests.support.programs import environment
from tests.support.remote_agents import eventually

_QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}


class Span(NamedTuple):
    name: str
    id: str
    parent: str | None
    attributes: dict


class MLflow:
    """It starts in the background: `wait` before the first use."""

    def __init__(self, home):
        program, port = environment("mlflow") / "bin/mlflow", free_port()
        self.url, self._log = f"http://127.0.0.1:{port}", home / "log"
        self.exporting = {
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{self.url}/v1/traces",
            "OTEL_EXPORTER_OTLP_TRACES_HEADERS": "x-mlflow-experiment-id=0",
        }
        command = [program, "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
        command += ["--backend-store-uri", f"sqlite:///{home}/mlflow.db", "--artifacts-destination", home / "artifacts"]
        variables = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"} | _QUIET
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                command, cwd=home, env=variables, stdout=log, stderr=log, start_new_session=True
            )
        self._http = httpx.Client(base_url=self.url, trust_env=False, timeout=60)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._http.close()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def wait(self):
        def is_up():
            assert self._process.poll() is None, self._log.read_text()
            with suppress(httpx.TransportError):
                return self._http.get("/health").is_success

        eventually(is_up, 240)

    def spans(self, trace_id):
        """In the order in which they began."""
        asked = {"trace_id": f"tr-{trace_id}", "allow_partial": True}
        found = self._http.get("/api/3.0/mlflow/traces/get", params=asked)
        if found.status_code == httpx.codes.NOT_FOUND:
            return []
        spans = sorted(found.raise_for_status().json()["trace"]["spans"], key=lambda span: span["start_time_unix_nano"])
        return [Span(span["name"], span["span_id"], span.get("parent_span_id"), _attributes(span)) for span in spans]


def _attributes(span):
    return {each["key"]: next(iter(each["value"].values()), None) for each in span["attributes"]}
