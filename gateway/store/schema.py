"""Bringing a store up to this release's schema, in one transaction, and refusing one from a newer release."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DBAPIError

from handoff.gateway.base.errors import Misconfigured
from handoff.gateway.store.databases import Database
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Transaction, new_row
from handoff.gateway.store.tables import KeyRow, LogHead

_WRAPPING = "store key"

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = tuple(sorted(script.name[:4] for script in (MIGRATIONS / "versions").glob("0*.py")))
"""Oldest first. Read from the file names, so that an up-to-date store opens without importing Alembic."""


def open_schema(database: Database) -> Key:
    """Returns the store's own key."""
    with closing(database.connect()) as connection:
        revision = stored_revision(database, connection)
        if revision is not None:
            store_key(database, connection)  # A wrong key must change nothing.
        if revision != REVISIONS[-1]:
            _migrate(database, connection)
        return store_key(database, connection)


def stored_revision(database: Database, connection: Any) -> str | None:
    if not connection.execute(database.has_schema).fetchall()[0][0]:
        return None
    revision: str = connection.execute("SELECT version_num FROM alembic_version").fetchall()[0][0]
    if revision not in REVISIONS:
        raise Misconfigured(
            f"This store was written by a newer release of Handoff (format {revision}; this release reads up to "
            f"{REVISIONS[-1]}). Upgrade Handoff. Nothing was changed."
        )
    return revision


def store_key(database: Database, connection: Any) -> Key:
    return Key(Key(database.key).unseal(_WRAPPING, _wrapped_key(connection).sealed))


def rewrap_store_key(database: Database, connection: Any, old: bytes, new: bytes) -> None:
    row = _wrapped_key(connection)
    sealed = Key(new).seal(_WRAPPING, Key(old).unseal(_WRAPPING, row.sealed))
    Transaction(connection.cursor(), database.dialect, now=0).update(KeyRow, row, sealed=sealed)


@contextmanager
def migrating(database: Database, connection: Any) -> Iterator[Callable[[str], None]]:
    """One transaction, beside which nobody else migrates. Yields a function that upgrades to a revision."""
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import StaticPool, create_engine

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    database.prepare_for_writing(connection)
    engine = create_engine(
        database.engine_url, module=database.driver, creator=lambda: connection, poolclass=StaticPool
    )
    try:
        with engine.begin() as transaction:
            for statement in database.begin_migration:
                transaction.exec_driver_sql(statement)
            config.attributes["connection"] = transaction
            yield lambda revision: command.upgrade(config, revision)
    except DBAPIError as error:
        raise error.orig or error from None  # Callers explain a driver's errors.


def _wrapped_key(connection: Any) -> KeyRow:
    sealed = connection.execute("SELECT sealed FROM keys WHERE name = 'store'").fetchall()[0][0]
    return new_row(KeyRow, name="store", sealed=sealed)


def _migrate(database: Database, connection: Any) -> None:
    with migrating(database, connection) as upgrade:
        is_new = stored_revision(database, connection) is None  # Another process may have held the lock before us.
        for statement in () if is_new else database.before_upgrade:
            connection.execute(statement)
        upgrade("head")
        if is_new:
            tx = Transaction(connection.cursor(), database.dialect, now=0)
            sealed = Key(database.key).seal(_WRAPPING, secrets.token_bytes(32))
            tx.insert(KeyRow, new_row(KeyRow, name="store", sealed=sealed))
            tx.insert(LogHead, new_row(LogHead, id=1, seq=0, at=0, hash=""))
