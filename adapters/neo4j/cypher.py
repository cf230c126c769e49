"""The Cypher that applies one change of the graph. Users' text is only ever a parameter, or an escaped literal."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, get_args

from handoff.gateway.errors import InvalidInput
from handoff.gateway.graph.models import EdgeKind, GraphChange, NodeKind

Value = str | int | bool | list[str] | None

# Each is set or cleared at every change, so nothing of an older version or a deleted handoff stays behind.
HANDOFF_PROPERTIES = (
    "handoff_id code name goal state status project_id thread_id version created_at updated_at".split()  # noqa: SIM905
)
_OUR_EDGES = "|".join(kind.upper() for kind in get_args(EdgeKind))
_OWN = "(h:Handoff {id: $id})"


class Statement(NamedTuple):
    text: str
    parameters: dict[str, Value]

    def inlined(self) -> str:
        """One line, for a script."""
        return re.sub(r"\$(\w+)", lambda name: literal(self.parameters[name[1]]), self.text) + ";"


def label(kind: NodeKind) -> str:
    return kind.title().replace("_", "")


def schema() -> list[Statement]:
    """Indexes rather than constraints, since the database may have `Person` or `File` nodes of its own."""
    texts = [f"CREATE INDEX IF NOT EXISTS FOR (n:{label(kind)}) ON (n.id)" for kind in get_args(NodeKind)]
    texts.append("CREATE CONSTRAINT IF NOT EXISTS FOR (n:HandoffSync) REQUIRE n.id IS UNIQUE")
    return [Statement(text, {}) for text in texts]


def lock_cursor(feed: str) -> Statement:
    """Returns the cursor. The write holds off any other sync of this feed until the transaction ends."""
    return Statement(
        "MERGE (s:HandoffSync {id: $id}) SET s.runs = coalesce(s.runs, 0) + 1 RETURN s.cursor", {"id": feed}
    )


def save_cursor(feed: str, cursor: str) -> Statement:
    return Statement("MERGE (s:HandoffSync {id: $id}) SET s.cursor = $cursor", {"id": feed, "cursor": cursor})


def applying(change: GraphChange) -> Iterator[Statement]:
    """Replaces all that the mirror has of a handoff. Applying it twice is the same as once."""
    own: dict[str, Value] = {"id": change.node_id}
    nodes = {node.id: node for node in change.nodes}
    # What only this handoff pointed to goes with it. A node with a code is a handoff in its own right.
    yield Statement(
        f"MATCH {_OWN}-[:{_OUR_EDGES}]->(n) WHERE n.code IS NULL AND NOT (n.id IN $kept) "
        f"AND NOT EXISTS {{ MATCH (other:Handoff)-[:{_OUR_EDGES}]->(n) WHERE other.id <> $id }} DETACH DELETE n",
        own | {"kept": [change.node_id, *nodes]},
    )
    yield Statement(f"MATCH {_OWN}-[r:{_OUR_EDGES}]->() DELETE r", own)
    given = {} if change.gone else nodes[change.node_id].properties
    settings, values = _setting("h", {name: given.get(name) for name in HANDOFF_PROPERTIES})
    yield Statement(f"{'MATCH' if change.gone else 'MERGE'} {_OWN}{settings}", own | values)
    if change.gone:  # If others point to it, its bare id stays, so that their edges are there should it come back.
        pointed_to = f"EXISTS {{ MATCH (:Handoff)-[:{_OUR_EDGES}]->(h) }}"
        yield Statement(f"MATCH {_OWN} WHERE NOT {pointed_to} DETACH DELETE h", own)
    for edge in change.edges:
        target = nodes[edge.target]
        on_node, of_node = _setting("n", target.properties)
        on_edge, of_edge = _setting("r", edge.properties)
        yield Statement(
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
