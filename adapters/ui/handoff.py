"""What a person can do to a handoff."""

from functools import partial
from typing import Any

from starlette.responses import Response

from handoff.adapters.signin import wire
from handoff.adapters.ui.handoff_reading import about, overview
from handoff.adapters.ui.section import Section
from handoff.adapters.ui.visit import Visit
from handoff.gateway.handoffs.operations import ANSWER, APPROVE, CANCEL, DELETE, KEEP, RELEASE, RETRY, UPDATE
from handoff.gateway.operation import Operation
from handoff.gateway.sharing.operations import REVOKE, SHARE

section = Section()


@section.get("/h/{ref}/approve")
async def _before_approving(visit: Visit, ref: str) -> Response:
    shown = await about(visit, ref)
    if "approve" not in shown["can"]:
        return await overview(visit, ref)
    return visit.page("handoff_approve.html", **shown)


@section.get("/h/{ref}/share")
async def _before_sharing(visit: Visit, ref: str) -> Response:
    shown = await about(visit, ref)
    preview = await visit.call(SHARE, handoff_id=ref, preview=True)
    return visit.page_with_secret("handoff_share.html", f"link to {shown['handoff'].code}", **shown, shared=preview)


@section.post("/h/{ref}/share", again=_before_sharing)
async def _share(visit: Visit, ref: str) -> Response:
    code = (await about(visit, ref))["handoff"].code
    shared = await visit.call(SHARE, handoff_id=code, **visit.filled("expires_in", "version"))
    shared.reached_by(wire.issuer(visit.request, visit.gateway))
    link = shared.model_dump(include={"url", "audience", "prompt"})
    return visit.redirect_with_secret(visit.url("h", code, "share"), f"link to {code}", link, *shared.notices)


@section.post("/h/{ref}/reassign", again=overview)
async def _reassign(visit: Visit, ref: str) -> Response:
    names = {name: visit.typed(name).strip() for name in ("target_agent", "assignee")}
    done = await visit.call(UPDATE, handoff_id=ref, force=True, **names, **visit.filled("version"))
    meant = " for ".join(filter(None, (done.target_agent, done.assignee))) or "anyone"
    return visit.redirect(visit.url("h", done.code), f"{done.code} is now meant for {meant}.", *done.notices)


@section.post("/h/{ref}/delete", again=overview)
async def _delete(visit: Visit, ref: str) -> Response:
    done = await visit.call(DELETE, handoff_id=ref)
    return visit.redirect(visit.url(), f"Deleted {done.code}. Its audit trail stays.", *done.notices)


async def _act(operation: Operation[Any, Any], names: tuple[str, ...], said: str, visit: Visit, ref: str) -> Response:
    done = await visit.call(operation, handoff_id=ref, **visit.filled(*names))
    url = visit.url() if visit.typed("back") == "board" else visit.url("h", done.code)
    return visit.redirect(url, said.format(done.code), *done.notices)


for _operation, _names, _said, _again in (
    (ANSWER, ("text",), "Answered {}.", overview),
    (APPROVE, ("version",), "Approved {}.", _before_approving),
    (RELEASE, ("text",), "Released {}.", overview),
    (KEEP, (), "Kept {}.", overview),
    (CANCEL, ("text",), "Cancelled {}.", overview),
    (RETRY, (), "Opened {} as a copy.", overview),
    (REVOKE, ("link_id",), "Revoked the link to {}.", overview),
):
    section.post(f"/h/{{ref}}/{_operation.name}", again=_again)(partial(_act, _operation, _names, _said))
