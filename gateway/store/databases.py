"""Connecting to SQLite or PostgreSQL: all that differs between them, and one connection for each thread."""

import os
import re
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import Dialect

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.keys import operator_key, wrong_key
from handoff.gateway.store.notify import Notifier, PipeNotifier, PostgresNotifier

Rows = list[tuple[Any, ...]]

LOCK_WAIT_SECONDS = 30
ANSWER_SECONDS = 15
"""How long a database server has to answer a statement."""
# Without these, a connection to a server that has vanished, as in a failover, would hang for a quarter of an hour.
_PATIENCE = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 20_000}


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
    before_upgrade: tuple[str, ...]
    """Waits for the transactions of running processes, and holds back their next."""
    has_schema: str
    list_tables: str
    current_time: str
    """SQL for the server's time in microseconds, or NULL."""

    def connect(self, *, for_serving: bool = False) -> Any:
        """Return a connection that starts no transaction by itself. One `for_serving` gives up on a hung server."""

    def begin(self, cursor: Any, queries: Sequence[str], *, writing: bool) -> list[Rows]:
        """Begin a transaction, take the write lock if `writing`, and return the rows of each query."""

    def prepare_for_writing(self, connection: Any) -> None: ...


def find_database(settings: Settings) -> Database:
    url = settings.database_url or f"sqlite:///{settings.home / 'handoff.db'}"
    if match := re.fullmatch(r"sqlite(?:\+\w+)?:///(?!:memory:)(.+)", url):
        return SQLite(Path(match[1]).expanduser().absolute(), settings)
    if match := re.fullmatch(r"postgres(?:ql)?(?:\+\w+)?(://.*)", url):
        return PostgreSQL(f"postgresql{match[1]}", settings)
    raise Misconfigured("HANDOFF_DATABASE_URL must look like postgresql://user@host/name or sqlite:///path/to/file.")


def _matches(pattern: str, text: str | None) -> bool:
    return text is not None and re.search(pattern, text) is not None


class SQLite:
    name = "sqlite"
    embedded = True
    engine_url = "sqlite://"
    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    begin_migration: tuple[str, ...] = (begin_write,)
    before_upgrade: tuple[str, ...] = ()
    has_schema = "SELECT count(*) FROM sqlite_master WHERE name = 'alembic_version'"
    list_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    current_time = "NULL"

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

    def connect(self, *, for_serving: bool = False) -> Any:
        connection = self.driver.connect(
            self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=512
        )
        connection.create_function("regexp", 2, _matches, deterministic=True)  # SQLite has the operator, and no body.
        connection.execute("PRAGMA cipher_log_level = NONE")
        connection.execute(f"PRAGMA key = \"x'{self.key.hex()}'\"")
        try:
            # Temporary files would not be encrypted.
            for pragma in ("temp_store = MEMORY", "synchronous = FULL", "foreign_keys = ON", "cache_size = -8000"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute("PRAGMA fullfsync = ON")  # On macOS a plain sync stops at the disk's cache.
            connection.execute("PRAGMA secure_delete = ON").fetchall()
        except (self.driver.DatabaseError, MemoryError) as error:
            connection.close()
            if isinstance(error, self.driver.OperationalError):
                raise
            raise wrong_key() from None
        return connection

    def begin(self, cursor: Any, queries: Sequence[str], *, writing: bool) -> list[Rows]:
        cursor.execute(self.begin_write if writing else self.begin_read)
        return [cursor.execute(query).fetchall() for query in queries]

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
    # Settings are made for each transaction, since a pooler may give the next one another session. A frozen replica
    # must not hold the log's head for ever, and success must mean "on disk" on any server.
    _begin = (
        "BEGIN ISOLATION LEVEL READ COMMITTED;"
        f"SET LOCAL idle_in_transaction_session_timeout = '{ANSWER_SECONDS - 5}s';"
        "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
    )
    begin_write = f"{_begin}; SET LOCAL lock_timeout = '{ANSWER_SECONDS - 2}s'; SELECT id FROM log_head FOR UPDATE"
    begin_migration: tuple[str, ...] = (
        f"{_begin}; SET LOCAL lock_timeout = '{LOCK_WAIT_SECONDS}s'",
        "SELECT pg_advisory_xact_lock(8470)",
    )
    # In the order in which those take their locks, or the two would deadlock.
    before_upgrade: tuple[str, ...] = ("LOCK TABLE log_head IN EXCLUSIVE MODE", "LOCK TABLE handoffs")
    current_time = "CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS bigint)"
    has_schema = "SELECT count(*) FROM pg_tables WHERE tablename = 'alembic_version' AND schemaname = current_schema()"
    # An extension's own tables, such as PostGIS has, are no part of the store.
    list_tables = (
        "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND relnamespace = current_schema()::regnamespace "
        "AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')"
    )

    def __init__(self, url: str, settings: Settings) -> None:
        try:
            import psycopg
        except ImportError:  # Windows on Arm has no wheel that brings libpq.
            raise Misconfigured(
                "PostgreSQL's client library, libpq, was not found. Put it on the PATH, or use an x64 Python."
            ) from None
        from sqlalchemy.dialects.postgresql import psycopg as dialects

        self.driver: Any = psycopg
        self.dialect: Dialect = dialects.dialect(paramstyle="pyformat")  # type: ignore[no-untyped-call]
        try:
            self._options: dict[str, Any] = {**_PATIENCE, **psycopg.conninfo.conninfo_to_dict(url)}
        except psycopg.ProgrammingError:
            # The driver's message would repeat the password.
            raise Misconfigured("HANDOFF_DATABASE_URL is not a valid PostgreSQL URL.") from None
        self._pooled = True
        try:
            with closing(self.connect(for_serving=True)) as connection:
                # A pooler makes up a process id. Behind one, nothing may outlast a transaction.
                self._pooled = (
                    connection.execute("SELECT pg_backend_pid()").fetchone()[0] != connection.info.backend_pid
                )
                exists = bool(connection.execute(self.has_schema).fetchone()[0])
                encoding = connection.info.parameter_status("server_encoding")
        except psycopg.OperationalError as error:
            cause = str(error).partition("\n")[0] or "it does not answer"
            raise Misconfigured(f"PostgreSQL cannot be reached: {cause}. Check HANDOFF_DATABASE_URL.") from None
        if encoding != "UTF8":
            raise Misconfigured(f"The database's encoding is {encoding}. Create it with ENCODING 'UTF8'.")
        self.key = operator_key(settings, store_exists=exists)
        self.notifier: Notifier = PostgresNotifier(self._options, can_listen=not self._pooled)

    def connect(self, *, for_serving: bool = False) -> Any:
        options = self._options | {"client_encoding": "utf8"} | ({"prepare_threshold": None} if self._pooled else {})
        connection = self.driver.connect(**options, autocommit=True)
        if for_serving:
            connection.wait = partial(connection.wait, timeout=ANSWER_SECONDS)
        return connection

    def begin(self, cursor: Any, queries: Sequence[str], *, writing: bool) -> list[Rows]:
        cursor.execute(";".join([self.begin_write if writing else self.begin_read, *queries]), prepare=False)
        return [cursor.set_result(place).fetchall() for place in range(-len(queries), 0)]

    def prepare_for_writing(self, connection: Any) -> None:
        pass
