"""Backup and export, of one moment while gateways go on writing; restore and import, in one transaction."""

import io
import json
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy import Boolean, Table, column, delete, insert, select, table

from handoff.gateway.admin import direct, snapshot
from handoff.gateway.admin.snapshot import BadSnapshot, SnapshotReader
from handoff.gateway.admin.table_list import rebuild_indexes, refuse_unknown_tables, tables_to_back_up
from handoff.gateway.base.errors import Conflict, InvalidInput
from handoff.gateway.base.files import atomic_file
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.databases import Database, find_database
from handoff.gateway.store.keys import Key, operator_key, read_key
from handoff.gateway.store.schema import REVISIONS, migrating, open_schema, rewrap_store_key, stored_revision


def save(settings: Settings, path: Path, *, encrypted: bool, force: bool = False) -> dict[str, int]:
    """Returns the number of rows in each table."""
    with direct.on_this_machine(settings):
        _check_replaceable(path, force)
        direct.require_key(settings)
        database = find_database(settings)
        with direct.connected(database) as connection, atomic_file(path) as file:
            direct.require_store(database, connection)
            open_schema(database)
            refuse_unknown_tables(database, connection)
            # The event comes first, so that nothing leaves the store unrecorded.
            database.prepare_for_writing(connection)
            connection.execute(database.begin_write)
            with direct.as_owner(settings, database, connection) as write:
                write.record("store_backup" if encrypted else "store_export", None, {})
            connection.execute("COMMIT")

            key, tables = Key(database.key), tables_to_back_up()
            counts = {table.name: 0 for table in tables}
            header = {"revision": REVISIONS[-1], "created_at": datetime.now(UTC).isoformat(timespec="seconds")}
            connection.execute(database.begin_read)
            rows = ((table.name, row) for table in tables for row in _rows(database, connection, table))
            with closing(rows):
                lines = snapshot.write_lines(header, rows, counts, key)
                file.writelines(snapshot.encrypt(lines, key) if encrypted else lines)
        return counts


def _rows(database: Database, connection: Any, table: Table) -> Iterator[snapshot.Record]:
    sql = str(select(table).order_by(*table.primary_key).compile(dialect=database.dialect))
    names = [str(column.name) for column in table.columns]
    flags = [str(column.name) for column in table.columns if isinstance(column.type, Boolean)]
    cursor = connection.cursor()
    for values in cursor.execute(sql) if database.embedded else cursor.stream(sql):
        row = dict(zip(names, values, strict=True))
        yield row | {name: bool(row[name]) for name in flags if row[name] is not None}  # SQLite gives 0 and 1.


def _check_replaceable(path: Path, force: bool) -> None:
    if not path.parent.is_dir():
        raise InvalidInput(f"There is no folder {path.parent}. Make it first.")
    if not path.exists():
        return
    start = b""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(256)
    if not start.startswith(snapshot.MAGIC) and f'"format":"{snapshot.FORMAT}"'.encode() not in start:
        raise InvalidInput(f"{path} exists, and is not a backup or an export. Give the name of a new file.")
    if not force:
        raise InvalidInput(f"{path} exists. Give another name, or --force to replace it.")


def load(settings: Settings, path: Path, key_file: Path | None = None) -> dict[str, int]:
    """Restore a backup, or import an export, into an empty store. `key_file` has the snapshot's key, if that is not
    this store's. Returns the number of rows in each table."""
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
def _reading(path: Path, secret: bytes) -> Iterator[tuple[SnapshotReader, str]]:
    """Also yields the audit trail's name for loading this kind of file."""
    key = Key(secret)
    try:
        with path.open("rb") as file:
            start = file.peek(len(snapshot.MAGIC))
            if start.startswith(snapshot.MAGIC):
                yield SnapshotReader(snapshot.decrypt(file, key), key), "store_restore"
            else:
                with io.TextIOWrapper(file, json.detect_encoding(start), errors="replace") as text:
                    yield SnapshotReader(text, key), "store_import"
    except BadSnapshot as fault:
        raise InvalidInput(f"{path} {fault}. Nothing was changed.") from None


def _copy_rows(database: Database, connection: Any, reader: SnapshotReader) -> None:
    cursor = connection.cursor()
    for name in reversed(reader.counts):  # A migration may have put in first rows.
        cursor.execute(str(delete(table(name)).compile(dialect=database.dialect)))
    for (name, columns), rows in groupby(reader.rows(), lambda found: (found[0], sorted(found[1]))):
        statement = insert(table(name, *map(column, columns))).compile(dialect=database.dialect)
        cursor.executemany(str(statement), (row for _, row in rows))
