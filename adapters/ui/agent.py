"""One agent's page, and adding, editing and removing it."""

import json

from starlette.responses import Response

from handoff.adapters.common import web
from handoff.adapters.ui import agent_form
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.auth.agents.api import AGENT_ADD, AGENT_CARD, AGENT_GET, AGENT_REMOVE, Agent, agent_path
from handoff.gateway.base.errors import Forbidden, NotFound, StateChanged
from handoff.gateway.governance.api import AGENT_USAGE

section = Section()

_CARD_SECONDS = 3


async def named(visit: PageRequest) -> Agent:
    """A name is free text, so it goes in the query and not in the path."""
    if not (name := visit.typed("name") or visit.asked("name").get("name")):
        raise NotFound("This address names no agent. Choose one under Agents.")
    return await visit.call(AGENT_GET, name=name)


def handoff_url(visit: PageRequest, agent: Agent) -> str:
    return web.base_url(visit.request.scope, visit.gateway.settings) + agent_path(agent.project_id, agent.name)


@section.get("/agents/show")
async def show(visit: PageRequest) -> Response:
    agent, days = await named(visit), visit.asked("days").get("days", "30")
    asked = {"name": agent.name, "since": f"{days}d"}
    page = await visit.call(AGENT_USAGE, **asked)
    usage = page.items
    while page.next_cursor:  # The totals are of every caller.
        page = await visit.call(AGENT_USAGE, **asked, cursor=page.next_cursor)
        usage += page.items
    return visit.page("agent.html", agent=agent, url=handoff_url(visit, agent), usage=usage, days=days)


@section.get("/agents/new")
async def new(visit: PageRequest) -> Response:
    return _form(visit, None)


@section.get("/agents/edit")
async def edit(visit: PageRequest) -> Response:
    try:
        agent = await named(visit)
    except NotFound:
        if not visit.form:
            raise
        typed = {name: visit.typed(name) for name in agent_form.LABELS if name in visit.form}
        agent_form.start_again_from(visit, agent_form.BLANK, "", typed)  # It was removed, and can be added again.
        return _form(visit, None)
    meanwhile = None
    if isinstance(visit.refusal, StateChanged):
        before, now = agent_form.began(visit), agent_form.boxes_of(agent)
        meanwhile = {name: (before[name], text) for name, text in now.items() if text != before[name]}
        agent_form.start_again_from(visit, now, agent.revision or "", agent_form.changed(visit))
    return _form(visit, agent, meanwhile)


def _form(visit: PageRequest, agent: Agent | None, meanwhile: dict[str, tuple[str, str]] | None = None) -> Response:
    if not visit.may("handoff:write"):
        raise Forbidden("Only a writer or an admin of this project adds or edits an agent.")
    agent_form.seal_secrets(visit)
    boxes = agent_form.boxes_of(agent) if agent else agent_form.BLANK
    return visit.page(
        "agent_form.html",
        agent=agent,
        boxes=boxes,
        began=visit.typed("began") or json.dumps(boxes),
        meanwhile=meanwhile,
        labels=agent_form.LABELS,
        choices=agent_form.CHOICES,
    )


@section.post("/agents/new", again=new)
async def add(visit: PageRequest) -> Response:
    agent_form.seal_secrets(visit)
    saved = await visit.call(AGENT_ADD, name=visit.typed("name"), **agent_form.arguments(visit, None))
    return await _to_its_page(visit, saved, f"{saved.name} is in the directory.", *saved.notices)


@section.post("/agents/edit", again=edit)
async def save(visit: PageRequest) -> Response:
    agent_form.seal_secrets(visit)
    try:
        agent = await named(visit)
    except NotFound:
        raise StateChanged("It has been removed meanwhile. You can add it again, with a new credential.") from None
    if not (arguments := agent_form.arguments(visit, agent)):
        return visit.redirect(visit.url("agents", "show", name=agent.name), "You changed nothing.")
    saved = await visit.call(AGENT_ADD, name=agent.name, revision=visit.typed("revision"), **arguments)
    return await _to_its_page(visit, saved, "Saved.", *saved.notices)


async def _to_its_page(visit: PageRequest, agent: Agent, *notices: str) -> Response:
    """Reading a new card logs no event, so the page would not hear of it."""
    await visit.call(AGENT_CARD, name=agent.name, wait=_CARD_SECONDS)
    return visit.redirect(visit.url("agents", "show", name=agent.name), *notices)


@section.post("/agents/remove", again=show)
async def remove(visit: PageRequest) -> Response:
    removed = await visit.call(AGENT_REMOVE, name=visit.typed("name"), revision=visit.typed("revision"))
    return visit.redirect(visit.url("agents"), f"{removed.name} was removed.", *removed.notices)
