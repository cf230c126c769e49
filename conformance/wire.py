"""What may lie between a gateway and PostgreSQL: a link that is slow or hangs, and PgBouncer."""

import os
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from conformance.benchmark.processes import free_port

_LOCK, _COMMIT = b"FROM log_head FOR UPDATE", b"COMMIT\0"


@dataclass
class Hold:
    """One transaction's hold of the write lock. The request for the lock is not among its round trips."""

    began: float
    seconds: float = 0
    round_trips: int = 0


class Link:
    """Passes bytes on between `url` and a database, `delay` seconds late for each round trip, unless it `hangs`."""

    def __init__(self, database_url: str, delay: float = 0) -> None:
        self._target, self._delay = urlsplit(database_url), delay
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = _on_port(database_url, self._listener.getsockname()[1])
        self.hangs = False
        self.holds: list[Hold] = []
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        self.hangs = False
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=[self._listener.accept()[0]], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with client, suppress(OSError), socket.create_connection(("127.0.0.1", self._target.port or 5432)) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            hold: Hold | None = None
            ending: list[Hold] = []

            def answer() -> None:
                for data in self._read(server, client):
                    if ending and data.endswith(b"Z\0\0\0\5I"):  # Ready, and in no transaction.
                        ending[0].seconds = time.perf_counter() - ending[0].began
                        self.holds.append(ending.pop())
                    with suppress(OSError):
                        client.sendall(data)

            answering = threading.Thread(target=answer, daemon=True)
            answering.start()
            try:
                for data in self._read(client, server):
                    time.sleep(self._delay)
                    if _LOCK in data:
                        hold = Hold(time.perf_counter())
                    elif hold:
                        hold.round_trips += data.endswith((b"S\0\0\0\4", b"\0"))  # A Sync, or a query's end.
                    if hold and data.endswith(_COMMIT):
                        ending[:], hold = [hold], None
                    server.sendall(data)
            finally:
                answering.join()

    def _read(self, source: socket.socket, other: socket.socket) -> Iterator[bytes]:
        try:
            with suppress(OSError):
                while data := source.recv(2**20):
                    while self.hangs:
                        time.sleep(0.01)
                    yield data
        finally:
            with suppress(OSError):
                other.shutdown(socket.SHUT_RDWR)


def find_pgbouncer() -> str | None:
    return shutil.which("pgbouncer", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"]))


@contextmanager
def pgbouncer(database_url: str) -> Iterator[str]:
    """Yield the URL of a PgBouncer in transaction mode. Its few server connections make clients share them."""
    target, port = urlsplit(database_url), free_port()
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        config = Path(folder, "pgbouncer.ini")
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={target.port} user={target.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 3\n"
        )
        as_user = ["-u", "nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
        with subprocess.Popen([find_pgbouncer() or "pgbouncer", "-q", *as_user, str(config)]) as process:
            try:
                while process.poll() is None:
                    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                        break
                    time.sleep(0.02)
                yield _on_port(database_url, port)
            finally:
                process.kill()


def _on_port(url: str, port: int) -> str:
    return url.replace(f":{urlsplit(url).port}/", f":{port}/")
