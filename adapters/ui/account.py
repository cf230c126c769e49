"""What is a person's own, whatever their projects: tokens, connected clients, private memories and sign-ins."""

from dataclasses import replace
from typing import get_args

from starlette.responses import Response

from handoff.adapters.ui import trail
from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.auth.api import TOKEN_CREATE, TOKEN_LIST, TOKEN_REVOKE, Tokens
from handoff.gateway.base.caller import ROLE_SCOPES, Role, Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.memory.api import MEMORY_FORGET, MEMORY_LIST, Status

section = Section("/ui/account")

_TOKEN_ACCESS = {"read and write": Role.WRITER, "read only": Role.READER, "admin": Role.ADMIN}
_KEPT = [status for status in get_args(Status) if status != "deleted"]


@section.get("")
async def tokens(visit: PageRequest) -> Response:
    visit = replace(visit, project=None)
    choices = list(_TOKEN_ACCESS) if Scope.ADMIN in visit.caller.scopes else []
    return visit.page_with_secret("account/tokens.html", "token", tokens=await _own(visit, "api"), choices=choices)


@section.post("/tokens", again=tokens)
async def create_token(visit: PageRequest) -> Response:
    visit = replace(visit, project=None)
    if (role := _TOKEN_ACCESS.get(visit.typed("access"))) is None:
        raise InvalidInput(f"access: choose one of {', '.join(_TOKEN_ACCESS)}.", field="access")
    given = visit.filled("name", "agent", "expires_at")
    scopes = sorted(ROLE_SCOPES[role] & visit.caller.scopes)
    made = await visit.call(TOKEN_CREATE, subject=visit.caller.subject, scopes=scopes, **given)
    return visit.redirect_with_secret(visit.url("account"), "token", {"text": made.token}, *made.notices)


@section.post("/tokens/revoke", again=tokens)
async def revoke_token(visit: PageRequest) -> Response:
    return await _revoke(replace(visit, project=None))


@section.get("/clients")
async def clients(visit: PageRequest) -> Response:
    return visit.page("account/clients.html", tokens=await _own(visit, "sign-in"))


@section.post("/clients/revoke", again=clients)
async def revoke_client(visit: PageRequest) -> Response:
    return await _revoke(visit, "clients")


@section.get("/memories")
async def memories(visit: PageRequest) -> Response:
    filters = visit.asked("query")
    found = await visit.call(MEMORY_LIST, private=True, status=_KEPT, **filters, **visit.asked("cursor"))
    return visit.page("account/memories.html", found=found, filters=filters)


@section.post("/memories/forget", again=memories)
async def forget(visit: PageRequest) -> Response:
    reply = await visit.call(MEMORY_FORGET, memory_id=visit.typed("memory_id"))
    return visit.redirect(visit.url("account", "memories"), "Forgotten. Its words are erased.", *reply.notices)


@section.get("/activity")
async def activity(visit: PageRequest) -> Response:
    return await trail.show(visit, "account/activity.html", access=True)


@section.get("/activity.{ending}")
async def export_activity(visit: PageRequest, ending: str) -> Response:
    return await trail.export(visit, ending, access=True)


async def _own(visit: PageRequest, kind: str) -> Tokens:
    return await visit.call(TOKEN_LIST, subject=visit.caller.subject, kind=kind, **visit.asked("cursor"))


async def _revoke(visit: PageRequest, *back_to: str) -> Response:
    await visit.call(TOKEN_REVOKE, token_id=visit.typed("token_id"))
    return visit.redirect(visit.url("account", *back_to), "Revoked. It no longer works.")
