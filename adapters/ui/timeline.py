"""Where a lineage's marks go in its picture: a lane for each agent, and time from left to right."""

from datetime import datetime
from typing import NamedTuple

from handoff.gateway.handoffs.api import Actor
from handoff.gateway.provenance.api import Trace

_LEFT, _RIGHT, _LANE = 150, 700, 34
_EVEN_SHARE = 0.5
"""Half the width is shared evenly among the steps, so that seconds of work still show beside days of waiting."""
_NOBODY = ("", "Not taken")


class Mark(NamedTuple):
    x: float
    y: int
    width: float
    state: str
    """`sent` for the moment that a handoff was made."""
    code: str
    who: str
    at: datetime
    seconds: float | None = None
    ended_by: str | None = None
    comes_from: tuple[float, int] | None = None


class Timeline(NamedTuple):
    lanes: list[tuple[int, str, str]]
    """Each lane's height on the picture, its short name and its full one."""
    marks: list[Mark]
    height: int
    start: datetime
    end: datetime


def draw(trace: Trace) -> Timeline:
    hops = [node.handoff for node in trace.nodes if node.handoff]
    edges = {time or trace.at for hop in hops for each in hop.periods for time in (each.started_at, each.ended_at)}
    times = sorted(edges | {hop.created_at for hop in hops})
    places = _places(times)
    lanes: dict[tuple[str, str], int] = {}

    def lane(actor: Actor | None) -> int:
        key = (str(actor), actor.agent or actor.subject) if actor else _NOBODY
        return lanes.setdefault(key, len(lanes) * _LANE + _LANE // 2)

    marks, ends = [], dict[int | None, tuple[float, int]]()
    for position, node in enumerate(trace.nodes):
        if (hop := node.handoff) is None:
            continue
        sender = Actor(subject=hop.created_by.subject, agent=hop.source_agent)
        last = places[hop.created_at], lane(sender)
        marks.append(Mark(*last, 0, "sent", hop.code, str(sender), hop.created_at, comes_from=ends.get(node.parent)))
        for period in hop.periods:
            x, end, y = places[period.started_at], places[period.ended_at or trace.at], lane(period.holder)
            said = str(period.holder or ""), period.started_at, period.seconds, period.ended_by
            marks.append(Mark(x, y, max(round(end - x, 1), 3), period.state, hop.code, *said, last))
            last = end, y
        ends[position] = last
    named = [(y, _label(short), full or short) for (full, short), y in lanes.items()]
    return Timeline(named, marks, len(lanes) * _LANE, times[0], times[-1])


def _label(name: str) -> str:
    """Long names often differ only at the end."""
    return name if len(name) <= 18 else f"{name[:9]}…{name[-8:]}"


def _places(times: list[datetime]) -> dict[datetime, float]:
    if len(times) == 1:
        return {times[0]: _LEFT}
    shares = {
        time: _EVEN_SHARE * step / (len(times) - 1) + (1 - _EVEN_SHARE) * ((time - times[0]) / (times[-1] - times[0]))
        for step, time in enumerate(times)
    }
    return {time: round(_LEFT + (_RIGHT - _LEFT) * share, 1) for time, share in shares.items()}
