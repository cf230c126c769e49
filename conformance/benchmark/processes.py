"""Starts the servers that are measured, each in a scratch folder."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from handoff import Client

HANDOFF = str(Path(sys.executable).with_name("handoff"))


class Running(NamedTuple):
    url: str
    process_id: int
    folder: Path
    token: str = ""

    def memory(self) -> int:
        """Resident bytes."""
        return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process_id)]))


def clean_environment(**variables: str) -> dict[str, str]:
    ours = ("HANDOFF_", "OTEL_", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | variables


@contextmanager
def server(*command: str, variables: Mapping[str, str] | None = None) -> Iterator[Running]:
    """`{port}` and `{folder}` in the command are filled in."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, open(Path(folder, "log"), "w+") as log:
        environment = clean_environment(**{"HANDOFF_HOME": folder, **(variables or {})})
        words = [word.format(port=port, folder=folder) for word in command]
        process = subprocess.Popen(words, env=environment, stdout=log, stderr=log)
        try:
            while not _listens(port):
                if process.poll() is not None:
                    raise RuntimeError(f"{words} stopped:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            yield Running(f"http://127.0.0.1:{port}", process.pid, Path(folder))
        finally:
            process.kill()
            process.wait()


@contextmanager
def handoff(**variables: str) -> Iterator[Running]:
    """As shipped: tokens, redaction, encryption, audit and durable commits. The token is an ordinary writer's."""
    variables = {"HANDOFF_RATE_LIMIT": "1000000", "HANDOFF_MAX_STREAMS": "1000000", **variables}  # On, and never met.
    with server(HANDOFF, "serve", "--port", "{port}", variables=variables) as running:
        owners = Path(variables.get("HANDOFF_HOME", running.folder), "owner-token")
        while not owners.exists():
            time.sleep(0.05)
        with Client(running.url, owners.read_text()) as owner:
            token = owner.token_create("bench", project_id="bench").token
        yield running._replace(token=token)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
