"""Starts the servers that are measured, each in a scratch folder."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from handoff import Client

HANDOFF = str(Path(sys.executable).with_name("handoff"))


class Running(NamedTuple):
    url: str
    process_id: int
    folder: Path
    token: str = ""

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}", "A2A-Version": "1.0"}

    def memory(self) -> int:
        """Resident bytes."""
        return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process_id)]))

    def processor_seconds(self) -> float:
        return processor_seconds(self.process_id)


def processor_seconds(process_id: int) -> float:
    user, system = Path(f"/proc/{process_id}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def clean_environment(**variables: str) -> dict[str, str]:
    ours = ("HANDOFF_", "OTEL_", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | variables


@contextmanager
def server(*command: str, variables: Mapping[str, str] | None = None) -> Iterator[Running]:
    """`{port}` and `{folder}` in the command are filled in."""
    port = free_port()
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


@contextmanager
def replicas(count: int, **variables: str) -> Iterator[list[Running]]:
    """Several processes on one store. They share the first one's home, and so its key."""
    with ExitStack() as running:
        first = running.enter_context(handoff(**variables))
        variables["HANDOFF_HOME"] = str(first.folder)
        yield [first, *(running.enter_context(handoff(**variables)) for _ in range(count - 1))]


def repository(folder: Path) -> Path:
    """A new git repository with one commit."""
    identity = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com")
    subprocess.run(["git", "init", folder], capture_output=True, check=True)
    subprocess.run(["git", *identity, "commit", "--quiet", "--allow-empty", "-m", "Start"], cwd=folder, check=True)
    return folder


def free_port() -> int:
    """Below the range that outgoing connections use, or one of them could take it while its server is down."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 20_000
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
