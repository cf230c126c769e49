"""Changing the operator's key. Each step is atomic and is skipped once done, so a second run finishes the first.

1. If the key is kept in the home folder, the new one is saved beside it.
2. An SQLite file is encrypted again, under the protection of its rollback journal.
3. The store's own key is wrapped again, along with the audit event.
4. In the home folder, the old key is set aside and the new one takes its place.
"""

import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from handoff.gateway.admin import direct
from handoff.gateway.admin.snapshot import key_id
from handoff.gateway.base.errors import Conflict, Misconfigured, Unavailable
from handoff.gateway.base.files import create_private_file, put_in_place
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.databases import Database, find_database
from handoff.gateway.store.keys import KEY_FILE, NEXT_KEY_FILE, Key, operator_key, parse_key, read_key
from handoff.gateway.store.schema import open_schema, rewrap_store_key, store_key

NEW_KEY_VARIABLE = "HANDOFF_NEW_ENCRYPTION_KEY"

_LOCK_WAIT_MILLISECONDS = 1000


class Rotated(NamedTuple):
    """What a change of key did. The files are None where the key is a setting."""

    key_id: str
    key_file: Path | None = None
    old_key_file: Path | None = None


def rotate_key(settings: Settings, new_key_file: Path | None = None) -> Rotated:
    with direct.on_this_machine(settings):
        direct.require_key(settings)
        given = _given_key(new_key_file)
        if settings.encryption_key is not None:
            if given is None:
                raise Misconfigured(
                    f"The key is a setting, so the new one must come from you. Set {NEW_KEY_VARIABLE}, or give "
                    "--new-key-file. `openssl rand -hex 32` makes one."
                )
            _rotate_store(settings, operator_key(settings, store_exists=True), given, None)
            return Rotated(key_id(Key(given)))

        key_file, next_file = settings.home / KEY_FILE, settings.home / NEXT_KEY_FILE
        old = read_key(key_file)
        new = given or (read_key(next_file) if next_file.exists() else secrets.token_bytes(32))
        _check_pending(next_file, new)
        _rotate_store(settings, old, new, next_file)
        if not next_file.exists():  # The given key was in place already.
            return Rotated(key_id(Key(new)), key_file)
        old_file = settings.home / f"{KEY_FILE}.{key_id(Key(old))}.old"
        create_private_file(old_file, old.hex() + "\n")
        put_in_place(next_file, key_file)
        return Rotated(key_id(Key(new)), key_file, old_file)


def _given_key(path: Path | None) -> bytes | None:
    if path:
        return read_key(path)
    text = os.environ.get(NEW_KEY_VARIABLE, "").strip()
    return parse_key(text, NEW_KEY_VARIABLE) if text else None


def _check_pending(next_file: Path, new: bytes) -> None:
    if next_file.exists() and read_key(next_file) != new:
        raise Conflict("A rotation to another key is unfinished. Run `handoff admin rotate-key` with no new key first.")


def _rotate_store(settings: Settings, old: bytes, new: bytes, next_file: Path | None) -> None:
    before, after = (find_database(replace(settings, encryption_key=key.hex())) for key in (old, new))
    if _opens(after, wholly=True):
        return
    if not (after.embedded and _opens(after, wholly=False)):
        with direct.connected(before) as connection:
            direct.require_store(before, connection)
            open_schema(before)
            if before.embedded:
                _shut_others_out(before, connection)
            if next_file:
                create_private_file(next_file, new.hex() + "\n")
                _check_pending(next_file, new)
            if before.embedded:
                connection.execute(f"PRAGMA rekey = \"x'{new.hex()}'\"").fetchall()
        if before.embedded and not _opens(after, wholly=False):  # SQLCipher does not report a rekey that failed.
            raise Unavailable("The store could not be encrypted again. Free as much disk as it takes up, and rerun.")
    with direct.connected(after) as connection:
        after.prepare_for_writing(connection)
        connection.execute(after.begin_write)
        rewrap_store_key(after, connection, old, new)
        with direct.as_owner(settings, after, connection) as write:
            write.record("key_rotate", None, {})
        connection.execute("COMMIT")


def _opens(database: Database, *, wholly: bool) -> bool:
    """Whether its key opens the database, and if `wholly`, the store's own key too."""
    try:
        with direct.connected(database) as connection:
            direct.require_store(database, connection)
            if wholly:
                store_key(database, connection)
    except Misconfigured:
        return False
    return True


def _shut_others_out(database: Database, connection: Any) -> None:
    """SQLite leaves WAL mode only if no other connection is open, and this one then keeps its lock until it closes."""
    try:
        connection.execute(f"PRAGMA busy_timeout = {_LOCK_WAIT_MILLISECONDS}")
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        connection.execute("PRAGMA journal_mode = DELETE").fetchall()
        connection.execute("BEGIN EXCLUSIVE")
        connection.execute("COMMIT")
    except database.driver.OperationalError as error:
        if "locked" not in str(error):
            raise
        raise Conflict(
            "Another process has the store open. Stop `handoff serve`, `handoff mcp` and any workers that use it, "
            "and run this again. Nothing was changed."
        ) from None
