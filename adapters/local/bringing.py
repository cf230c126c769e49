"""Copying unfinished work from the store on this machine to the gateway that has taken its place."""

from dataclasses import replace
from typing import Any

from handoff.adapters.local.backend import Backend, Prepared, open_backend
from handoff.adapters.local.git import find_checkout
from handoff.gateway.auth.api import WHOAMI
from handoff.gateway.base.errors import NotFound
from handoff.gateway.base.operation import Operation
from handoff.gateway.base.settings import Settings
from handoff.gateway.handoffs import changes
from handoff.gateway.handoffs.api import CREATE, GET, LIST, Handoff, Header
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.sessions.api import SESSION_START


def has_local_store(settings: Settings) -> bool:
    """Steps that hooks have captured count, though nothing has opened the store for them yet."""
    spooled = (settings.home / "spool" / "local").glob("*.record")
    return bool(settings.database_url) or (settings.home / "handoff.db").exists() or any(spooled)


async def local_work(settings: Settings) -> list[Handoff]:
    """Return the owner's live handoffs and drafts in every project, with drafts of what was only captured."""
    found: list[Handoff] = []
    if not has_local_store(settings):
        return found
    async with open_backend(replace(settings, url=None, token=None), "cli") as local:
        me = await _call(local, WHOAMI)
        for project in me.projects:
            await _call(local, SESSION_START, project_id=project.project_id)
            cursor = None
            while True:
                page = await _call(local, LIST, project_id=project.project_id, state=["live"], cursor=cursor)
                found += [await _call(local, GET, handoff_id=each.handoff_id) for each in page.items]
                if not (cursor := page.next_cursor):
                    break
    return sorted((each for each in found if each.created_by.subject == me.subject), key=lambda each: each.updated_at)


async def bring(gateway: Backend, handoff: Handoff) -> Header:
    """Return the gateway's copy. A repeat makes no second one, and nor does a gateway that serves this very store."""
    try:
        there: Header = await _call(gateway, GET, handoff_id=handoff.handoff_id)
    except NotFound:
        there = await _call(gateway, CREATE, **_copy(handoff), project_id=gateway.settings.project)
    return there


def _copy(handoff: Handoff) -> dict[str, Any]:
    """The copy starts a chain, so it holds what the original inherited and was told."""
    kept = {*Packet.model_fields, "source_agent", "priority"}
    fields = handoff.model_dump(mode="json", include=kept, exclude_none=True)
    fields["from_export"] = True
    if earlier := handoff.inherited:
        for name in ("constraints", "open_questions"):
            fields[name] += [item.text for item in getattr(earlier, name)]
        for name in ("decisions", "rejected"):
            fields[name] += [item.model_dump(include={"text", "rationale"}) for item in getattr(earlier, name)]
    said = (each for each in handoff.messages if each.kind != "request" and each.text)
    fields["notes"] += [{"title": f"The {each.side}'s {each.kind}", "text": each.text} for each in said]
    parts = [part for each in handoff.messages for part in each.parts if each.kind == "request" or not part.text]
    parts += [part for artifact in handoff.artifacts for part in artifact.parts]
    newest = changes.attached(handoff.messages)
    parts = [part for part in parts if not changes.is_changes(part)] + ([newest[1]] if newest else [])
    if parts:
        fields["message"] = {"parts": [part.model_dump(mode="json", exclude_none=True) for part in parts]}
    if handoff.workspace and handoff.workspace.cwd and (checkout := find_checkout(handoff.workspace.cwd)):
        fields["repository"] = {"name": checkout.name, "keys": list(checkout.keys), "branch": handoff.workspace.branch}
    intent = "auto" if handoff.state == "draft" else "explicit"
    return fields | {"save_intent": intent, "idempotency_key": f"bring-{handoff.handoff_id}-{handoff.version}"}


async def _call(backend: Backend, operation: Operation[Any, Any], **arguments: Any) -> Any:
    """Unprepared, since the folder that this is run in has nothing to do with the work."""
    given = {name: value for name, value in arguments.items() if value is not None}
    return await backend.send(Prepared(operation, given, [], []))
