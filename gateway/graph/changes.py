"""The graph as a feed, for a mirror. It holds only what every member of the project can read."""

from typing import Any

from sqlalchemy import and_, bindparam, or_, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.graph.audience import HIDE, UNHIDE
from handoff.gateway.graph.linking import links_of, node_id
from handoff.gateway.graph.models import GraphChange, GraphChanges, GraphChangesRequest
from handoff.gateway.handoffs.records import handoffs, open_to_its_project
from handoff.gateway.paging import page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import Query, as_row
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

_MOST_EDGES = 5000
"""A page ends early once it has this many."""

_events = table_of(EventRow)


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


def graph_changes(call: Call, request: GraphChangesRequest) -> GraphChanges:
    project_id, limit = _project_id(call, request), page_size(request.limit, 50, call.settings)
    projects.require(call, Scope.HANDOFF_READ, project_id)
    (after,) = read_cursor(request.cursor, "g", 0)
    found = call.tx.tuples(_CHANGED, project_id=project_id, subject=call.caller.subject, after=after, limit=limit + 1)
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
