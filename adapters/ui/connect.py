"""What to paste where, to bring an agent to this gateway; and the first page of someone in no project."""

import json
import shlex
from uuid import uuid4

from starlette.responses import Response

from handoff.adapters.common.web import base_url
from handoff.adapters.harnesses.snippets import Snippet, snippets
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.auth.api import PROJECT_CREATE

section = Section("/ui")

_GOAL = "Fix the flaky login test"


@section.get("/p/{project}/connect")
async def connect(visit: PageRequest) -> Response:
    return _page(visit, "connect.html")


@section.get("/welcome")
async def welcome(visit: PageRequest) -> Response:
    return _page(visit, "welcome.html")


@section.post("/welcome", again=welcome)
async def create_project(visit: PageRequest) -> Response:
    made = await visit.call(PROJECT_CREATE, name=visit.typed("name"))
    return visit.redirect(visit.url("project", project=made.project_id), "The project is ready for its members.")


def _page(visit: PageRequest, template: str) -> Response:
    url = base_url(visit.request.scope, visit.gateway.settings)
    setup, *clients = snippets(url)
    protocols = _protocols(url, {"project_id": visit.project.project_id} if visit.project else {})
    return visit.page(template, url=url, setup=setup, clients=clients, protocols=protocols)


def _protocols(url: str, here: dict[str, str]) -> list[Snippet]:
    message = {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": [{"text": _GOAL}], "metadata": here}
    params = {"message": message, "configuration": {"returnImmediately": True}}
    send = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params}
    return [
        Snippet(
            "a2a",
            "A2A",
            "Give any A2A client this gateway's URL and a token, or send a task by hand.",
            "sh",
            _curl(f"{url}/a2a", send, "A2A-Version: 1.0"),
        ),
        Snippet(
            "http",
            "HTTP",
            "Save a handoff from a script or a CI job.",
            "sh",
            _curl(f"{url}/memory/handoffs", {"goal": _GOAL, **here}),
        ),
    ]


def _curl(url: str, body: object, *headers: str) -> str:
    lines = [f"curl {shlex.quote(url)}", '-H "Authorization: Bearer $HANDOFF_TOKEN"']
    lines += [f"-H {shlex.quote(header)}" for header in ("Content-Type: application/json", *headers)]
    return " \\\n  ".join([*lines, f"-d {shlex.quote(json.dumps(body))}"])
