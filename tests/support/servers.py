"""Real gateways on real sockets: in a thread, on a clock that tests move, or as the `handoff serve` process."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path

from anyio.from_thread import start_blocking_portal

from handoff import Client
from handoff.adapters.server.serving import running
from handoff.gateway.auth.api import TOKEN_CREATE
from handoff.gateway.base.caller import owner
from handoff.gateway.base.models import system_clock

HANDOFF = [sys.executable, "-m", "handoff.adapters.cli"]


class Clock:
    """The real time, plus whatever a test has skipped."""

    def __init__(self):
        self._ahead = 0

    def __call__(self):
        return system_clock() + self._ahead

    def advance(self, **span):
        self._ahead += timedelta(**span) // timedelta(microseconds=1)


class _Server(ExitStack):
    def token(self, subject, agent=None, project="team", role="writer", **fields):
        """Makes the project and the membership too. `served.token("owner", role="admin")` is the owner's."""
        return self._make_token({"subject": subject, "agent": agent, "project_id": project, "role": role, **fields})

    def client(self, subject, agent=None, project="team", role="writer", **fields):
        return self.enter_context(Client(self.url, self.token(subject, agent, project, role, **fields)))


class Served(_Server):
    def __init__(self, settings, clock):
        super().__init__()
        self.settings = settings
        with ExitStack() as starting:
            self.portal = starting.enter_context(start_blocking_portal())
            server = starting.enter_context(self.portal.wrap_async_context_manager(running(settings, clock)))
            self.push(starting.pop_all())
        self.url, self.gateway = server.url, server.gateway

    def _make_token(self, arguments):
        return self.portal.call(self.gateway.call, TOKEN_CREATE, owner("cli"), arguments).token


class Spawned(_Server):
    """Keyword arguments are settings, passed as HANDOFF_* variables. `kill` and `start` again to crash it."""

    def __init__(self, home, *flags, environment=None, port=0, **settings):
        super().__init__()
        self.home, self.port, self._flags = Path(home), port, flags
        self.environment = os.environ | (environment or {}) | {"HANDOFF_HOME": str(home)}
        self.environment |= {
            f"HANDOFF_{name.upper()}": str(value) for name, value in settings.items() if value is not None
        }
        self._log = Path(self.enter_context(tempfile.TemporaryDirectory())) / "log"
        self.callback(self.stop)
        self.start()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        with self._log.open("a") as log:
            before = log.tell()
            command = [*HANDOFF, "serve", "--port", str(self.port), *self._flags]
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        while not (listening := re.search(r"listening at (http://\S+:(\d+))", self.log[before:])):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        self.url, self.port = listening[1], int(listening[2])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def _make_token(self, arguments):
        with Client(self.url, (self.home / "owner-token").read_text()) as client:
            return client.token_create(**arguments).token
