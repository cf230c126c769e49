"""A handoff's lineage: its chain, with retries as branches."""

from collections import deque

from sqlalchemy import bindparam, select

from handoff.gateway.call import Call
from handoff.gateway.handoffs import contents, references, searching
from handoff.gateway.handoffs.records import fetch, handoffs, header, readable
from handoff.gateway.handoffs.replies import Origin
from handoff.gateway.lineage import drawing, history, outside_ids
from handoff.gateway.lineage.models import Hop, Node, Trace, TraceRequest
from handoff.gateway.model import to_time
from handoff.gateway.paging import page_size
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_USUAL_LIMIT = 100
_MOST_MESSAGES = 20

# The walk passes through handoffs that the caller cannot read. Only what `_READABLE` allows is shown.
_ROW = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))
_RETRIES = Query(
    lambda: (
        select(handoffs.c.id)
        .where(handoffs.c.retry_of_id == bindparam("id"))
        .order_by(handoffs.c.seq)
        .limit(bindparam("limit"))
    )
)
_READABLE = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id"), readable()))


def trace(call: Call, request: TraceRequest) -> Trace:
    row = _find(call, request)
    rows, cut = _nearest(call, row, page_size(request.limit, _USUAL_LIMIT, call.settings))
    traced = Trace(handoff_id=row.id, nodes=_nodes(call, rows), cut=cut, at=to_time(call.tx.now))
    if cut:
        call.notices.append(f"This lineage was cut to the nearest {len(rows)}. Trace one at its edge to see more.")
    if request.format != "json":
        traced.drawing = drawing.as_text(traced) if request.format == "text" else drawing.as_mermaid(traced)
    call.record_read("trace", row)
    return traced


def _find(call: Call, request: TraceRequest) -> HandoffRow:
    reference = request.handoff_id
    if not references.matches(call, reference, request) and (known := searching.known_as(call, reference, request)):
        if len({row.chain_id for row in known}) > 1:
            call.notices.append("Several chains carry that id, and this is the newest. `search` for it to see all.")
        reference = known[0].id
    return references.find(call, reference, request)


def _nearest(call: Call, start: HandoffRow, limit: int) -> tuple[list[HandoffRow], bool]:
    """Oldest first, and whether there are more."""
    rows: list[HandoffRow] = []
    seen, queue = {start.id}, deque([start.id])
    while queue and len(rows) <= limit:
        if row := call.tx.row(HandoffRow, _ROW, id=queue.popleft()):
            rows.append(row)
            retries = [retry for (retry,) in call.tx.tuples(_RETRIES, id=row.id, limit=limit + 1)]
            for neighbour in (row.predecessor_id or row.retry_of_id, row.successor_id, *retries):
                if neighbour and neighbour not in seen:
                    seen.add(neighbour)
                    queue.append(neighbour)
    return sorted(rows[:limit], key=lambda row: row.seq), len(rows) > limit


def _nodes(call: Call, rows: list[HandoffRow]) -> list[Node]:
    """A run of hidden handoffs is one gap. A branch that is hidden throughout is not hinted at."""
    shown = {row.id for row in rows if fetch(call, _READABLE, id=row.id)}
    needed: set[str | None] = set(shown)
    for row in reversed(rows):
        if row.id in needed or row.predecessor_id in shown:
            needed |= {row.id, row.predecessor_id or row.retry_of_id}
    nodes: list[Node] = []
    positions: dict[str | None, int] = {}
    tasks: dict[str, str] = {}
    for row in (row for row in rows if row.id in needed):
        parent = positions.get(row.predecessor_id or row.retry_of_id)
        if row.id not in shown and parent is not None and nodes[parent].handoff is None:
            positions[row.id] = parent
            continue
        node = Node(parent=parent)
        if parent is not None:
            node.relation = "supersedes" if row.predecessor_id else "retries"
        if row.id in shown:
            if row.door == "a2a":
                tasks[row.chain_id] = row.id
            node.handoff = _hop(call, row, tasks.get(row.chain_id))
        positions[row.id] = len(nodes)
        nodes.append(node)
    return nodes


def _hop(call: Call, row: HandoffRow, task_id: str | None) -> Hop:
    turns, messages = history.turns(call, row), contents.first_message_ids(call, row, _MOST_MESSAGES + 1)
    return Hop(
        **vars(header(row)),
        created_by=Origin(subject=row.author, agent=row.token_agent, claimed_agent=row.claimed_agent, door=row.door),
        a2a_task_id=task_id,
        message_ids=messages[:_MOST_MESSAGES],
        remote_task_ids=outside_ids.remote_tasks(call, row),
        trace_id=row.traceparent.split("-")[1] if row.traceparent else None,
        periods=history.periods(turns, call.tx.now),
        cut=len(messages) > _MOST_MESSAGES or not turns or turns[0].seq != row.seq,
    )
