"""Handoffs and their files as resources. Reading one never takes the work."""

import re
from urllib.parse import unquote

import mcp_types as types

from handoff.adapters.mcp.files import HANDOFFS_URI, files_of
from handoff.adapters.mcp.tools import Dispatch
from handoff.gateway.base.errors import NotFound
from handoff.gateway.handoffs import api as handoffs
from handoff.gateway.handoffs.api import Header, Page, Resumed

_MARKDOWN = "text/markdown"
_URI = re.compile(rf"{re.escape(HANDOFFS_URI)}(?P<reference>[^/]+)(?:/files/(?P<digest>[^/]+))?/?")

TEMPLATES = [
    types.ResourceTemplate(
        uri_template=HANDOFFS_URI + "{handoff_id}",
        name="handoff",
        description="The brief of a handoff, by its id, code or name.",
        mime_type=_MARKDOWN,
    ),
    types.ResourceTemplate(
        uri_template=HANDOFFS_URI + "{handoff_id}/files/{digest}",
        name="handoff_file",
        description="A file sent or delivered with a handoff. memory_handoff_get links to each.",
    ),
]


async def list_resources(dispatch: Dispatch, cursor: str | None) -> types.ListResourcesResult:
    """List handoffs as resources, only live handoffs: clients fetch every page at each start."""
    page: Page = await dispatch(handoffs.LIST, {"state": "live", "cursor": cursor})
    return types.ListResourcesResult(resources=[_listed(item) for item in page.items], next_cursor=page.next_cursor)


async def read_resource(dispatch: Dispatch, uri: str) -> types.ReadResourceResult:
    match = _URI.fullmatch(uri)
    reference = unquote(match["reference"]).strip() if match else ""
    if not match or not reference:
        raise NotFound(f"That is not one of Handoff's resources. Use {HANDOFFS_URI} and a handoff's id, code or name.")
    if not match["digest"]:
        seen: Resumed = await dispatch(handoffs.PEEK, {"handoff_id": reference})
        text = "\n\n".join([*seen.notices, seen.brief])
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_MARKDOWN, text=text)])
    for digest, _, part in files_of(await dispatch(handoffs.GET, {"handoff_id": reference})):
        if digest == match["digest"]:
            blob = types.BlobResourceContents(uri=uri, mime_type=part.media_type, blob=part.raw or "")
            return types.ReadResourceResult(contents=[blob])
    raise NotFound("That handoff has no such file. memory_handoff_get links to those that it has.")


def _listed(handoff: Header) -> types.Resource:
    goal = " ".join(handoff.goal.split())
    return types.Resource(
        uri=HANDOFFS_URI + handoff.code,
        name=handoff.code,
        title=handoff.name or goal,
        description=f"{handoff.state}: {goal}",
        mime_type=_MARKDOWN,
    )
