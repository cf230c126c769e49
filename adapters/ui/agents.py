"""The directory of a project's agents, and charts of the work that passes between them."""

from typing import NamedTuple

from starlette.responses import Response

from handoff.adapters.ui.agent import handoff_url
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.auth.agents.api import AGENT_LIST
from handoff.gateway.board.api import AGENT_STATISTICS, Flow

section = Section()

_MOST_DRAWN = 12
_THICKEST = 20


class _Ribbon(NamedTuple):
    flow: Flow
    start: float
    end: float
    width: float


class _Picture(NamedTuple):
    """Senders on the left and recipients on the right, each with its distance from the top in percent."""

    senders: dict[str | None, float]
    recipients: dict[str | None, float]
    ribbons: list[_Ribbon]


@section.get("/agents")
async def directory(visit: PageRequest) -> Response:
    asked = visit.request.query_params
    query, days = asked.get("q", ""), asked.get("days") or "30"
    statistics = await visit.call(AGENT_STATISTICS, days=days)
    return visit.page(
        "agents.html",
        agents=await visit.call(AGENT_LIST, query=query, cursor=asked.get("cursor")),
        statistics=statistics,
        picture=_draw(statistics.flows[:_MOST_DRAWN]),
        query=query,
        days=days,
        handoff_url=handoff_url,
    )


def _draw(flows: list[Flow]) -> _Picture:
    sides: list[list[str | None]] = [
        list(dict.fromkeys(flow.sender for flow in flows)),
        list(dict.fromkeys(flow.recipient for flow in flows)),
    ]
    left, right = ({name: 100 * (at + 0.5) / len(side) for at, name in enumerate(side)} for side in sides)
    ribbons = [
        _Ribbon(flow, left[flow.sender], right[flow.recipient], max(2, _THICKEST * flow.handoffs / flows[0].handoffs))
        for flow in flows
    ]
    return _Picture(left, right, ribbons)
