"""SQLCipher zeroes what is deleted. Old copies outlive that in two places: inside pages in use, and in the log."""

from contextlib import closing

from sqlalchemy import TextClause, text

from handoff.gateway.call import Write
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.tables import CorrectionRow, TraceRow
from handoff.gateway.store.databases import find_database
from handoff.gateway.store.sql import cached_query

_PATIENCE_MILLISECONDS = 2000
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
        for row in _HOLD_TEXT:
            for step in _REWRITE:
                write.tx.run(_statement(step, row.__tablename__))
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
