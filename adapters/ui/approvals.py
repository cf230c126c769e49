"""Granting or denying what waits for approval. An approver may be unable to open the handoff, so it has a page too."""

from starlette.responses import Response

from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.errors import Conflict, InvalidInput, NotFound
from handoff.gateway.governance.api import APPROVAL_GET, APPROVAL_GRANT, APPROVAL_REFUSE, Approval
from handoff.gateway.handoffs.api import Receipt

section = Section()


async def waiting(visit: PageRequest, ref: str) -> Approval | None:
    """Return what waits in this project's handoff, unless it has just been decided."""
    try:
        approval = await visit.call(APPROVAL_GET, handoff_id=ref)
    except (Conflict, NotFound):
        return None
    return approval if visit.project and approval.handoff.project_id == visit.project.project_id else None


@section.get("/approvals/{ref}")
async def _review(visit: PageRequest, ref: str) -> Response:
    approval = await waiting(visit, ref)
    return visit.page("approval.html", approval=approval, status=200 if approval else 404)


@section.post("/approvals/{ref}/grant", again=_review)
async def _grant(visit: PageRequest, ref: str) -> Response:
    done = await visit.call(APPROVAL_GRANT, handoff_id=ref, digest=visit.typed("digest"))
    return _decided(visit, done, f"Granted the request in {done.code}.")


@section.post("/approvals/{ref}/deny", again=_review)
async def _deny(visit: PageRequest, ref: str) -> Response:
    if not visit.filled("reason"):
        raise InvalidInput("Say why you deny it. Its sender is told.", field="reason")
    done = await visit.call(APPROVAL_REFUSE, handoff_id=ref, **visit.filled("reason", "digest"))
    return _decided(visit, done, f"Denied the request in {done.code}. Its sender is told why.")


def _decided(visit: PageRequest, done: Receipt, said: str) -> Response:
    return visit.redirect(visit.url("h", done.code) if visit.typed("back") == "handoff" else visit.url(), said)
