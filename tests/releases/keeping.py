"""Writes this version's folder. `scripts/keep-release` runs it."""

import asyncio
import json
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from handoff.gateway.admin.backup import save
from handoff.gateway.app import Gateway
from handoff.gateway.base.settings import Settings
from tests.releases.filling import fill
from tests.releases.kept import FOLDER, KEY, read
from tests.releases.surface import as_text, surface
from tests.support.postgresql import postgresql_server, require_postgresql
from tests.support.servers import Clock, Served

_NOT_PORTABLE = re.compile(r"^(--.*|\\(un)?restrict .*|SET transaction_timeout .*|)\n", re.MULTILINE)


def keep(target):
    with tempfile.TemporaryDirectory() as scratch, postgresql_server() as server:
        folder = Path(scratch, "kept")
        folder.mkdir()
        embedded = Settings(Path(scratch, "sqlite"), encryption_key=KEY, port=0, allowed_outbound=("loopback",))
        _write(embedded, folder / "sqlite.json", copy=lambda: _copy_embedded(embedded, folder))
        shared = replace(embedded, home=Path(scratch, "postgresql"), database_url=server.new_database())
        _write(shared, folder / "postgresql.json", copy=lambda: _dump(shared.database_url, folder / "postgresql.sql"))
        (folder / "surface.txt").write_text(as_text(surface()))
        shutil.copytree(folder, target, copy_function=shutil.copyfile)


def _write(settings, path, copy):
    clock = Clock()
    clock.advance(minutes=-10)  # Filling skips ahead, and must end before the backup's real time.
    with socket.socket() as held, Served(settings, clock) as served:
        held.bind(("127.0.0.1", 0))
        facts, reads = fill(served, clock, f"http://127.0.0.1:{held.getsockname()[1]}")
        facts["events"] = served.client("owner", role="admin").audit_verify().checked
    copy()
    now = Clock()()
    readings = asyncio.run(_readings(settings, now, facts["tokens"]["ana"], reads))
    lines = ",\n".join(json.dumps(reading, ensure_ascii=False) for reading in readings)
    path.write_text(f'{json.dumps({"written_at": now} | facts)[:-1]}, "readings": [\n{lines}\n]}}\n', "utf-8")


async def _readings(settings, now, token, reads):
    async with Gateway(settings, lambda: now) as gateway:
        return [[name, arguments, await read(gateway, token, name, arguments)] for name, arguments in reads]


def _copy_embedded(settings, folder):
    save(settings, folder / "store.backup", encrypted=True)
    (store,) = settings.home.glob("*.db")
    assert not any(log.stat().st_size for log in settings.home.glob("*-wal")), "The store is still open."
    shutil.copyfile(store, folder / store.name)


def _dump(url, path):
    program = require_postgresql() / "pg_dump"
    dump = subprocess.check_output([program, "--inserts", "--no-owner", "--no-privileges", url], encoding="utf-8")
    schema, insert, rest = dump.partition("INSERT INTO")
    rows, end, constraints = rest.rpartition("INSERT INTO")  # Lines within rows stay as they are.
    path.write_text(_NOT_PORTABLE.sub("", schema) + insert + rows + end + _NOT_PORTABLE.sub("", constraints), "utf-8")


if __name__ == "__main__":
    target = FOLDER / version("handoff-gateway")
    if target.exists():
        sys.exit(f"{target.name} is kept already. Raise the version, or delete its folder if it was never released.")
    keep(target)
    print(f"Kept {target.name}. Commit tests/releases/{target.name}.")
