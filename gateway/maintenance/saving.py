"""Backup and export: every table as of one moment, while gateways go on writing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Boolean, Table, select

from handoff.gateway.errors import InvalidInput
from handoff.gateway.maintenance import direct, encryption, snapshot
from handoff.gateway.maintenance.contents import refuse_unknown_tables
from handoff.gateway.registry import tables_to_back_up
from handoff.gateway.settings import Settings
from handoff.gateway.store.databases import Database, find_database
from handoff.gateway.store.keys import Key
from handoff.gateway.store.schema import REVISIONS, open_schema


def save(settings: Settings, path: Path, *, encrypted: bool, force: bool = False) -> dict[str, int]:
    """Returns the number of rows in each table."""
    with direct.on_this_machine(settings):
        _check_replaceable(path, force)
        direct.require_key(settings)
        database = find_database(settings)
        with direct.connected(database) as connection, _private_file(path) as file:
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
                file.writelines(encryption.encrypt(lines, key) if encrypted else lines)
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
    if not start.startswith(encryption.MAGIC) and f'"format":"{snapshot.FORMAT}"'.encode() not in start:
        raise InvalidInput(f"{path} exists, and is not a backup or an export. Give the name of a new file.")
    if not force:
        raise InvalidInput(f"{path} exists. Give another name, or --force to replace it.")


@contextmanager
def _private_file(path: Path) -> Iterator[IO[bytes]]:
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".part", dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        direct.put_in_place(Path(name), path)
    finally:
        Path(name).unlink(missing_ok=True)
