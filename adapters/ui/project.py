"""Who and what can reach a project: members, tokens, share links and webhooks, and the record of what they did."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from starlette.datastructures import FormData
from starlette.responses import Response, StreamingResponse

from handoff.adapters.ui.section import Section
from handoff.adapters.ui.visit import Visit
from handoff.gateway.access import operations as access
from handoff.gateway.access.caller import ROLE_SCOPES, Role, Scope
from handoff.gateway.access.models import NewToken
from handoff.gateway.audit import formats
from handoff.gateway.audit.operations import AUDIT
from handoff.gateway.errors import InvalidInput
from handoff.gateway.outbox import operations as outbox
from handoff.gateway.outbox.models import NewWebhook
from handoff.gateway.sharing.operations import LINK_LIST, REVOKE

section = Section("/ui/p/{project}/project")

_WAYS_IN = ("subject", "email", "group")
_AUDIT_FILTERS = ("action", "subject", "by_agent", "since", "refusals")
_TOKEN_ACCESS = {"read and write": Role.WRITER, "read only": Role.READER, "admin": Role.ADMIN}


@section.get("")
async def members(visit: Visit) -> Response:
    return visit.page("project/members.html", members=await visit.call(access.MEMBER_LIST, **_asked(visit, "cursor")))


@section.post("/members", again=members)
async def add_member(visit: Visit) -> Response:
    reply = await visit.call(access.MEMBER_ADD, role=visit.typed("role"), **_whom(visit))
    return _back(visit, (), f"Saved: {reply.items[0].name} has the {reply.items[0].role} role.", *reply.notices)


@section.post("/members/remove", again=members)
async def remove_member(visit: Visit) -> Response:
    reply = await visit.call(access.MEMBER_REMOVE, **_whom(visit))
    still_in = [each.project_id for each in (await visit.call(access.WHOAMI, project_id=None)).projects]
    if reply.project_id not in still_in:
        return visit.redirect(replace(visit, project=None).url(), "You have left the project.")
    return _back(visit, (), f"Removed {reply.items[0].name}.", *reply.notices)


@section.get("/tokens")
async def tokens(visit: Visit, made: NewToken | None = None) -> Response:
    """Tokens belong to a person and not to a project."""
    listed = await visit.call(
        access.TOKEN_LIST, project_id=None, subject=visit.caller.subject, **_asked(visit, "cursor")
    )
    choices = list(_TOKEN_ACCESS) if Scope.ADMIN in visit.caller.scopes else []
    return visit.page("project/tokens.html", tokens=listed, made=made, choices=choices)


@section.post("/tokens", again=tokens)
async def create_token(visit: Visit) -> Response:
    """The secret is in this response alone: a redirect would have to keep it somewhere."""
    if (role := _TOKEN_ACCESS.get(visit.typed("access"))) is None:
        raise InvalidInput(f"access: choose one of {', '.join(_TOKEN_ACCESS)}.", field="access")
    given = {name: value for name in ("name", "agent", "expires_at") if (value := visit.typed(name).strip())}
    scopes = sorted(ROLE_SCOPES[role] & visit.caller.scopes)
    made = await visit.call(access.TOKEN_CREATE, project_id=None, subject=visit.caller.subject, scopes=scopes, **given)
    return await tokens(_emptied(visit), made)


@section.post("/tokens/revoke", again=tokens)
async def revoke_token(visit: Visit) -> Response:
    await visit.call(access.TOKEN_REVOKE, project_id=None, token_id=visit.typed("token_id"))
    return _back(visit, ("tokens",), "Revoked. It no longer works.")


@section.get("/links")
async def links(visit: Visit) -> Response:
    return visit.page("project/links.html", links=await visit.call(LINK_LIST, **_asked(visit, "cursor")))


@section.post("/links/revoke", again=links)
async def revoke_link(visit: Visit) -> Response:
    reply = await visit.call(REVOKE, handoff_id=visit.typed("handoff_id"), link_id=visit.typed("link_id"))
    return _back(visit, ("links",), "Revoked. The link no longer opens.", *reply.notices)


@section.get("/webhooks")
async def webhooks(visit: Visit, made: NewWebhook | None = None) -> Response:
    return visit.page(
        "project/webhooks.html",
        webhooks=await visit.call(outbox.WEBHOOK_LIST),
        outbox=await visit.call(outbox.OUTBOX_LIST, **_asked(visit, "cursor")),
        made=made,
    )


@section.post("/webhooks", again=webhooks)
async def add_webhook(visit: Visit) -> Response:
    return await webhooks(_emptied(visit), await visit.call(outbox.WEBHOOK_ADD, url=visit.typed("url").strip()))


@section.post("/webhooks/remove", again=webhooks)
async def remove_webhook(visit: Visit) -> Response:
    removed = await visit.call(outbox.WEBHOOK_REMOVE, webhook_id=visit.typed("webhook_id"))
    return _back(visit, ("webhooks",), f"Removed the webhook to {removed.origin}.")


@section.post("/webhooks/retry", again=webhooks)
async def retry(visit: Visit) -> Response:
    await visit.call(outbox.OUTBOX_RETRY, subscription_id=visit.typed("subscription_id"))
    return _back(visit, ("webhooks",), "It is being sent again.")


@section.get("/audit")
async def audit(visit: Visit) -> Response:
    filters = _asked(visit, *_AUDIT_FILTERS)
    try:
        events = await visit.call(AUDIT, newest_first=True, **filters, **_asked(visit, "cursor"))
    except InvalidInput as refusal:
        return visit.refused(refusal).page("project/audit.html", status=400, events=None, filters=filters)
    return visit.page("project/audit.html", events=events, filters=filters)


@section.get("/audit.{ending}")
async def export_audit(visit: Visit, ending: str) -> Response:
    if (form := formats.FORMATS.get(ending)) is None:
        raise InvalidInput(f"The audit trail comes as {' or '.join(formats.FORMATS)}.")
    filters = _asked(visit, *_AUDIT_FILTERS)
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


def _asked(visit: Visit, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := visit.request.query_params.get(name, "").strip())}


def _whom(visit: Visit) -> dict[str, list[str]]:
    return {way: [name] for way in _WAYS_IN if (name := visit.typed(way).strip())}


def _back(visit: Visit, steps: tuple[str, ...], *notices: str) -> Response:
    return visit.redirect(visit.url("project", *steps), *notices)


def _emptied(visit: Visit) -> Visit:
    return replace(visit, form=FormData())
