"""A trace as a text tree or a Mermaid flowchart. What users wrote stays text, and on its own line."""

import re
from collections.abc import Iterator

from handoff.gateway.handoffs.contents import shorten
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.replies import Actor
from handoff.gateway.lineage.models import Hop, Period, Trace

_GAP = "(handoffs that you cannot read)"
_CUT = "(cut: the lineage goes on)"
_DOING = {State.DRAFT: "a draft", State.OPEN: "open", State.ACCEPTED: "held", State.WAITING: "awaiting an answer"}
_LONGEST_LABEL = 80


def as_text(trace: Trace) -> str:
    """Successors line up under each other, so that only a retry indents."""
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
            if trace.nodes[child].relation == "supersedes":
                stack.append((child, indent, indent))
            elif child == below[-1]:
                stack.append((child, f"{indent}└─ retry ", f"{indent}         "))
            else:
                stack.append((child, f"{indent}├─ retry ", f"{indent}│        "))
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
            arrow = "-. retry .->" if node.relation == "retries" else "-->"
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
