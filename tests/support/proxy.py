"""A real forward proxy, Tinyproxy, on a loopback port. It wants a password."""

import re
import socket
import subprocess
from contextlib import ExitStack

from conformance.benchmark.processes import free_port
from tests.support.programs import isolated, require
from tests.support.remote_agents import eventually

PASSWORD = "pass-4471"


class Proxy(ExitStack):
    def __init__(self, folder, *rules):
        super().__init__()
        self.port, self._log = free_port(), folder / "proxy.log"
        self.url = f"http://handoff:{PASSWORD.replace('-', '%2D')}@127.0.0.1:{self.port}"
        lines = ["Listen 127.0.0.1", f"Port {self.port}", "LogLevel Connect", f"BasicAuth handoff {PASSWORD}", *rules]
        (folder / "proxy.conf").write_text("\n".join([*lines, f'LogFile "{self._log}"', ""]))
        process = subprocess.Popen([require("tinyproxy"), "-d", "-c", "proxy.conf"], **isolated(folder))
        self.callback(process.wait)
        self.callback(process.kill)
        eventually(self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    @property
    def requests(self):
        """Such as `CONNECT host:443`."""
        return re.findall(r"Request \(file descriptor \d+\): (\S+ \S+)", self._log.read_text())
