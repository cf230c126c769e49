"""The pages that only read a handoff: its brief, versions, audit trail and files."""

import re
from urllib.parse import quote

from starlette.responses import Response

from handoff.adapters.common.web import status_of
from handoff.adapters.ui.handoff import about
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.audit.api import AUDIT
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound
from handoff.gateway.handoffs.api import GET, PEEK
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.provenance.api import DIFF, TRANSCRIPT, VERSIONS, Hop, Trace

section = Section()
_CHANGES = ["create", "share", "revoke", *(action.value for action in Action if action is not Action.RENEW)]


@section.get("/h/{ref}/brief")
async def _brief(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    peeked = await visit.call(PEEK, handoff_id=shown["handoff"].handoff_id, **visit.asked("budget"))
    return visit.page("handoff_brief.html", **shown, peeked=peeked)


@section.get("/h/{ref}/versions")
async def _versions(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    handoff_id, asked = shown["handoff"].handoff_id, visit.asked("against", "from_version", "to_version")
    versions, before = await visit.call(VERSIONS, handoff_id=handoff_id), _came_from(shown["trace"])
    diff = None
    try:
        if asked or before or len(versions.items) > 1:
            diff = await visit.call(DIFF, handoff_id=handoff_id, **asked)
    except Forbidden as refusal:
        visit = visit.refused(refusal)
    status = status_of(visit.refusal) if visit.refusal else 200
    return visit.page("handoff_versions.html", status=status, **shown, diff=diff, versions=versions, before=before)


def _came_from(trace: Trace) -> Hop | None:
    """The handoff that this one supersedes or retries, if the visitor can read it."""
    node = next(node for node in trace.nodes if node.handoff and node.handoff.handoff_id == trace.handoff_id)
    return trace.nodes[node.parent].handoff if node.relation and node.parent is not None else None


@section.get("/h/{ref}/versions/{version}")
async def _version(visit: PageRequest, ref: str, version: str) -> Response:
    shown = await about(visit, ref)
    try:
        earlier = await visit.call(GET, handoff_id=shown["handoff"].handoff_id, version=version)
    except (Forbidden, InvalidInput) as refusal:
        return await _versions(visit.refused(refusal), ref)
    return visit.page("handoff_version.html", **shown, earlier=earlier, number=earlier.version)


@section.get("/h/{ref}/audit")
async def _audit(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    everything = bool(visit.asked("all"))  # Each look at these pages is a read, and reads would bury the changes.
    asked = {"action": [] if everything else _CHANGES, **visit.asked("cursor")}
    trail = await visit.call(AUDIT, handoff_id=shown["handoff"].handoff_id, newest_first=True, **asked)
    return visit.page("handoff_audit.html", **shown, trail=trail, everything=everything)


@section.get("/h/{ref}/file")
async def _download(visit: PageRequest, ref: str) -> Response:
    """Always as an attachment of no known type, so that no file runs as a page of this origin."""
    talk, asked = await visit.call(TRANSCRIPT, handoff_id=ref), visit.request.query_params
    owners = {("artifact", it.artifact.artifact_id): it.artifact.joined_parts for it in talk.turns if it.artifact}
    owners |= {("message", str(it.place)): it.message.parts for it in talk.turns if it.message}
    parts = owners.get((asked.get("kind", ""), asked.get("id", "")), [])
    part = {str(at): each for at, each in enumerate(parts)}.get(asked.get("part", ""))
    if part is None or part.url is not None:
        raise NotFound(f"{talk.code} has no such file. Open the handoff to see its files.")
    name = re.split(r"[/\\]", part.filename or "")[-1] or "file"
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
    }
    return Response(part.content, headers=headers, media_type="application/octet-stream")
