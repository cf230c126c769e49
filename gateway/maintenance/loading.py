"""Restore and import: a snapshot goes into an empty store in one transaction."""

import codecs
import io
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy import column, delete, insert, table

from handoff.gateway.errors import Conflict, InvalidInput
from handoff.gateway.maintenance import direct, encryption
from handoff.gateway.maintenance.contents import rebuild_indexes
from handoff.gateway.maintenance.snapshot import BadSnapshot, Reader
from handoff.gateway.settings import Settings
from handoff.gateway.store.databases import Database, find_database
from handoff.gateway.store.keys import Key, operator_key, read_key
from handoff.gateway.store.schema import migrating, rewrap_store_key, stored_revision


def load(settings: Settings, path: Path, key_file: Path | None = None) -> dict[str, int]:
    """`key_file` has the snapshot's key, if that is not this store's. Returns the number of rows in each table."""
    with direct.on_this_machine(settings):
        if not path.is_file():
            raise InvalidInput(f"{path} is not a file. Give the path of a backup or an export.")
        if key_file is None:
            direct.require_key(settings, f"Give the key that {path} was made with, there or with --key-file.")
        secret = read_key(key_file) if key_file else operator_key(settings, store_exists=True)
        with _reading(path, secret) as (reader, _):
            deque(reader.rows(), maxlen=0)  # No part of a bad file reaches the database.

        database = find_database(settings)
        with direct.connected(database) as connection, migrating(database, connection) as upgrade:
            if stored_revision(database, connection) is not None:
                raise Conflict(
                    "There is a store here already, and a snapshot loads only where no gateway has run. Point "
                    "HANDOFF_HOME at a new folder, or HANDOFF_DATABASE_URL at a new database. Nothing was changed."
                )
            with _reading(path, secret) as (reader, action):
                upgrade(reader.header["revision"])
                _copy_rows(database, connection, reader)
            upgrade("head")
            rewrap_store_key(database, connection, secret, database.key)
            with direct.as_owner(settings, database, connection) as write:
                rebuild_indexes(write)
                write.record(action, None, {"taken_at": reader.header["created_at"]})
        return reader.counts


@contextmanager
def _reading(path: Path, secret: bytes) -> Iterator[tuple[Reader, str]]:
    """Also yields the audit trail's name for loading this kind of file."""
    key = Key(secret)
    try:
        with path.open("rb") as file:
            start = file.peek(len(encryption.MAGIC))
            if start.startswith(encryption.MAGIC):
                yield Reader(encryption.decrypt(file, key), key), "store_restore"
            else:
                encoding = "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
                with io.TextIOWrapper(file, encoding, errors="replace") as text:
                    yield Reader(text, key), "store_import"
    except BadSnapshot as fault:
        raise InvalidInput(f"{path} {fault}. Nothing was changed.") from None


def _copy_rows(database: Database, connection: Any, reader: Reader) -> None:
    cursor = connection.cursor()
    for name in reversed(reader.counts):  # A migration may have put in first rows.
        cursor.execute(str(delete(table(name)).compile(dialect=database.dialect)))
    for (name, columns), rows in groupby(reader.rows(), lambda found: (found[0], sorted(found[1]))):
        statement = insert(table(name, *map(column, columns))).compile(dialect=database.dialect)
        cursor.executemany(str(statement), (row for _, row in rows))
