"""SQLCipher zeroes what is deleted. Old copies outlive that in two places: inside pages in use, and in the log."""

from contextlib import closing

from sqlalchemy import TextClause, text

from handoff.gateway.call import Write
from handoff.gateway.memory.embedding.tables import VectorRow
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.tables import CorrectionRow, TraceRow
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.sql import cached_query

MOST_REWRITTEN = 10_000
"""Rows of one table. Every other writer waits for a rewrite."""
_WAIT_FOR_READERS_MILLISECONDS = 2000
_COUNT = "SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT :most)"
_HOLD_CONTENT = (MemoryRow, VectorRow, TraceRow, CorrectionRow)
_REWRITE = (
    "CREATE TEMP TABLE kept AS SELECT * FROM {table}",
    "DELETE FROM {table}",
    "INSERT INTO {table} SELECT * FROM temp.kept",
    "DROP TABLE temp.kept",
)


def wipe(write: Write) -> None:
    """On PostgreSQL, the server's vacuum and its retention of WAL decide what stays in its files."""
    if (write.settings.database_url or "sqlite").startswith("sqlite"):
        _rewrite_tables(write)
        write.tx.after_commit.append(lambda: _empty_log(write))


def _rewrite_tables(write: Write) -> None:
    """A row that SQLite once moved may have left its bytes in the gap, and only a freed page is zeroed.

    VACUUM would do the same, at the cost of rewriting every handoff too.
    """
    tables = [row.__tablename__ for row in _HOLD_CONTENT]
    small = [t for t in tables if write.tx.value(_statement(_COUNT, t), most=MOST_REWRITTEN + 1) <= MOST_REWRITTEN]
    for table in small:
        for step in _REWRITE:
            write.tx.run(_statement(step, table))
    if small != tables:
        write.notices.append(
            "It is forgotten, but the store is too large to rewrite, so someone with its key might find stray "
            "bytes of it in the file. A new backup, restored into a new store, has none."
        )


@cached_query
def _statement(step: str, table: str) -> TextClause:
    return text(step.format(table=table))


def _empty_log(write: Write) -> None:
    database = find_database(write.settings)
    try:
        with closing(database.connect()) as connection:
            connection.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_MILLISECONDS}")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except database.driver.OperationalError:
        busy = True
    if busy:
        write.notices.append(
            "It is forgotten, but a long read, such as a backup, keeps old pages in the store's files. "
            "Forget it again afterwards to wipe them."
        )
