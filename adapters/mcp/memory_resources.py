"""Memory as resources. Each is one read operation, and its content is that operation's reply."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

import mcp_types as types

from handoff.adapters.mcp.tools import Dispatch
from handoff.gateway.errors import NotFound
from handoff.gateway.json_input import dump_json
from handoff.gateway.memory.conflicts.operations import MEMORY_CONFLICTS
from handoff.gateway.memory.keeping.operations import MEMORY_GET, MEMORY_LIST
from handoff.gateway.memory.traces.operations import MEMORY_TRACE, MEMORY_TRACES
from handoff.gateway.operation import Operation

SCHEME = "memory://"
_JSON = "application/json"
_IN_THE_QUERY = ("project_id", "cursor")


class _View(NamedTuple):
    path: str
    name: str
    description: str
    operation: Operation[Any, Any]
    arguments: Mapping[str, Any] = {}

    def match(self, path: str) -> dict[str, str] | None:
        found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", self.path), path)
        return {name: unquote(value) for name, value in found.groupdict().items()} if found else None


def _active(path: str, name: str, description: str, **filters: str) -> _View:
    return _View(path, name, description, MEMORY_LIST, {**filters, "answerable": True})


_VIEWS = (
    _active("user/profile", "user_profile", "What is known about you.", scope="user"),
    _active("agent/procedures", "procedures", "How things are done.", type="procedure"),
    _active("project/facts", "project_facts", "Facts about the project.", type="fact", scope="project"),
    _active("tool/notes", "tool_notes", "Notes on tools.", type="tool_note"),
    _active("run/summaries", "run_summaries", "Summaries of finished runs.", type="summary"),
    _View("candidates", "candidates", "What waits for a person's review.", MEMORY_LIST, {"status": ["pending"]}),
    _View("conflicts", "conflicts", "Open contradictions.", MEMORY_CONFLICTS),
    _View("traces", "traces", "Your recent recalls.", MEMORY_TRACES),
    _active("agent/{scope_id}/procedures", "agent_procedures", "One agent's.", type="procedure", scope="agent"),
    _active("project/{project_id}/facts", "facts_of_project", "One project's.", type="fact", scope="project"),
    _active("tool/{scope_id}/notes", "notes_on_tool", "What is known about one tool.", scope="tool"),
    _View("traces/{trace_id}", "trace", "What a recall selected, ignored and excluded.", MEMORY_TRACE),
    _View("records/{memory_id}", "memory", "One memory, whatever its status.", MEMORY_GET),
)

TEMPLATES = [
    types.ResourceTemplate(uri_template=SCHEME + v.path, name=v.name, description=v.description, mime_type=_JSON)
    for v in _VIEWS
    if "{" in v.path
]


async def list_resources(dispatch: Dispatch, cursor: str | None) -> types.ListResourcesResult:
    """The same for every caller, and all on the first page."""
    listed = [
        types.Resource(uri=SCHEME + view.path, name=view.name, description=view.description, mime_type=_JSON)
        for view in _VIEWS
        if "{" not in view.path
    ]
    return types.ListResourcesResult(resources=[] if cursor else listed)


async def read_resource(dispatch: Dispatch, uri: str) -> types.ReadResourceResult:
    path, _, query = uri.removeprefix(SCHEME).partition("?")
    given = dict(parse_qsl(query))
    for view in _VIEWS:
        if (named := view.match(path.rstrip("/"))) is not None and given.keys() <= set(_IN_THE_QUERY):
            reply = await dispatch(view.operation, {**given, **view.arguments, **named})
            content = reply.model_dump(mode="json", exclude_none=True)
            if cursor := content.get("next_cursor"):
                content["next_uri"] = f"{SCHEME}{path}?{urlencode(given | {'cursor': cursor})}"
            text = types.TextResourceContents(uri=uri, mime_type=_JSON, text=dump_json(content))
            return types.ReadResourceResult(contents=[text])
    paths = ", ".join(view.path for view in _VIEWS)
    raise NotFound(f"After {SCHEME} comes one of: {paths}. A query may give {' and '.join(_IN_THE_QUERY)}.")
