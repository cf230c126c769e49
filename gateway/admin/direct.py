"""Reaching the store without a gateway."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from handoff.gateway.base.caller import owner
from handoff.gateway.base.errors import InvalidInput, Misconfigured, Unavailable
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.call import Write
from handoff.gateway.store.databases import Database
from handoff.gateway.store.keys import KEY_FILE
from handoff.gateway.store.log import Batch
from handoff.gateway.store.schema import store_key, stored_revision
from handoff.gateway.store.store import head_query, read_head


@contextmanager
def on_this_machine(settings: Settings) -> Iterator[None]:
    if settings.url:
        raise Misconfigured(
            "This command works on the store itself, but HANDOFF_URL points at a gateway. Run it with the gateway's "
            "own HANDOFF_HOME, database and key, and without HANDOFF_URL."
        )
    try:
        yield
    except OSError as error:
        raise InvalidInput(
            f"{error.filename or 'The file'} cannot be used: {error.strerror}. Check the path, its permissions and "
            "the free space."
        ) from None


def require_key(settings: Settings, advice: str = "Check HANDOFF_HOME.") -> None:
    """Refuse to go on without the operator's key. Opening a store would make a new key, which is of no use here."""
    if settings.encryption_key is None and not (settings.home / KEY_FILE).exists():
        raise Misconfigured(f"There is no key in {settings.home} or in HANDOFF_ENCRYPTION_KEY. {advice}")


def require_store(database: Database, connection: Any) -> None:
    if stored_revision(database, connection) is None:
        raise Misconfigured("There is no store here yet. Check HANDOFF_HOME and HANDOFF_DATABASE_URL.")


@contextmanager
def connected(database: Database) -> Iterator[Any]:
    """Yield a connection of its own. Whatever is not committed in the block is rolled back."""
    try:
        with closing(database.connect()) as connection:
            yield connection
    except database.driver.Error as error:
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"The store failed: {cause}. Put that right and run the command again.") from None


@contextmanager
def as_owner(settings: Settings, database: Database, connection: Any) -> Iterator[Write]:
    """Writes with their audit events, within a write transaction that the connection has begun."""
    key = store_key(database, connection)
    head = read_head(connection.execute(head_query(database)).fetchall()[0])
    batch = Batch(connection.cursor(), database.dialect, key, *head)
    yield Write(batch, owner("cli"), settings, key, None)
    batch.finish()
    batch.flush()
