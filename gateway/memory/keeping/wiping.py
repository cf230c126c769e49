"""SQLCipher zeroes what is deleted, but its write-ahead log still holds the pages as they were."""

from contextlib import closing

from handoff.gateway.call import Write
from handoff.gateway.store.databases import find_database

_PATIENCE_MILLISECONDS = 2000


def wipe_after_commit(write: Write) -> None:
    if not (write.settings.database_url or "sqlite").startswith("sqlite"):
        return

    def wipe() -> None:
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

    write.tx.after_commit.append(wipe)
