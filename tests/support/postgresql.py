"""A real PostgreSQL server in a scratch folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.support.programs import free_port, require


class PostgreSQL:
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self._programs = Path(require("initdb", *debian)).resolve().parent
        self._folder = tempfile.mkdtemp(prefix="handoff-postgresql-")
        self._names = (f"test{number}" for number in itertools.count())
        self._user = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._user = {"user": "nobody", "group": 65534, "extra_groups": []}
        self.port = free_port()
        self._run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c max_connections=200"
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", options, "start")

    def stop(self):
        """As a crash would."""
        self._run("pg_ctl", "-w", "-m", "immediate", "stop")

    def new_database(self):
        name = next(self._names)
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://test@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder, *arguments]
        subprocess.run(command, cwd=self._folder, check=True, capture_output=True, **self._user)
