"""A handoff's lineage: its chain, with retries and parts as branches, also as a text tree or a Mermaid flowchart."""

import re
from collections import deque
from collections.abc import Iterator

from sqlalchemy import bindparam, select

from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import page_size
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import external_ids, records, search, storage
from handoff.gateway.handoffs.api import Actor, Origin
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.records import fetch, handoffs, header, readable, was_sent_as_task
from handoff.gateway.provenance import history
from handoff.gateway.provenance.api import TRACE, Hop, Period, Trace, TraceNode, TraceRequest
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
_PARTS = Query(
    lambda: (
        select(handoffs.c.id)
        .where(handoffs.c.parent_chain_id == bindparam("chain_id"), handoffs.c.parent_id == bindparam("id"))
        .where(handoffs.c.predecessor_id.is_(None), handoffs.c.retry_of_id.is_(None))
        .order_by(handoffs.c.seq)
        .limit(bindparam("limit"))
    )
)
_READABLE = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id"), readable()))
_GAP = "(handoffs that you cannot read)"
_CUT = "(cut: the lineage goes on)"
_DOING = {State.DRAFT: "a draft", State.OPEN: "open", State.ACCEPTED: "held", State.WAITING: "awaiting an answer"}
_LONGEST_LABEL = 80


@handles(TRACE)
def trace(call: Call, request: TraceRequest) -> Trace:
    row = _find(call, request)
    rows, cut = _nearest(call, row, page_size(request.limit, _USUAL_LIMIT, call.settings))
    traced = Trace(handoff_id=row.id, nodes=_nodes(call, rows), cut=cut, at=to_time(call.tx.now))
    if cut:
        call.add_notice(f"This lineage was cut to the nearest {len(rows)}. Trace one at its edge to see more.")
    if request.format != "json":
        traced.drawing = as_text(traced) if request.format == "text" else as_mermaid(traced)
    call.record_read("trace", row)
    return traced


def _find(call: Call, request: TraceRequest) -> HandoffRow:
    reference = request.handoff_id
    if not records.matches(call, reference, request) and (known := search.known_as(call, reference, request)):
        if len({row.chain_id for row in known}) > 1:
            call.add_notice("Several chains carry that id, and this is the newest. `search` for it to see all.")
        reference = known[0].id
    return records.find(call, reference, request)


def _nearest(call: Call, start: HandoffRow, limit: int) -> tuple[list[HandoffRow], bool]:
    """Oldest first, and whether there are more."""
    rows: list[HandoffRow] = []
    seen, queue = {start.id}, deque([start.id])
    while queue and len(rows) <= limit:
        if row := call.tx.row(HandoffRow, _ROW, id=queue.popleft()):
            rows.append(row)
            retries = [retry for (retry,) in call.tx.tuples(_RETRIES, id=row.id, limit=limit + 1)]
            parts = call.tx.tuples(_PARTS, chain_id=row.chain_id, id=row.id, limit=limit + 1) if row.has_parts else []
            for neighbour in (_origin(row), row.successor_id, *retries, *(part for (part,) in parts)):
                if neighbour and neighbour not in seen:
                    seen.add(neighbour)
                    queue.append(neighbour)
    return sorted(rows[:limit], key=lambda row: row.seq), len(rows) > limit


def _origin(row: HandoffRow) -> str | None:
    return row.predecessor_id or row.retry_of_id or row.parent_id


def _nodes(call: Call, rows: list[HandoffRow]) -> list[TraceNode]:
    """A run of hidden handoffs is one gap. A branch that is hidden throughout is not hinted at."""
    shown = {row.id for row in rows if fetch(call, _READABLE, id=row.id)}
    needed: set[str | None] = set(shown)
    for row in reversed(rows):
        if row.id in needed or row.predecessor_id in shown:
            needed |= {row.id, _origin(row)}
    nodes: list[TraceNode] = []
    positions: dict[str | None, int] = {}
    tasks: dict[str, str] = {}
    for row in (row for row in rows if row.id in needed):
        parent = positions.get(_origin(row))
        if row.id not in shown and parent is not None and nodes[parent].handoff is None:
            positions[row.id] = parent
            continue
        node = TraceNode(parent=parent)
        if parent is not None and (row.predecessor_id or row.retry_of_id):
            node.relation = "supersedes" if row.predecessor_id else "retries"
        elif parent is not None:  # Released clients refuse a relation that they do not know.
            node.is_part = True
        if row.id in shown:
            if was_sent_as_task(row):
                tasks[row.chain_id] = row.id
            node.handoff = _hop(call, row, tasks.get(row.chain_id))
        positions[row.id] = len(nodes)
        nodes.append(node)
    return nodes


def _hop(call: Call, row: HandoffRow, task_id: str | None) -> Hop:
    turns, messages = history.turns(call, row), storage.first_message_ids(call, row, _MOST_MESSAGES + 1)
    return Hop(
        **vars(header(row)),
        created_by=Origin(subject=row.author, agent=row.token_agent, claimed_agent=row.claimed_agent, door=row.door),
        a2a_task_id=task_id,
        message_ids=messages[:_MOST_MESSAGES],
        remote_task_ids=external_ids.remote_tasks(call, row),
        trace_id=row.traceparent.split("-")[1] if row.traceparent else None,
        periods=history.periods(turns, call.tx.now),
        cut=len(messages) > _MOST_MESSAGES or not turns or turns[0].seq != row.seq,
    )


# A trace as a text tree or a Mermaid flowchart. What users wrote stays text, and on its own line.


def _branch(node: TraceNode) -> str | None:
    return "part" if node.is_part else "retry" if node.relation == "retries" else None


def as_text(trace: Trace) -> str:
    """Draw a trace as a tree. Successors line up under each other, so that only a retry or a part indents."""
    children: dict[int | None, list[int]] = {}
    for position, node in enumerate(trace.nodes):
        children.setdefault(node.parent, []).append(position)
    lines = []
    stack = [(position, "", "") for position in children.get(None, [])]
    while stack:
        position, lead, indent = stack.pop()
        hop = trace.nodes[position].handoff
        below = sorted(children.get(position, []), key=lambda child: trace.nodes[child].relation == "supersedes")
        title, *details = map(one_line, _describe(hop) if hop else [_GAP])
        lines.append(f"{lead}{'@' if hop and hop.handoff_id == trace.handoff_id else 'o'} {title}")
        lines += [f"{indent}{'│' if below else ' '}   {detail}" for detail in details]
        for child in reversed(below):
            if word := _branch(trace.nodes[child]):
                corner, line = ("└", " ") if child == below[-1] else ("├", "│")
                stack.append((child, f"{indent}{corner}─ {word} ", f"{indent}{line}{' ' * (len(word) + 3)}"))
            else:
                stack.append((child, indent, indent))
    return "\n".join([*lines, *[_CUT] * trace.cut])


def as_mermaid(trace: Trace) -> str:
    lines = ["flowchart TD"]
    for position, node in enumerate(trace.nodes):
        label = [_GAP]
        if hop := node.handoff:
            holders = dict.fromkeys(str(period.holder) for period in hop.periods if period.holder)
            label = [f"{hop.code} {hop.state}", hop.goal, _sender(hop), *(f"held by {each}" for each in holders)]
        lines.append(f'  n{position}["{"<br>".join(map(_escaped, label))}"]')
        if node.parent is not None:
            arrow = f"-. {word} .->" if (word := _branch(node)) else "-->"
            lines.append(f"  n{node.parent} {arrow} n{position}")
    return "\n".join([*lines, *[f'  cut["{_escaped(_CUT)}"]'] * trace.cut])


def _escaped(text: str) -> str:
    """Punctuation can be Mermaid, Markdown or HTML, so nearly all of it becomes entity codes."""
    text = shorten(one_line(text), _LONGEST_LABEL)
    return re.sub(r"[^A-Za-z0-9 ,.\-\x80-\U0010ffff]", lambda mark: f"#{ord(mark[0])};", text)


def _sender(hop: Hop) -> str:
    return f"from {Actor(subject=hop.created_by.subject, agent=hop.source_agent)} over {hop.created_by.door}"


def _describe(hop: Hop) -> Iterator[str]:
    yield f"{hop.code} {hop.state}: {hop.goal}"
    target = f" to {recipient}" if (recipient := hop.target_agent or hop.assignee) else ""
    yield f"{hop.created_at:%Y-%m-%d %H:%M:%S} UTC {_sender(hop)}{target}"
    yield from map(_period, hop.periods)
    for label, values in (
        ("A2A task", [hop.a2a_task_id]),
        ("messages", hop.message_ids),
        ("remote task", hop.remote_task_ids),
        ("trace", [hop.trace_id]),
    ):
        if said := ", ".join(filter(None, values)):
            yield f"{label} {said}"
    if hop.cut:
        yield "(some periods or messages are left out)"


def _period(period: Period) -> str:
    taker = period.holder if period.state is State.ACCEPTED else None
    holder = f" by {taker} over {period.door}" if taker else ""
    end = f", until {period.ended_by}" if period.ended_by else " so far"
    return f"{period.started_at:%Y-%m-%d %H:%M:%S} UTC {_DOING[period.state]}{holder}: {_span(period.seconds)}{end}"


def _span(seconds: float) -> str:
    units = (("d", 86_400), ("h", 3600), ("m", 60))
    unit, size = next((each for each in units if seconds >= each[1]), ("s", 1))
    return f"{round(seconds / size, 1):g}{unit}"
