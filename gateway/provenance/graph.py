"""Handoffs as nodes and edges, and their changes as a feed for a mirror.

They are derived on each call, so there is nothing to keep in step or to erase.
"""

import hashlib
from typing import Any

from sqlalchemy import and_, bindparam, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.paging import page_size, read_cursor, write_cursor
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records, storage
from handoff.gateway.handoffs.citations import HIDE, UNHIDE
from handoff.gateway.handoffs.indexing import path_key
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.records import handoffs, open_to_its_project, viewer
from handoff.gateway.handoffs.visibility import citations
from handoff.gateway.provenance.api import (
    GRAPH_CHANGES,
    Edge,
    EdgeKind,
    GraphChange,
    GraphChanges,
    GraphChangesRequest,
    GraphNode,
    NodeKind,
    Properties,
)
from handoff.gateway.provenance.evidence import runs_in, spaced
from handoff.gateway.store.sql import Query, as_row
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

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
_MOST_EDGES = 5000
"""A page ends early once it has this many."""

_events = table_of(EventRow)


def node_id(kind: NodeKind, key: str) -> str:
    return f"{kind}:{key}"


def links_of(call: Call, row: HandoffRow) -> tuple[list[GraphNode], list[Edge]]:
    """Return a handoff's nodes and edges. Every edge starts at the handoff. What one handoff says of a shared node,
    such as a result, is on its edge."""
    links = _Links(row)
    links.add("in_project", "project", row.project_id, {"name": row.project_id})
    _link_people(links, row)
    _link_work(links, storage.load_packet(call, row))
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
        self.nodes = {self._own: GraphNode(id=self._own, kind="handoff", properties=_kept(header))}
        self.edges: dict[tuple[str, str], Edge] = {}

    def add(self, edge: EdgeKind, kind: NodeKind, key: str, properties: Properties, **said: str | int | None) -> None:
        target = node_id(kind, key)
        self.nodes.setdefault(target, GraphNode(id=target, kind=kind, properties=_kept({**properties})))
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
        name: shorten(value, _LONGEST_TEXT) if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None
    }


# The graph as a feed, for a mirror. It holds only what every member of the project can read.


def _changed() -> Any:
    """A move that a later one has overtaken is skipped. A handoff that was never open is never named."""
    last_move = and_(_events.c.to_state.is_not(None), _events.c.seq >= handoffs.c.changed_seq)
    news = or_(_events.c.action == HIDE, and_(or_(last_move, _events.c.action == UNHIDE), open_to_its_project()))
    return (
        select(_events.c.seq.label("event"), open_to_its_project().label("is_open"), handoffs)
        .join_from(_events, handoffs, handoffs.c.id == _events.c.handoff_id)
        .where(_events.c.project_id == bindparam("project_id"), _events.c.seq > bindparam("after"), news)
        .where(_events.c.project_id.in_(projects.CALLERS_PROJECTS))
        .order_by(_events.c.seq)
        .limit(bindparam("limit"))
    )


_CHANGED = Query(_changed)


@handles(GRAPH_CHANGES)
def graph_changes(call: Call, request: GraphChangesRequest) -> GraphChanges:
    project_id, limit = _project_id(call, request), page_size(request.limit, 50, call.settings)
    projects.require(call, Scope.HANDOFF_READ, project_id)
    (after,) = read_cursor(request.cursor, "g", 0)
    found = call.tx.tuples(_CHANGED, project_id=project_id, **viewer(call), after=after, limit=limit + 1)
    items: dict[str, GraphChange] = {}
    for seq, is_open, *columns in found[:limit]:
        after, row = seq, as_row(HandoffRow, tuple(columns))
        gone = not is_open or row.deleted_at is not None
        nodes, edges = ([], []) if gone else links_of(call, row)
        own = node_id("handoff", row.id)
        items[row.id] = GraphChange(handoff_id=row.id, node_id=own, gone=gone, nodes=nodes, edges=edges)
        if sum(len(item.edges) for item in items.values()) >= _MOST_EDGES:
            break
    call.record_read("list", operation="graph_changes", found=len(items))
    more = bool(found) and found[-1][0] > after
    return GraphChanges(project_id=project_id, items=list(items.values()), cursor=write_cursor("g", after), more=more)


def _project_id(call: Call, request: GraphChangesRequest) -> str:
    if project := projects.current(call, request):
        return project.project_id
    ids = [project.project_id for project in projects.memberships(call)]
    if len(ids) != 1:
        choices = f"Name one as project_id: {', '.join(ids[:20])}." if ids else "You are in none yet."
        raise InvalidInput(f"The graph is read one project at a time. {choices}", field="project_id", projects=ids[:20])
    return ids[0]
