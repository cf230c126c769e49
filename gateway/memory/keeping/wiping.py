"""SQLCipher zeroes what is deleted. Old copies outlive that in two places: inside pages in use, and in the log."""

from contextlib import closing

from sqlalchemy import TextClause, text

from handoff.gateway.call import Write
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.tables import CorrectionRow, TraceRow
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.sql import cached_query

MOST_REWRITTEN = 10_000
"""Rows of one table. Every other writer waits for a rewrite."""
_PATIENCE_MILLISECONDS = 200  # The store has already waited for readers.
_COUNT = "SELECT count(*) FROM (SELECT 1 FROM {table} LIMIT :most)"
_HOLD_TEXT = (MemoryRow, TraceRow, CorrectionRow)
_REWRITE = (
    "CREATE TEMP TABLE kept AS SELECT * FROM {table}",
    "DELETE FROM {table}",
    "INSERT INTO {table} SELECT * FROM temp.kept",
    "DROP TABLE temp.kept",
)


def wipe(write: Write) -> None:
    if (write.settings.database_url or "sqlite").startswith("sqlite"):
        # A row that SQLite once moved to another page may have left its bytes in the gap. Only a freed page is zeroed.
        tables = [row.__tablename__ for row in _HOLD_TEXT]
        small = [t for t in tables if write.tx.value(_statement(_COUNT, t), most=MOST_REWRITTEN + 1) <= MOST_REWRITTEN]
        for table in small:
            for step in _REWRITE:
                write.tx.run(_statement(step, table))
        if small != tables:
            write.notices.append(
                "It is forgotten, but the store is too large to rewrite, so someone with its key might find stray "
                "bytes of it in the file. A new backup, restored into a new store, has none."
            )
        write.tx.after_commit.append(lambda: _empty_log(write))


@cached_query
def _statement(step: str, table: str) -> TextClause:
    return text(step.format(table=table))


def _empty_log(write: Write) -> None:
    database = find_database(write.settings)
    try:
        with closing(database.connect()) as connection:
            connection.execute(f"PRAGMA busy_timeout = {_PATIENCE_MILLISECONDS}")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    except database.driver.OperationalError:
        busy = True
    if busy:
        write.notices.append(
            "It is forgotten, but a long read, such as a backup, keeps old pages in the store's files. "
            "Forget it again afterwards to wipe them."
        )
