"""Wiping erased content from the embedded store's files, so that even someone with the key cannot find it.

SQLCipher zeroes what is deleted. Old copies outlive that in two places: in the gaps of pages that a row has moved out
of, and in the write-ahead log. On PostgreSQL, the server's vacuum and its retention of WAL decide what stays.
"""

import time
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial

from sqlalchemy import TextClause, text

from handoff.gateway.engine.call import Write
from handoff.gateway.store.columns import Stored
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.sql import cached_query
from handoff.gateway.store.tables import table_of

MOST_REWRITTEN = 2000
_MOST_BYTES = 2 * 2**20
"""A table within both limits is rewritten whole. In a larger one, as much is spread around the erased rows."""
_MOST_PLACES = 5
_WAIT_FOR_READERS_MILLISECONDS = 2000
_TRY_MILLISECONDS = 20  # Writers wait for as long as one try at emptying the log does.
_LAST = 2**63 - 1
_NOT_WIPED = (
    "It is erased, but the store could not be written afterwards, so someone with its key might find stray bytes of it "
    "in the file. A new backup, restored into a new store, has none."
)

_FIND = "SELECT max(rowid) FROM {table} WHERE {column} = :value"
_BEFORE = "SELECT rowid, {size} FROM {table} WHERE rowid <= :place ORDER BY rowid DESC LIMIT :most"
_AFTER = "SELECT rowid, {size} FROM {table} WHERE rowid > :place ORDER BY rowid LIMIT :most"
_KEEP = "CREATE TEMP TABLE kept AS SELECT rowid AS place, {columns} FROM {table} WHERE rowid BETWEEN :first AND :last"
_DELETE_ALL, _DELETE = "DELETE FROM {table}", "DELETE FROM {table} WHERE rowid BETWEEN :first AND :last"
_PUT_BACK = ("INSERT INTO {table} (rowid, {columns}) SELECT * FROM temp.kept", "DROP TABLE temp.kept")


def wipe(write: Write, places: Iterable[tuple[type[Stored], str, object]], *, if_partial: str | None = None) -> None:
    """Have the pages rewritten where rows are about to be erased, and the log emptied, once this write has committed.

    Each place is a table, and any column and value that find the rows. Each table gets a short transaction of its
    own, so other writes go on in between. `if_partial` is the notice for a table too large to rewrite whole.
    """
    if not (write.settings.database_url or "sqlite").startswith("sqlite"):
        return
    notices = [if_partial] if if_partial else []
    found: dict[type[Stored], set[int]] = {}
    for table, column, value in places:
        place = write.tx.value(_statement(_FIND, table, column), value=value) if column else _LAST
        found.setdefault(table, set()).update([place] if place else [])
    for table, rows in found.items():
        write.defer(partial(_rewrite, table, sorted(rows)[-_MOST_PLACES:], notices), if_unwritten=_NOT_WIPED)
    write.defer_blocking(partial(_empty_log, write))


def _rewrite(table: type[Stored], places: list[int], notices: list[str], write: Write) -> None:
    """Only a freed page is zeroed. VACUUM would free them all, but takes time in line with the whole store."""
    if _reach(write, _BEFORE, table, _LAST, 1)[1]:
        return _put_back(write, table, _DELETE_ALL, -_LAST, _LAST)
    write.add_notice(*notices)
    notices.clear()
    for place in places:
        first, last = (_reach(write, side, table, place, 2 * _MOST_PLACES)[0] for side in (_BEFORE, _AFTER))
        _put_back(write, table, _DELETE, first, last)


def _put_back(write: Write, table: type[Stored], delete: str, first: int, last: int) -> None:
    for step in (_KEEP, delete, *_PUT_BACK):
        write.tx.run(_statement(step, table), first=first, last=last)


def _reach(write: Write, side: str, table: type[Stored], place: int, share: int) -> tuple[int, bool]:
    """Return the farthest row that this share of the limits covers, and whether that is all the rows on that side."""
    most, room = MOST_REWRITTEN // share, _MOST_BYTES // share
    for count, (rowid, size) in enumerate(write.tx.tuples(_statement(side, table), place=place, most=most + 1)):
        if count == most or (room := room - size) < 0:
            return place, False
        place = rowid
    return place, True


@cached_query
def _statement(step: str, row: type[Stored], column: str = "") -> TextClause:
    names = [f'"{each.name}"' for each in table_of(row).columns]
    size = " + ".join(f"coalesce(octet_length({name}), 0)" for name in names)
    return text(step.format(table=row.__tablename__, column=column, columns=", ".join(names), size=size))


def _empty_log(write: Write) -> None:
    database, deadline = find_database(write.settings), time.monotonic() + _WAIT_FOR_READERS_MILLISECONDS / 1000
    with suppress(database.driver.OperationalError), closing(database.connect()) as connection:
        connection.execute(f"PRAGMA busy_timeout = {_TRY_MILLISECONDS}")
        while True:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()  # This does the copying, and stops nobody.
            if not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                return
            if time.monotonic() > deadline:
                break
            time.sleep(4 * _TRY_MILLISECONDS / 1000)
    write.add_notice(
        "It is erased, but a long read, such as a backup, keeps old pages in the store's files. "
        "Forget or delete something again afterwards to wipe them."
    )
