"""The dashboard's paths."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from handoff.adapters.ui import agents, board, connect, handoff, memory, project, writing
from handoff.adapters.ui.section import Section
from handoff.adapters.ui.visit import Visit
from handoff.gateway.dispatcher import Gateway

_entrance = Section("")


@_entrance.get("/")
@_entrance.get("/ui")
@_entrance.get("/ui/")
async def _first_project(visit: Visit) -> Response:
    if not visit.projects:
        return await connect.welcome(visit)
    first = min(visit.projects, key=lambda project: project.kind == "personal")
    return visit.redirect(visit.url(project=first.project_id))


def routes(gateway: Gateway) -> list[BaseRoute]:
    modules = (board, writing, handoff, agents, memory, project, connect)
    return [route for section in (_entrance, *(each.section for each in modules)) for route in section.routes(gateway)]
