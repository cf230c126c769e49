import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest

from conformance.benchmark.processes import free_port
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Misconfigured, Unavailable
from handoff.gateway.handoffs.search import CANDIDATES_PER_TERM
from handoff.gateway.store.databases import find_database
from tests.gateway.team import Team

PROLOGUE = """
import asyncio, os, sys
from handoff.gateway.base.caller import owner
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.handoffs.api import CREATE
from handoff.gateway.base.settings import load_settings

async def write(gateway, count):
    for _ in range(count):
        created = await gateway.call(CREATE, owner("cli"), {"goal": "Saved", "summary": "Some words. " * 100})
        print(created.code, flush=True)

async def save(count, at_once=1):
    async with Gateway(load_settings()) as gateway:
        await asyncio.gather(*(write(gateway, count) for _ in range(at_once)))
"""


def start(settings, script):
    environ = os.environ | {"HANDOFF_HOME": str(settings.home), "HANDOFF_DATABASE_URL": settings.database_url or ""}
    command = [sys.executable, "-c", PROLOGUE + script]
    return subprocess.Popen(command, env=environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def whole_handoffs(sql):
    """Their codes, having checked that each has its version, its event, and its index entry or mark."""
    codes = {code for (code,) in sql("SELECT code FROM handoffs")}
    searchable = "handoffs WHERE unindexed_seq IS NOT NULL OR seq IN (SELECT rowid / 64 FROM handoff_terms)"
    for rows in ("versions", searchable, "events WHERE action = 'create'"):
        assert sql(f"SELECT count(*) FROM {rows}") == [(len(codes),)]
    assert sql("SELECT count(*) FROM events") == sql("SELECT seq FROM log_head")
    return codes


async def test_acknowledged_writes_survive_a_kill(database, settings, sql):
    acknowledged = set()
    for count in (5, 60):
        with start(settings, "asyncio.run(save(10**6, at_once=8))") as writer:
            lines = [writer.stdout.readline() for _ in range(count)]
            writer.kill()
            acknowledged.update("".join([*lines, writer.stdout.read()]).split())

    assert len(acknowledged) >= 65
    assert acknowledged <= whole_handoffs(sql)
    async with Gateway(settings) as gateway:
        found, cursor = set(), None
        while cursor or not found:
            page = await Team(gateway).owner.search(query="saved", limit=100, cursor=cursor)
            found, cursor = found | {item.code for item in page.items}, page.next_cursor
            assert found
    assert len(found) >= min(len(acknowledged), CANDIDATES_PER_TERM)
    if not database:
        assert sql("PRAGMA integrity_check") == [("ok",)]
        assert sql("PRAGMA synchronous") == [(2,)]  # FULL, which a kill alone cannot tell from less.


def test_eight_processes_open_one_new_store_and_all_write(database, settings, sql):
    script = "import alembic.command; print('ready', flush=True); sys.stdin.read(); asyncio.run(save(50))"
    with ExitStack() as running:
        writers = [running.enter_context(start(settings, script)) for _ in range(8)]
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
        for writer in writers:
            writer.stdin.close()
        codes = [code for writer in writers for code in writer.stdout.read().split()]

    assert [writer.returncode for writer in writers] == [0] * 8
    assert len(codes) == 400
    assert set(codes) == whole_handoffs(sql)
    assert sql("SELECT id FROM projects") == [("personal",)]


READ_ONLY = """
asyncio.run(save(1))
home = load_settings().home
for path in home.iterdir():
    path.chmod(0o444)
home.chmod(0o555)
if os.geteuid() == 0:  # Permissions do not bind root.
    os.setuid(65534)
try:
    asyncio.run(save(1))
except HandoffError as error:
    print(error.code, error.message)
"""


def test_a_read_only_embedded_store_is_an_error_that_names_the_cause(settings):
    with tempfile.TemporaryDirectory() as home, start(replace(settings, home=Path(home)), READ_ONLY) as process:
        _, error = process.communicate()[0].splitlines()
    assert error.startswith(("misconfigured", "unavailable"))
    assert "permissions" in error or "read-only" in error


async def test_postgresql_may_turn_read_only_or_drop_its_connections_and_recover(settings, postgresql):
    settings = replace(settings, database_url=postgresql.new_database())
    with closing(find_database(settings).connect()) as admin:

        def reconnect_with(read_only):
            admin.execute(f"ALTER DATABASE {admin.info.dbname} SET default_transaction_read_only = {read_only}")
            admin.execute(
                "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid != pg_backend_pid()"
            )

        async with Gateway(settings) as gateway:
            owner = Team(gateway).owner
            await owner.create(goal="Before")
            reconnect_with(read_only=True)
            with pytest.raises(Unavailable, match="read-only"):
                await owner.create(goal="During")
            assert await owner.finds() == ["Before"]

            reconnect_with(read_only=False)
            await owner.create(goal="After")
            assert await owner.finds() == ["After", "Before"]


def test_a_store_that_cannot_be_used_says_why_and_shows_no_password(settings, tmp_path):
    (tmp_path / "file").write_text("Not a database. " * 500)
    for changes, words in (
        ({"database_url": "mysql://ana:hunter2@127.0.0.1/shop"}, "must look like"),
        ({"database_url": f"postgresql://ana:hunter2@127.0.0.1:{free_port()}/shop"}, "cannot be reached"),
        ({"database_url": f"sqlite:///{tmp_path}/file", "encryption_key": "ab" * 32}, "damaged"),
        ({"home": tmp_path / "file"}, "Check HANDOFF_HOME"),
    ):
        with pytest.raises(Misconfigured, match=words) as refused:
            Gateway(replace(settings, **changes))
        assert "hunter2" not in refused.value.message
