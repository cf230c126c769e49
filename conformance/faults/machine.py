"""The parts that are made to fail: a small disk, a database server and a gateway."""

import errno
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from conformance.benchmark.processes import HANDOFF, clean_environment, free_port
from conformance.postgresql import PostgreSQL
from conformance.wire import Link, pgbouncer

_SETTINGS = {
    "HANDOFF_ALLOWED_OUTBOUND": "loopback",
    "HANDOFF_RETRY_DELAY": "0.05",
    "HANDOFF_OUTBOUND_TIMEOUT": "1",  # A killed sender's lease lasts this long, and ten seconds more.
}


class Disk:
    """A tmpfs in a mount namespace of its own, or a plain folder where the system allows none."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        path.mkdir()
        self.path = self.from_outside = path
        self.enter: list[str] = []
        """What a command starts with, to see the disk. It runs as an ordinary user, as PostgreSQL demands."""
        script = 'mount -t tmpfs -o size=512m faults "$0" && echo mounted && exec cat'
        with suppress(FileNotFoundError):
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, str(path)]
            keeper = resources.enter_context(subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            if keeper.stdout and keeper.stdout.readline():
                self.from_outside = Path(f"/proc/{keeper.pid}/root{path}")
                self.enter = ["nsenter", f"--target={keeper.pid}", "--user", "--mount", "--preserve-credentials"]
                self.enter += ["unshare", "--map-user=1000", "--map-group=1000"]

    @property
    def can_fill(self) -> bool:
        return bool(self.enter)

    def fill(self) -> None:
        with open(self.from_outside / "filler", "ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(2**20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self) -> None:
        (self.from_outside / "filler").unlink()


class Gateway:
    def __init__(self, command: Sequence[str], log: Path, **variables: str) -> None:
        self.log = log
        self._command, self._variables = command, variables
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, **more: str) -> None:
        with self.log.open("ab") as log:
            environment = clean_environment(**self._variables, **more)
            self._process = subprocess.Popen(self._command, env=environment, stdout=log, stderr=log)

    def signal(self, number: int) -> None:
        if self._process:
            self._process.send_signal(number)

    def crash(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()


class Machine:
    """The logs are kept off the disk, so that they can tell what happened while it was full."""

    def __init__(self, database: str, folder: Path, resources: ExitStack) -> None:
        self.disk = Disk(folder / "disk", resources)
        self.postgresql: PostgreSQL | None = None
        self.link: Link | None = None
        variables = _SETTINGS | {"HANDOFF_HOME": str(self.disk.path / "store/home")}
        if database != "sqlite":
            folder.chmod(0o755)  # The server may run as another user.
            data, log = self.disk.path / "store/postgresql", folder / "postgresql.log"
            self.postgresql = PostgreSQL(data, log, "max_wal_size=64MB", enter=self.disk.enter)
            resources.callback(self.postgresql.stop)
            url = self.postgresql.url()
            if database == "pgbouncer":
                url = resources.enter_context(pgbouncer(url))
            self.link = resources.enter_context(closing(Link(url)))
            variables["HANDOFF_DATABASE_URL"] = self.link.url
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.owner_token = self.disk.from_outside / "store/home/owner-token"
        command = [*self.disk.enter, HANDOFF, "serve", "--port", str(port)]
        self.gateway = Gateway(command, folder / "gateway.log", **variables)
        resources.callback(self.gateway.crash)

    def copy_store(self, source: str, target: str) -> None:
        """Stops everything first."""
        self.gateway.crash()
        if self.postgresql:
            self.postgresql.stop()
        script = 'cd "$0" && rm -rf "$2" && cp -a "$1" "$2"'
        subprocess.run([*self.disk.enter, "sh", "-c", script, self.disk.path, source, target], check=True)


@contextmanager
def scratch_machine(database: str) -> Iterator[Machine]:
    with TemporaryDirectory(prefix="handoff-faults-") as folder, ExitStack() as resources:
        yield Machine(database, Path(folder), resources)
