"""Who and what can reach a project: members, share links and webhooks, and the record of what they did."""

from dataclasses import replace
from typing import Any

from starlette.responses import Response

from handoff.adapters.common.member_lists import people_in
from handoff.adapters.ui import account, trail
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.auth import api as auth
from handoff.gateway.delivery.outbox import api as outbox
from handoff.gateway.sharing.api import LINK_LIST, REVOKE

section = Section("/ui/p/{project}/project")

_WAYS_IN = ("subject", "email", "group")


@section.get("")
async def members(visit: PageRequest) -> Response:
    return visit.page("project/members.html", members=await visit.call(auth.MEMBER_LIST, **visit.asked("cursor")))


@section.post("/members", again=members)
async def add_member(visit: PageRequest) -> Response:
    whom, left_out = _whom(visit), []
    if (way := visit.typed("form")) in ("email", "subject"):  # These forms take a pasted list.
        listed = people_in(visit.typed(way))
        whom[way], left_out = listed.names, listed.left_out
    reply = await visit.call(auth.MEMBER_ADD, role=visit.typed("role"), **whom)
    first, *others = reply.items
    saved = f"Saved {len(reply.items)} people." if others else f"Saved: {first.name} has the {first.role} role."
    if left_out:
        saved += f" Left out, as not an address: {', '.join(left_out)}."
    return _back(visit, (), saved, *reply.notices)


@section.post("/members/remove", again=members)
async def remove_member(visit: PageRequest) -> Response:
    reply = await visit.call(auth.MEMBER_REMOVE, **_whom(visit))
    still_in = [each.project_id for each in (await visit.call(auth.WHOAMI, project_id=None)).projects]
    if reply.project_id not in still_in:
        return visit.redirect(replace(visit, project=None).url(), "You have left the project.")
    return _back(visit, (), f"Removed {reply.items[0].name}.", *reply.notices)


@section.get("/tokens")
async def tokens(visit: PageRequest) -> Response:
    """Tokens belong to a person and not to a project. These are their earlier addresses."""
    return visit.redirect(replace(visit, project=None).url("account"))


section.post("/tokens", again=account.tokens)(account.create_token)
section.post("/tokens/revoke", again=account.tokens)(account.revoke_token)


@section.get("/links")
async def links(visit: PageRequest) -> Response:
    return visit.page("project/links.html", links=await visit.call(LINK_LIST, **visit.asked("cursor")))


@section.post("/links/revoke", again=links)
async def revoke_link(visit: PageRequest) -> Response:
    reply = await visit.call(REVOKE, handoff_id=visit.typed("handoff_id"), link_id=visit.typed("link_id"))
    return _back(visit, ("links",), "Revoked. The link no longer opens.", *reply.notices)


@section.get("/webhooks")
async def webhooks(visit: PageRequest) -> Response:
    return visit.page_with_secret(
        "project/webhooks.html",
        "webhook",
        formats=list(outbox.WebhookFormat),
        webhooks=await visit.call(outbox.WEBHOOK_LIST),
        outbox=await visit.call(outbox.OUTBOX_LIST, **visit.asked("cursor")),
    )


@section.post("/webhooks", again=webhooks)
async def add_webhook(visit: PageRequest) -> Response:
    made = await visit.call(outbox.WEBHOOK_ADD, url=visit.typed("url").strip(), **visit.filled("format", "name"))
    if made.format != outbox.WebhookFormat.STANDARD:  # Slack and Teams check no signature.
        return _back(visit, ("webhooks",), " ".join([f"Added the webhook to {made.origin}.", *made.notices]))
    return visit.redirect_with_secret(visit.url("project", "webhooks"), "webhook", {"text": made.secret}, *made.notices)


@section.post("/webhooks/remove", again=webhooks)
async def remove_webhook(visit: PageRequest) -> Response:
    removed = await visit.call(outbox.WEBHOOK_REMOVE, webhook_id=visit.typed("webhook_id"))
    return _back(visit, ("webhooks",), f"Removed the webhook to {removed.origin}.")


@section.post("/webhooks/retry", again=webhooks)
async def retry(visit: PageRequest) -> Response:
    await visit.call(outbox.OUTBOX_RETRY, subscription_id=visit.typed("subscription_id"))
    return _back(visit, ("webhooks",), "It is being sent again.")


@section.get("/audit")
async def audit(visit: PageRequest) -> Response:
    return await trail.show(visit, "project/audit.html")


@section.get("/audit.{ending}")
async def export_audit(visit: PageRequest, ending: str) -> Response:
    return await trail.export(visit, ending)


def _whom(visit: PageRequest) -> dict[str, Any]:
    return {way: [name] for way, name in visit.filled(*_WAYS_IN).items()} | visit.filled("expected_role")


def _back(visit: PageRequest, steps: tuple[str, ...], *notices: str) -> Response:
    return visit.redirect(visit.url("project", *steps), *notices)
