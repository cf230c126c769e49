"""A handoff as nodes and edges. They are derived on each call, so there is nothing to keep in step or to erase."""

import hashlib

from sqlalchemy import bindparam, select

from handoff.gateway.access.agents import agent_key
from handoff.gateway.call import Call
from handoff.gateway.graph.models import Edge, EdgeKind, Node, NodeKind, Properties
from handoff.gateway.graph.results import runs_in, spaced
from handoff.gateway.handoffs import contents, records
from handoff.gateway.handoffs.citable import citations
from handoff.gateway.handoffs.indexing import path_key
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_LONGEST_TEXT = 1000
_CITED_KINDS: tuple[NodeKind, ...] = ("handoff", "memory")
_HEADER = {"handoff_id", "code", "name", "goal", "state", "status", "project_id", "thread_id", "version"}
_IS_OPEN = Query(
    lambda: select(records.handoffs.c.id).where(records.handoffs.c.id == bindparam("id"), records.open_to_its_project())
)
_CITED = Query(
    lambda: (
        select(citations.c.kind, citations.c.record_id)
        .where(citations.c.handoff_id == bindparam("id"), citations.c.direct)
        .order_by(citations.c.kind, citations.c.record_id)
    )
)


def node_id(kind: NodeKind, key: str) -> str:
    return f"{kind}:{key}"


def links_of(call: Call, row: HandoffRow) -> tuple[list[Node], list[Edge]]:
    """Every edge starts at the handoff. What one handoff says of a shared node, such as a result, is on its edge."""
    links = _Links(row)
    links.add("in_project", "project", row.project_id, {"name": row.project_id})
    _link_people(links, row)
    _link_work(links, contents.load_packet(call, row))
    if row.predecessor_id and call.tx.value(_IS_OPEN, id=row.predecessor_id):
        links.add("supersedes", "handoff", row.predecessor_id, {})
    if row.retry_of_id and call.tx.value(_IS_OPEN, id=row.retry_of_id):
        links.add("retries", "handoff", row.retry_of_id, {})
    for kind, record_id in call.tx.tuples(_CITED, id=row.id) if row.cites else ():
        if kind in _CITED_KINDS:
            links.add("cites", kind, record_id, {})
    return list(links.nodes.values()), list(links.edges.values())


class _Links:
    def __init__(self, row: HandoffRow) -> None:
        self._project_id, self._own = row.project_id, node_id("handoff", row.id)
        header = records.header(row).model_dump(mode="json", include=_HEADER | {"created_at", "updated_at"})
        self.nodes = {self._own: Node(id=self._own, kind="handoff", properties=_kept(header))}
        self.edges: dict[tuple[str, str], Edge] = {}

    def add(self, edge: EdgeKind, kind: NodeKind, key: str, properties: Properties, **said: str | int | None) -> None:
        target = node_id(kind, key)
        self.nodes.setdefault(target, Node(id=target, kind=kind, properties=_kept({**properties})))
        self.edges[edge, target] = Edge(source=self._own, kind=edge, target=target, properties=_kept(said))

    def add_text(self, edge: EdgeKind, kind: NodeKind, text: str, **said: str | int | None) -> None:
        """The same words are one node within a project, and never across projects."""
        same = path_key(text) if kind == "file" else spaced(text)
        key = f"{self._project_id}:{hashlib.blake2s(same.encode(), digest_size=12).hexdigest()}"
        self.add(edge, kind, key, {"name": text, "project_id": self._project_id}, **said)


def _link_people(links: _Links, row: HandoffRow) -> None:
    holder = records.holder_of(row)
    parties: list[tuple[EdgeKind, str | None, str | None]] = [
        ("sent_by", row.author, row.token_agent or row.claimed_agent),
        ("meant_for", row.assignee, row.target_agent),
        ("held_by", holder.subject if holder else None, holder.agent if holder else None),
    ]
    for edge, person, agent in parties:
        if person:
            links.add(edge, "person", person.casefold(), {"name": person})
        if agent and (key := agent_key(agent)):
            links.add(edge, "agent", key, {"name": agent})


def _link_work(links: _Links, packet: Packet) -> None:
    for file in packet.changed_files:
        links.add_text("changed", "file", file.path, intent=file.intent, committed=file.committed)
    for ran in packet.commands_run:
        links.add_text("ran", "command", ran.command, result=ran.result)
    for run in runs_in(packet):
        links.add_text("checked", "test", run.name, result=run.result, outcome=run.outcome)
    for decision in packet.decisions:
        links.add_text("decided", "decision", decision.text, rationale=decision.rationale)
    for option in packet.rejected:
        links.add_text("rejected", "decision", option.text, rationale=option.rationale)
    for blocker in packet.blockers:
        links.add_text("blocked_by", "blocker", blocker.text, unblock=blocker.unblock)
    for position, step in enumerate(packet.next_steps, 1):
        links.add_text("leaves", "follow_up", step, position=position)


def _kept(values: dict[str, str | int | None]) -> Properties:
    return {
        name: contents.shorten(value, _LONGEST_TEXT) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }
