"""The dashboard's paths."""

from starlette.responses import Response
from starlette.routing import BaseRoute

from handoff.adapters.ui import (
    account,
    agent,
    agent_talk,
    agents,
    approvals,
    board,
    connect,
    editor,
    handoff,
    memory,
    project,
    reading,
)
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.app import Gateway
from handoff.gateway.base.errors import NotFound

_PAGES = (approvals, board, editor, handoff, reading, agent, agent_talk, agents, memory, project, connect, account)

_entrance, _elsewhere = Section(""), Section("/ui")


@_entrance.get("/")
@_entrance.get("/ui")
@_entrance.get("/ui/")
async def _first_project(visit: PageRequest) -> Response:
    if not visit.projects:
        return await connect.welcome(visit)
    first = min(visit.projects, key=lambda project: project.kind == "personal")
    return visit.redirect(visit.url(project=first.project_id))


@_elsewhere.get("/{path:path}")
async def _no_page(visit: PageRequest, path: str) -> Response:
    raise NotFound("No page has this address.")


_elsewhere.post("/{path:path}", again=_no_page)(_no_page)


def routes(gateway: Gateway) -> list[BaseRoute]:
    sections = (_entrance, *(each.section for each in _PAGES), _elsewhere)
    return [route for section in sections for route in section.routes(gateway)]
