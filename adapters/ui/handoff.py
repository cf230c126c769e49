"""A handoff's pages, none of which takes the work, and what a person can do to it."""

from functools import partial
from typing import Any

from starlette.responses import Response

from handoff.adapters.auth.oauth_server import protocol
from handoff.adapters.ui import approvals, timeline, tree
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.operation import Operation
from handoff.gateway.handoffs.api import (
    ANSWER,
    APPROVE,
    CANCEL,
    DELETE,
    GET,
    KEEP,
    RELEASE,
    RETRY,
    UPDATE,
    Handoff,
)
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, MOVES, Party, State
from handoff.gateway.provenance.api import TRACE, TRANSCRIPT, Trace, TraceNode
from handoff.gateway.sharing.api import LINK_LIST, REVOKE, SHARE

section = Section()


@section.get("/h/{ref}/approve")
async def _before_approving(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    if "approve" not in shown["can"]:
        return await overview(visit, ref)
    shown["talk"] = await visit.call(TRANSCRIPT, handoff_id=shown["handoff"].handoff_id)
    return visit.page("handoff_approve.html", **shown)


@section.get("/h/{ref}/share")
async def _before_sharing(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    preview = await visit.call(SHARE, handoff_id=ref, preview=True)
    return visit.page_with_secret("handoff_share.html", f"link to {shown['handoff'].code}", **shown, shared=preview)


@section.post("/h/{ref}/share", again=_before_sharing)
async def _share(visit: PageRequest, ref: str) -> Response:
    code = (await about(visit, ref))["handoff"].code
    shared = await visit.call(SHARE, handoff_id=code, **visit.filled("expires_in", "version", "if_state_tag"))
    shared.reached_by(protocol.issuer(visit.request, visit.gateway))
    link = shared.model_dump(include={"url", "audience", "prompt"})
    return visit.redirect_with_secret(visit.url("h", code, "share"), f"link to {code}", link, *shared.notices)


@section.get("/h/{ref}")
async def overview(visit: PageRequest, ref: str) -> Response:
    shown = await about(visit, ref)
    links = await visit.call(LINK_LIST, handoff_id=shown["handoff"].handoff_id)
    shown["talk"] = await visit.call(TRANSCRIPT, handoff_id=shown["handoff"].handoff_id)
    shown["approval"] = await approvals.waiting(visit, ref) if shown["handoff"].awaits_approval else None
    return visit.page(
        "handoff.html", **shown, links=links, timeline=timeline.draw(shown["trace"]), tree=tree.grow(shown["trace"])
    )


@section.post("/h/{ref}/reassign", again=overview)
async def _reassign(visit: PageRequest, ref: str) -> Response:
    names = {name: visit.typed(name).strip() for name in ("target_agent", "assignee")}
    done = await visit.call(UPDATE, handoff_id=ref, force=True, **names, **visit.filled("version", "if_state_tag"))
    meant = " for ".join(filter(None, (done.target_agent, done.assignee))) or "anyone"
    said = f"{done.code} is now meant for {meant}."
    if (done.target_agent or "", done.assignee or "") != tuple(names.values()) and done.awaits_approval:
        said = f"{done.code} is not reassigned yet."
    return visit.redirect(visit.url("h", done.code), said, *done.notices)


@section.post("/h/{ref}/delete", again=overview)
async def _delete(visit: PageRequest, ref: str) -> Response:
    done = await visit.call(DELETE, handoff_id=ref, **visit.filled("if_state_tag"))
    return visit.redirect(visit.url(), f"Deleted {done.code}. Its audit trail stays.", *done.notices)


async def _act(
    operation: Operation[Any, Any], names: tuple[str, ...], said: str, visit: PageRequest, ref: str
) -> Response:
    done = await visit.call(operation, handoff_id=ref, **visit.filled(*names))
    if operation is ANSWER and done.state is State.WAITING:
        said = "Your answer to {} is not passed on yet."
    url = visit.url() if visit.typed("back") == "board" else visit.url("h", done.code)
    return visit.redirect(url, said.format(done.code), *done.notices)


for _operation, _names, _said, _again in (
    (ANSWER, ("text", "if_state_tag"), "Answered {}.", overview),
    (APPROVE, ("version", "if_state_tag"), "Approved {}.", _before_approving),
    (RELEASE, ("text", "if_state_tag"), "Released {}.", overview),
    (KEEP, ("if_state_tag",), "Kept {}.", overview),
    (CANCEL, ("text", "if_state_tag"), "Cancelled {}.", overview),
    (RETRY, ("if_state_tag",), "It is retried as {}.", overview),
    (REVOKE, ("link_id",), "Revoked the link to {}.", overview),
):
    section.post(f"/h/{{ref}}/{_operation.name}", again=_again)(partial(_act, _operation, _names, _said))


async def about(visit: PageRequest, ref: str) -> dict[str, Any]:
    """What every page of a handoff shows."""
    handoff = await visit.call(GET, handoff_id=ref)
    if visit.project is None or handoff.project_id != visit.project.project_id:
        raise NotFound(f"{handoff.code} is in the project {handoff.project_id}. Open it from that project's board.")
    trace = await visit.call(TRACE, handoff_id=handoff.handoff_id)
    hop = next(node.handoff for node in trace.nodes if node.handoff and node.handoff.handoff_id == handoff.handoff_id)
    can = _controls(visit, handoff, trace)
    return {"handoff": handoff, "trace": trace, "hop": hop, "can": can}


def _controls(visit: PageRequest, handoff: Handoff, trace: Trace) -> set[str]:
    """Which controls to show. The gateway decides again when one is used."""
    if not visit.may("handoff:write"):
        return set()
    me, is_admin = visit.caller.subject, visit.may("admin")
    is_author = handoff.created_by.subject == me
    parties = set()
    if is_author or any(node.handoff and node.handoff.created_by.subject == me for node in forerunners(trace)):
        parties.add(Party.SENDER)
    holder = handoff.holder
    if handoff.state in HELD and holder and (holder.subject, holder.agent) == (me, visit.caller.agent):
        parties.add(Party.HOLDER)
    can: set[str] = {
        action
        for (state, action), move in MOVES.items()
        if state == handoff.state and (is_admin or parties.intersection(move.by))
    }
    if not handoff.expires_at:
        can.discard("keep")
    others = {
        "retry": (handoff.latest or handoff).state not in LIVE,
        "share": visit.gateway.settings.share_links != "off",
        "answer": handoff.state is State.WAITING and me in (handoff.answerers or ()),
        "delete": is_author or is_admin,
    }
    return can | {name for name, allowed in others.items() if allowed}


def forerunners(trace: Trace) -> list[TraceNode]:
    """The handoffs that this one took the place of, nearest first."""
    node = next(node for node in trace.nodes if node.handoff and node.handoff.handoff_id == trace.handoff_id)
    found = []
    while node.parent is not None and node.relation == "supersedes":
        node = trace.nodes[node.parent]
        found.append(node)
    return found
