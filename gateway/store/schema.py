"""Bringing a store up to this release's schema, in one transaction, and refusing one from a newer release."""

import secrets
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy.exc import DBAPIError

from handoff.gateway.errors import Misconfigured
from handoff.gateway.store.databases import Database
from handoff.gateway.store.keys import Key
from handoff.gateway.store.sql import Transaction, new_row
from handoff.gateway.store.tables import KeyRow, LogHead

MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = tuple(sorted(script.name[:4] for script in (MIGRATIONS / "versions").glob("0*.py")))
"""Oldest first. Read from the file names, so that an up-to-date store opens without importing Alembic."""


def open_schema(database: Database) -> Key:
    """Returns the store's own key."""
    with closing(database.connect()) as connection:
        revision = _revision(database, connection)
        if revision is not None:
            _store_key(database, connection)  # A wrong key must change nothing.
        if revision != REVISIONS[-1]:
            try:
                _migrate(database, connection)
            except DBAPIError as error:
                raise error.orig or error from None  # The store explains a driver's errors.
        return _store_key(database, connection)


def _revision(database: Database, connection: Any) -> str | None:
    if not connection.execute(database.has_schema).fetchall()[0][0]:
        return None
    revision: str = connection.execute("SELECT version_num FROM alembic_version").fetchall()[0][0]
    if revision not in REVISIONS:
        raise Misconfigured(
            f"This store was written by a newer release of Handoff (format {revision}; this release reads up to "
            f"{REVISIONS[-1]}). Upgrade Handoff. Nothing was changed."
        )
    return revision


def _store_key(database: Database, connection: Any) -> Key:
    sealed = connection.execute("SELECT sealed FROM keys WHERE name = 'store'").fetchall()[0][0]
    return Key(Key(database.key).unseal("store key", sealed))


def _migrate(database: Database, connection: Any) -> None:
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import StaticPool, create_engine

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    database.prepare_for_writing(connection)
    engine = create_engine(
        database.engine_url, module=database.driver, creator=lambda: connection, poolclass=StaticPool
    )
    with engine.begin() as migrating:
        for statement in database.begin_migration:
            migrating.exec_driver_sql(statement)
        is_new = _revision(database, connection) is None  # Another process may have held the lock before us.
        config.attributes["connection"] = migrating
        command.upgrade(config, "head")
        if is_new:
            tx = Transaction(connection.cursor(), database.dialect, now=0)
            sealed = Key(database.key).seal("store key", secrets.token_bytes(32))
            tx.insert(KeyRow, new_row(KeyRow, name="store", sealed=sealed))
            tx.insert(LogHead, new_row(LogHead, id=1, seq=0, at=0, hash=""))
