"""Follows the gateway's graph changes into Neo4j, or into a Cypher script."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, get_args

from handoff.gateway.base.errors import Conflict, InvalidInput, Misconfigured, Unavailable
from handoff.gateway.base.models import Reply
from handoff.gateway.provenance.api import EdgeKind, GraphChange, GraphChanges, NodeKind

Fetch = Callable[[str | None], GraphChanges]
Value = str | int | bool | list[str] | None

# Each is set or cleared at every change, so nothing of an older version or a deleted handoff stays behind.
HANDOFF_PROPERTIES = (
    "handoff_id code name goal state status project_id thread_id version created_at updated_at".split()  # noqa: SIM905
)
_OUR_EDGES = "|".join(kind.upper() for kind in get_args(EdgeKind))
_OWN = "(h:Handoff {id: $id})"
_CONNECT_SECONDS = 10
_NO_ADDRESS = "That is no Neo4j address. Give one such as neo4j://HOST:7687 or neo4j+s://HOST."


# The Cypher that applies one change of the graph. Users' text is only ever a parameter, or an escaped literal.


class CypherStatement(NamedTuple):
    text: str
    parameters: dict[str, Value]

    def inlined(self) -> str:
        """One line, for a script."""
        return re.sub(r"\$(\w+)", lambda name: literal(self.parameters[name[1]]), self.text) + ";"


Run = Callable[[CypherStatement], Any]
"""Gives the first value of the result, if there is one."""
Transact = Callable[[Callable[[Run], Any]], Any]


class Synced(Reply):
    project_id: str
    updated: int = 0
    removed: int = 0
    cursor: str | None = None


def pages(fetch: Fetch, cursor: str | None) -> Iterator[GraphChanges]:
    while True:
        yield (page := fetch(cursor))
        if not page.more:
            return
        cursor = page.cursor


def statements(feed: str, page: GraphChanges) -> Iterator[CypherStatement]:
    for change in page.items:
        yield from applying(change)
    yield save_cursor(feed, page.cursor)


def sync(fetch: Fetch, transact: Transact, feed: str, project_id: str, *, full: bool = False) -> Synced:
    """A page and its cursor commit together, so a run that is cut short is carried on by the next."""
    synced = Synced(project_id=project_id, cursor=transact(lambda run: run(lock_cursor(feed))))
    for page in pages(fetch, None if full else synced.cursor):
        transact(partial(_apply, feed, synced.cursor, page))
        gone = sum(change.gone for change in page.items)
        synced.updated += len(page.items) - gone
        synced.removed += gone
        synced.cursor = page.cursor
    return synced


def _apply(feed: str, expected: str | None, page: GraphChanges, run: Run) -> None:
    if run(lock_cursor(feed)) != expected:  # An older page must not bring back what a newer one removed.
        raise Conflict("Another sync of this project is writing to that database. Let it finish, then run this again.")
    for statement in statements(feed, page):
        run(statement)


def label(kind: NodeKind) -> str:
    return kind.title().replace("_", "")


def schema() -> list[CypherStatement]:
    """Return the statements that prepare a database. Indexes rather than constraints, since the database may have
    `Person` or `File` nodes of its own."""
    texts = [f"CREATE INDEX IF NOT EXISTS FOR (n:{label(kind)}) ON (n.id)" for kind in get_args(NodeKind)]
    texts.append("CREATE CONSTRAINT IF NOT EXISTS FOR (n:HandoffSync) REQUIRE n.id IS UNIQUE")
    return [CypherStatement(text, {}) for text in texts]


def lock_cursor(feed: str) -> CypherStatement:
    """Returns the cursor. The write holds off any other sync of this feed until the transaction ends."""
    return CypherStatement(
        "MERGE (s:HandoffSync {id: $id}) SET s.runs = coalesce(s.runs, 0) + 1 RETURN s.cursor", {"id": feed}
    )


def save_cursor(feed: str, cursor: str) -> CypherStatement:
    return CypherStatement("MERGE (s:HandoffSync {id: $id}) SET s.cursor = $cursor", {"id": feed, "cursor": cursor})


def applying(change: GraphChange) -> Iterator[CypherStatement]:
    """Return the statements that apply one change. Replaces all that the mirror has of a handoff. Applying it twice is
    the same as once."""
    own: dict[str, Value] = {"id": change.node_id}
    nodes = {node.id: node for node in change.nodes}
    # What only this handoff pointed to goes with it. A node with a code is a handoff in its own right.
    yield CypherStatement(
        f"MATCH {_OWN}-[:{_OUR_EDGES}]->(n) WHERE n.code IS NULL AND NOT (n.id IN $kept) "
        f"AND NOT EXISTS {{ MATCH (other:Handoff)-[:{_OUR_EDGES}]->(n) WHERE other.id <> $id }} DETACH DELETE n",
        own | {"kept": [change.node_id, *nodes]},
    )
    yield CypherStatement(f"MATCH {_OWN}-[r:{_OUR_EDGES}]->() DELETE r", own)
    given = {} if change.gone else nodes[change.node_id].properties
    settings, values = _setting("h", {name: given.get(name) for name in HANDOFF_PROPERTIES})
    yield CypherStatement(f"{'MATCH' if change.gone else 'MERGE'} {_OWN}{settings}", own | values)
    if change.gone:  # If others point to it, its bare id stays, so that their edges are there should it come back.
        pointed_to = f"EXISTS {{ MATCH (:Handoff)-[:{_OUR_EDGES}]->(h) }}"
        yield CypherStatement(f"MATCH {_OWN} WHERE NOT {pointed_to} DETACH DELETE h", own)
    for edge in change.edges:
        target = nodes[edge.target]
        on_node, of_node = _setting("n", target.properties)
        on_edge, of_edge = _setting("r", edge.properties)
        yield CypherStatement(
            f"MATCH {_OWN} MERGE (n:{label(target.kind)} {{id: $target}}){on_node} "
            f"CREATE (h)-[r:{edge.kind.upper()}]->(n){on_edge}",
            own | {"target": target.id} | of_node | of_edge,
        )


def _setting(variable: str, properties: Mapping[str, Value]) -> tuple[str, dict[str, Value]]:
    if not all(re.fullmatch("[a-z_][a-z0-9_]*", name) for name in properties):
        raise InvalidInput("The gateway sent a property name that is not a plain word. Check HANDOFF_URL.")
    settings = ", ".join(f"{variable}.{name} = ${variable}_{name}" for name in properties)
    return settings and f" SET {settings}", {f"{variable}_{name}": value for name, value in properties.items()}


def literal(value: Value) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if not isinstance(value, str):
        return "null" if value is None else str(value).lower()
    # Some parsers expand \u0027 before they look for strings, so a backslash of the text never stands before a "u".
    return " + ".join(f"'{''.join(map(_escaped, piece))}'" for piece in re.split(r"(?<=\\)(?=[uU])", value))


def _escaped(character: str) -> str:
    if character in "\\'":
        return "\\" + character
    return character if character.isprintable() or character > "\uffff" else f"\\u{ord(character):04x}"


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
            def run(statement: CypherStatement) -> Any:
                return next(iter(tx.run(statement.text, statement.parameters).value()), None)

            return work(run)

        return session.execute_write(in_transaction)

    try:
        with driver, driver.session(database=database) as session:
            driver.verify_connectivity()  # A transaction would retry for half a minute before it said so.
            for statement in schema():
                session.run(statement.text).consume()
            yield transact
    except exceptions.AuthError:
        raise Misconfigured("Neo4j refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD.") from None
    except exceptions.Neo4jError as refusal:
        raise Unavailable(f"Neo4j refused the sync ({refusal.code}): {refusal.message}") from None
    except exceptions.DriverError as fault:
        reason = str(fault).partition("\n")[0]
        raise Unavailable(f"Neo4j is out of reach at {uri}: {reason}\nCheck that it runs, then sync again.") from None
