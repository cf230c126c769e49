import os
import subprocess
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from handoff.gateway.admin import rotation
from handoff.gateway.admin.rotation import NEW_KEY_VARIABLE, rotate_key
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import Conflict, Misconfigured
from handoff.gateway.store.databases import find_database
from tests.gateway.team import Team
from tests.support.servers import HANDOFF

OLD, NEW = "ab" * 32, "a new passphrase, with 'quotes' and 字"


async def fill(settings):
    async with Gateway(settings) as gateway:
        await Team(gateway).owner.create(goal="Saved")


async def rotations(settings):
    """How many the trail shows, having checked that the store is sound."""
    async with Gateway(settings) as gateway:
        owner = Team(gateway).owner
        assert await owner.finds("saved") == ["Saved"]
        assert (await owner.audit_verify()).intact
        return [event.action for event in (await owner.audit()).items].count("key_rotate")


def interrupt(patch, module, name):
    step = getattr(module, name)

    def then_stop(*arguments):
        step(*arguments)
        raise KeyboardInterrupt

    patch.setattr(module, name, then_stop)


@pytest.mark.parametrize("kept_in", ["home", "environment"])
async def test_a_rotation_that_stops_after_any_step_is_finished_by_running_it_again(
    database, settings, monkeypatch, kept_in
):
    steps = [(rotation, "rewrap_store_key"), (rotation, "_rotate_store")]
    if kept_in == "home":
        steps += [(rotation, "create_private_file"), (rotation, "put_in_place")]
    else:
        settings = replace(settings, encryption_key=OLD)
    await fill(settings)

    for number, step in enumerate(steps, 1):
        old = settings.encryption_key or (settings.home / "key").read_text().strip()
        monkeypatch.setenv(NEW_KEY_VARIABLE, f"{NEW} {number}")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            interrupt(patch, *step)
            rotate_key(settings)
        try:
            await rotations(settings)
        except Misconfigured as refusal:
            assert "`handoff admin rotate-key` again" in refusal.message

        rotate_key(settings)

        if kept_in == "home":
            assert old in [file.read_text().strip() for file in settings.home.glob("key.*.old")]
        else:
            settings = replace(settings, encryption_key=f"{NEW} {number}")
        assert await rotations(settings) == number
        with pytest.raises(Misconfigured, match="does not open"):
            Gateway(replace(settings, encryption_key=old))
    assert bool(list(settings.home.glob("key*"))) == (kept_in == "home")


async def test_a_rotation_killed_while_the_file_is_half_encrypted_is_finished(settings):
    await fill(settings)
    with closing(find_database(settings).connect()) as connection:
        connection.execute("CREATE TABLE ballast AS SELECT zeroblob(40000000)")
    journal, written = settings.home / "handoff.db-journal", 0

    with subprocess.Popen([*HANDOFF, "admin", "rotate-key"], env=os.environ | {"HANDOFF_HOME": settings.home}) as run:
        while written < 12_000_000:  # More than the cache holds, so some pages have the new key by now.
            assert run.poll() is None
            with suppress(FileNotFoundError):
                written = journal.stat().st_size
        run.kill()

    assert journal.stat().st_size >= written
    with pytest.raises(Misconfigured, match="rotation is unfinished"):
        Gateway(settings)
    (settings.home / "other").write_text(OLD)
    with pytest.raises(Conflict, match="another key is unfinished"):
        rotate_key(settings, settings.home / "other")
    rotate_key(settings)
    assert await rotations(settings) == 1
    with closing(find_database(settings).connect()) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_running_gateway_bars_a_rotation_on_sqlite_and_outlives_one_on_postgresql(database, settings, spawn):
    ana = spawn().client("ana")
    if database:
        assert rotate_key(settings).old_key_file.exists()
    else:
        with pytest.raises(Conflict, match="Another process has the store open"):
            rotate_key(settings)
        assert [file.name for file in settings.home.glob("key*")] == ["key"]
    assert ana.create(goal="Still here").code


async def test_a_missing_short_or_wrong_key_changes_nothing(settings, monkeypatch):
    settings = replace(settings, encryption_key=OLD)
    await fill(settings)
    with pytest.raises(Misconfigured, match=f"Set {NEW_KEY_VARIABLE}"):
        rotate_key(settings)
    monkeypatch.setenv(NEW_KEY_VARIABLE, "short")
    with pytest.raises(Misconfigured, match=f"{NEW_KEY_VARIABLE} is too short"):
        rotate_key(settings)
    monkeypatch.setenv(NEW_KEY_VARIABLE, NEW)
    with pytest.raises(Misconfigured, match="does not open"):
        rotate_key(replace(settings, encryption_key="0" * 64))
    assert await rotations(settings) == 0
