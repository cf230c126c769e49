"""The dashboard's paths."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from handoff.adapters.ui import (
    agents,
    board,
    connect,
    handoff,
    handoff_reading,
    memory,
    memory_decisions,
    memory_traces,
    project,
    writing,
)
from handoff.adapters.ui.section import Section
from handoff.adapters.ui.visit import Visit
from handoff.gateway.dispatcher import Gateway
from handoff.gateway.errors import NotFound

_PAGES = (board, writing, handoff, handoff_reading, agents, memory, memory_decisions, memory_traces, project, connect)

_entrance, _elsewhere = Section(""), Section("/ui")


@_entrance.get("/")
@_entrance.get("/ui")
@_entrance.get("/ui/")
async def _first_project(visit: Visit) -> Response:
    if not visit.projects:
        return await connect.welcome(visit)
    first = min(visit.projects, key=lambda project: project.kind == "personal")
    return visit.redirect(visit.url(project=first.project_id))


@_elsewhere.get("/{path:path}")
async def _no_page(visit: Visit, path: str) -> Response:
    raise NotFound("No page has this address.")


_elsewhere.post("/{path:path}", again=_no_page)(_no_page)


def routes(gateway: Gateway) -> list[BaseRoute]:
    sections = (_entrance, *(each.section for each in _PAGES), _elsewhere)
    return [route for section in sections for route in section.routes(gateway)]
