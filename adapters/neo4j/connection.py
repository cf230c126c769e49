"""Transactions through the official driver."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from handoff.adapters.neo4j import cypher
from handoff.adapters.neo4j.cypher import Statement
from handoff.adapters.neo4j.syncing import Run, Transact
from handoff.gateway.errors import Misconfigured, Unavailable

_CONNECT_SECONDS = 10
_NO_ADDRESS = "That is no Neo4j address. Give one such as neo4j://HOST:7687 or neo4j+s://HOST."


@contextmanager
def connected(uri: str, user: str, password: str | None, database: str | None) -> Iterator[Transact]:
    if "@" in uri:
        raise Misconfigured("The Neo4j address cannot hold a user or password. Set NEO4J_USERNAME and NEO4J_PASSWORD.")
    if not uri.startswith(("neo4j", "bolt")):  # The driver's HTTP transport is a preview, with needs of its own.
        raise Misconfigured(_NO_ADDRESS)
    try:
        import neo4j
        from neo4j import exceptions
    except ImportError:
        raise Misconfigured(
            "Neo4j needs an extra. Run `pip install '.[neo4j]'` in your clone of Handoff, or use --print."
        ) from None

    try:
        driver = neo4j.GraphDatabase.driver(
            uri,
            auth=(user, password) if password else None,
            connection_timeout=_CONNECT_SECONDS,
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError):
        raise Misconfigured(_NO_ADDRESS) from None

    def transact(work: Callable[[Run], Any]) -> Any:
        def in_transaction(tx: neo4j.ManagedTransaction) -> Any:
            def run(statement: Statement) -> Any:
                return next(iter(tx.run(statement.text, statement.parameters).value()), None)

            return work(run)

        return session.execute_write(in_transaction)

    try:
        with driver, driver.session(database=database) as session:
            driver.verify_connectivity()  # A transaction would retry for half a minute before it said so.
            for statement in cypher.schema():
                session.run(statement.text).consume()
            yield transact
    except exceptions.AuthError:
        raise Misconfigured("Neo4j refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from None
    except exceptions.Neo4jError as refusal:
        raise Unavailable(f"Neo4j refused the sync ({refusal.code}): {refusal.message}") from None
    except exceptions.DriverError as fault:
        reason = str(fault).partition("\n")[0]
        raise Unavailable(f"Neo4j is out of reach at {uri}: {reason}\nCheck that it runs, then sync again.") from None
