"""Who and what can reach a project: members, tokens, share links and webhooks, and the record of what they did."""

from collections.abc import AsyncIterator
from dataclasses import replace

from starlette.responses import Response, StreamingResponse

from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.audit import formats
from handoff.gateway.audit.api import AUDIT
from handoff.gateway.auth import api as auth
from handoff.gateway.base.caller import ROLE_SCOPES, Role, Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.delivery.outbox import api as outbox
from handoff.gateway.sharing.api import LINK_LIST, REVOKE

section = Section("/ui/p/{project}/project")

_WAYS_IN = ("subject", "email", "group")
_AUDIT_FILTERS = ("action", "subject", "by_agent", "since", "refusals")
_TOKEN_ACCESS = {"read and write": Role.WRITER, "read only": Role.READER, "admin": Role.ADMIN}


@section.get("")
async def members(visit: PageRequest) -> Response:
    return visit.page("project/members.html", members=await visit.call(auth.MEMBER_LIST, **visit.asked("cursor")))


@section.post("/members", again=members)
async def add_member(visit: PageRequest) -> Response:
    reply = await visit.call(auth.MEMBER_ADD, role=visit.typed("role"), **_whom(visit))
    return _back(visit, (), f"Saved: {reply.items[0].name} has the {reply.items[0].role} role.", *reply.notices)


@section.post("/members/remove", again=members)
async def remove_member(visit: PageRequest) -> Response:
    reply = await visit.call(auth.MEMBER_REMOVE, **_whom(visit))
    still_in = [each.project_id for each in (await visit.call(auth.WHOAMI, project_id=None)).projects]
    if reply.project_id not in still_in:
        return visit.redirect(replace(visit, project=None).url(), "You have left the project.")
    return _back(visit, (), f"Removed {reply.items[0].name}.", *reply.notices)


@section.get("/tokens")
async def tokens(visit: PageRequest) -> Response:
    """Show the tokens page. Tokens belong to a person and not to a project."""
    listed = await visit.call(auth.TOKEN_LIST, project_id=None, subject=visit.caller.subject, **visit.asked("cursor"))
    choices = list(_TOKEN_ACCESS) if Scope.ADMIN in visit.caller.scopes else []
    return visit.page_with_secret("project/tokens.html", "token", tokens=listed, choices=choices)


@section.post("/tokens", again=tokens)
async def create_token(visit: PageRequest) -> Response:
    if (role := _TOKEN_ACCESS.get(visit.typed("access"))) is None:
        raise InvalidInput(f"access: choose one of {', '.join(_TOKEN_ACCESS)}.", field="access")
    given = visit.filled("name", "agent", "expires_at")
    scopes = sorted(ROLE_SCOPES[role] & visit.caller.scopes)
    made = await visit.call(auth.TOKEN_CREATE, project_id=None, subject=visit.caller.subject, scopes=scopes, **given)
    return visit.redirect_with_secret(visit.url("project", "tokens"), "token", {"text": made.token}, *made.notices)


@section.post("/tokens/revoke", again=tokens)
async def revoke_token(visit: PageRequest) -> Response:
    await visit.call(auth.TOKEN_REVOKE, project_id=None, token_id=visit.typed("token_id"))
    return _back(visit, ("tokens",), "Revoked. It no longer works.")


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
    made = await visit.call(
        outbox.WEBHOOK_ADD, url=visit.typed("url").strip(), format=visit.typed("format") or "standard"
    )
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
    filters = visit.asked(*_AUDIT_FILTERS)
    try:
        events = await visit.call(AUDIT, newest_first=True, **filters, **visit.asked("cursor"))
    except InvalidInput as refusal:
        return visit.refused(refusal).page("project/audit.html", status=400, events=None, filters=filters)
    return visit.page("project/audit.html", events=events, filters=filters)


@section.get("/audit.{ending}")
async def export_audit(visit: PageRequest, ending: str) -> Response:
    if (form := formats.FORMATS.get(ending)) is None:
        raise InvalidInput(f"The audit trail comes as {' or '.join(formats.FORMATS)}.")
    filters = visit.asked(*_AUDIT_FILTERS)
    pages = formats.export(form, lambda cursor: visit.call(AUDIT, cursor=cursor, **filters))
    first = await anext(pages)  # A refusal must come before the headers.

    async def text() -> AsyncIterator[str]:
        yield first
        async for page in pages:
            yield page

    headers = {
        "Content-Disposition": f'attachment; filename="handoff-audit.{ending}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(text(), headers=headers, media_type=form.media_type)


def _whom(visit: PageRequest) -> dict[str, list[str]]:
    return {way: [name] for way, name in visit.filled(*_WAYS_IN).items()}


def _back(visit: PageRequest, steps: tuple[str, ...], *notices: str) -> Response:
    return visit.redirect(visit.url("project", *steps), *notices)
