"""Connecting to SQLite or PostgreSQL: all that differs between them, and one connection for each thread."""

import logging
import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Dialect

from handoff.gateway.base.errors import Misconfigured, Unavailable
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.keys import operator_key, wrong_key
from handoff.gateway.store.notify import Notifier, PipeNotifier, PostgresNotifier

LOCK_WAIT_SECONDS = 30
# Without these, a connection to a server that has vanished, as in a failover, would hang for a quarter of an hour.
_PATIENCE = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}
logger = logging.getLogger(__name__)


class Database(Protocol):
    name: str
    embedded: bool
    driver: Any
    dialect: Dialect
    engine_url: str
    key: bytes
    notifier: Notifier
    begin_read: str
    begin_write: str
    begin_migration: tuple[str, ...]
    has_schema: str
    list_tables: str

    def connect(self) -> Any:
        """A connection that starts no transaction by itself."""

    def prepare_for_writing(self, connection: Any) -> None: ...


def find_database(settings: Settings) -> Database:
    url = settings.database_url or f"sqlite:///{settings.home / 'handoff.db'}"
    if match := re.fullmatch(r"sqlite(?:\+\w+)?:///(?!:memory:)(.+)", url):
        return SQLite(Path(match[1]).expanduser().absolute(), settings)
    if match := re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?(://.*)", url):
        return PostgreSQL(f"postgresql{match[1]}", settings)
    raise Misconfigured("HANDOFF_DATABASE_URL must look like postgresql://user@host/name or sqlite:///path/to/file.")


class SQLite:
    name = "sqlite"
    embedded = True
    engine_url = "sqlite://"
    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    begin_migration: tuple[str, ...] = (begin_write,)
    has_schema = "SELECT count(*) FROM sqlite_master WHERE name = 'alembic_version'"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"

    def __init__(self, path: Path, settings: Settings) -> None:
        from sqlalchemy.dialects import sqlite
        from sqlcipher3 import dbapi2

        self.driver: Any = dbapi2
        self.dialect: Dialect = sqlite.dialect(paramstyle="named")
        self.path = path
        self.notifier: Notifier = PipeNotifier(Path(f"{path.resolve()}-listeners"))
        self.key = operator_key(settings, store_exists=path.is_file() and path.stat().st_size > 0)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))

    def connect(self) -> Any:
        connection = self.driver.connect(
            self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute(f"PRAGMA key = \"x'{self.key.hex()}'\"")
        try:
            # Temporary files would not be encrypted.
            for pragma in ("temp_store = MEMORY", "synchronous = FULL", "foreign_keys = ON", "cache_size = -8000"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("PRAGMA secure_delete = ON").fetchall()
        except (self.driver.DatabaseError, MemoryError) as error:
            connection.close()
            if isinstance(error, self.driver.OperationalError):
                raise
            raise wrong_key() from None
        return connection

    def prepare_for_writing(self, connection: Any) -> None:
        # Changing the journal mode does not wait for other processes as every other statement does.
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL").fetchall()
                # Fewer checkpoints: a page that many commits change is then copied once.
                connection.execute("PRAGMA wal_autocheckpoint = 8000")
            except self.driver.OperationalError as error:
                if "locked" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return


class PostgreSQL:
    name = "postgresql"
    embedded = False
    engine_url = "postgresql+psycopg://"
    begin_read = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED"
    begin_migration: tuple[str, ...] = (begin_write, "SELECT pg_advisory_xact_lock(8470)")
    has_schema = "SELECT count(*) FROM pg_tables WHERE tablename = 'alembic_version' AND schemaname = current_schema()"
    # An extension's own tables, such as PostGIS has, are no part of the store.
    list_tables = (
        "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = current_schema()::regnamespace "
        "AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"
    )

    def __init__(self, url: str, settings: Settings) -> None:
        import psycopg
        from sqlalchemy.dialects.postgresql import psycopg as dialects

        self.driver: Any = psycopg
        self.dialect: Dialect = dialects.dialect(paramstyle="pyformat")  # type: ignore[no-untyped-call]
        try:
            self._options: dict[str, Any] = {**_PATIENCE, **psycopg.conninfo.conninfo_to_dict(url)}
        except psycopg.ProgrammingError:
            # The driver's message would repeat the password.
            raise Misconfigured("HANDOFF_DATABASE_URL is not a valid PostgreSQL URL.") from None
        try:
            with closing(self.connect()) as connection:
                exists = bool(connection.execute(self.has_schema).fetchone()[0])
                encoding = connection.info.parameter_status("server_encoding")
        except psycopg.OperationalError as error:
            cause = str(error).splitlines()[0]
            raise Misconfigured(f"PostgreSQL cannot be reached: {cause}. Check HANDOFF_DATABASE_URL.") from None
        if encoding != "UTF8":
            raise Misconfigured(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
        self.key = operator_key(settings, store_exists=exists)
        self.notifier: Notifier = PostgresNotifier(self._options)

    def connect(self) -> Any:
        return self.driver.connect(**self._options | {"client_encoding": "utf8"}, autocommit=True)

    def prepare_for_writing(self, connection: Any) -> None:
        # A frozen replica must not hold the log's head for ever, and success must mean "on disk" on any server.
        connection.execute(
            f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s';"
            f"SET idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS // 2}s';"
            "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
        )


class Connections:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cursors: dict[int, Any] = {}

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator[Any]:
        """Commits unless the block raises."""
        try:
            cursor = self._begin(writing)
            try:
                yield cursor
                cursor.execute("COMMIT")
            except BaseException:
                try:
                    cursor.execute("ROLLBACK")
                except self._database.driver.Error:
                    self._drop(threading.get_ident())
                raise
        except self._database.driver.Error as error:
            if not self._is_outage(error):
                raise
            self._drop(threading.get_ident())
            logger.error("The store failed: %s", str(error).partition("\n")[0])
            raise Unavailable(
                "The store is down, full, read-only or locked; the gateway's log has the cause. Try again, with the "
                "same idempotency key if you gave one."
            ) from None

    def close(self) -> None:
        for thread in list(self._cursors):
            self._drop(thread)

    def _is_outage(self, error: Exception) -> bool:
        driver = self._database.driver
        # PostgreSQL's class 25 is a read-only server or a transaction that it ended for idling.
        return isinstance(error, driver.OperationalError) or (getattr(error, "sqlstate", None) or "").startswith("25")

    def _begin(self, writing: bool) -> Any:
        database, thread = self._database, threading.get_ident()
        begin = database.begin_write if writing else database.begin_read
        if thread in self._cursors:
            try:
                return self._cursors[thread].execute(begin)
            except database.driver.Error:
                if database.embedded:
                    raise
                self._drop(thread)  # The server may have restarted since this connection was last used.
        connection = database.connect()
        self._cursors[thread] = connection.cursor()
        if writing:
            database.prepare_for_writing(connection)
        return self._cursors[thread].execute(begin)

    def _drop(self, thread: int) -> None:
        with suppress(KeyError, self._database.driver.Error):
            self._cursors.pop(thread).connection.close()
