"""A real PostgreSQL server of one's own, for the tests, the fault run and the benchmark."""

import itertools
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from conformance.benchmark.processes import free_port

_USER = "test"
_NOBODY = 65534


class PostgreSQL:
    """`settings` are `name=value`. `enter` is what its commands start with, such as a change of namespace and user."""

    def __init__(self, data: Path, log: Path, *settings: str, enter: Sequence[str] = ()) -> None:
        self._programs, self._port, self._log = postgresql_programs(), str(free_port()), log
        self._process: subprocess.Popen[bytes] | None = None
        self._names = (f"test{number}" for number in itertools.count())
        self._how: dict[str, Any] = {"cwd": "/"}
        if not enter and os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            data.mkdir(parents=True, exist_ok=True)
            shutil.chown(data, _NOBODY, _NOBODY)
            self._how |= {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        options = ["-D", str(data), "-U", _USER, "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [*enter, self._programs / "initdb", *options], check=True, stdout=subprocess.DEVNULL, **self._how
        )
        options = ["-D", str(data), "-p", self._port, "-h", "127.0.0.1", "-k", "", *(f"--{each}" for each in settings)]
        self._command = [*enter, str(self._programs / "postgres"), *options]

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://{_USER}@127.0.0.1:{self._port}/{database}"

    def new_database(self) -> str:
        name = next(self._names)
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def is_ready(self) -> bool:
        return subprocess.run([self._programs / "pg_isready", "-q", "-d", self.url()]).returncode == 0

    def launch(self) -> None:
        """Does not wait for the server to be ready."""
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._how)

    def start(self) -> None:
        self.launch()
        while not self.is_ready():
            if not self.running:
                raise RuntimeError(f"PostgreSQL stopped:\n{self._log.read_text()[-3000:]}")
            time.sleep(0.05)

    def stop(self) -> None:
        """As a crash would: every backend at once and no checkpoint, so the next start recovers from the log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()


@contextmanager
def scratch_postgresql(*settings: str) -> Iterator[PostgreSQL]:
    with TemporaryDirectory(prefix="handoff-postgresql-") as folder:
        server = PostgreSQL(Path(folder), Path(folder, "log"), *settings)
        try:
            server.start()
            yield server
        finally:
            server.stop()


def postgresql_programs() -> Path:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if found := shutil.which("initdb", path=os.pathsep.join([*map(str, debian), os.environ.get("PATH", "")])):
        return Path(found).resolve().parent
    raise FileNotFoundError("initdb is not installed. Install PostgreSQL.")
