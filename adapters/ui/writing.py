"""Writing a new handoff, and editing one."""

import secrets
from typing import Any

from starlette.responses import Response

from handoff.adapters.ui import packet_form
from handoff.adapters.ui.section import Section
from handoff.adapters.ui.visit import Visit
from handoff.gateway.errors import Forbidden, InvalidInput, StaleVersion
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.operations import CREATE, GET, UPDATE
from handoff.gateway.handoffs.packet import Packet
from handoff.gateway.handoffs.replies import Handoff

section = Section()

_MORE_ROWS = 3


@section.get("/new")
async def new(visit: Visit) -> Response:
    return _form(visit, Packet(), key=secrets.token_urlsafe())


@section.post("/new", again=new)
async def create(visit: Visit) -> Response:
    if visit.typed("more"):
        return await new(visit)
    made = await visit.call(
        CREATE,
        **_changes(visit, Packet()),
        save_intent="auto" if visit.typed("draft") else "explicit",
        idempotency_key=visit.typed("key") or None,
    )
    return visit.redirect(visit.url("h", made.code), f"Saved as {made.code}.", *made.notices)


@section.get("/h/{ref}/edit")
async def edit(visit: Visit, ref: str) -> Response:
    """The form began at version `base`, and its writer has been shown what changed up to version `seen`."""
    now = await visit.call(GET, handoff_id=ref)
    base = await _base(visit, ref) if visit.typed("base") else now
    seen = now.version if isinstance(visit.refusal, StaleVersion) else visit.typed("seen") or now.version
    if isinstance(visit.refusal, StaleVersion):
        visit = visit.refused(
            StaleVersion(
                f"Nothing was saved: {now.code} changed while you were editing. What it says now is beside what you "
                "typed. Saving again replaces the fields that you edited, and no others."
            )
        )
    theirs = packet_form.differences(base, now)
    return _form(visit, base, handoff=now, base=base.version, seen=seen, theirs=theirs, ended=now.state not in LIVE)


@section.post("/h/{ref}/edit", again=edit)
async def save(visit: Visit, ref: str) -> Response:
    if visit.typed("more"):
        return await edit(visit, ref)
    base = await _base(visit, ref)
    if not (changes := _changes(visit, base)):
        return visit.redirect(visit.url("h", base.code), "Nothing was changed.")
    version = visit.typed("seen") or base.version
    saved = await visit.call(UPDATE, handoff_id=base.handoff_id, version=version, force=True, **changes)
    # The form shows each list whole, so the warning to agents who replace one by mistake does not apply.
    notices = [notice for notice in saved.notices if "`append`" not in notice]
    return visit.redirect(visit.url("h", saved.code), f"Saved. It is at version {saved.version}.", *notices)


async def _base(visit: Visit, ref: str) -> Handoff:
    if not visit.typed("base"):
        raise InvalidInput("The form does not say which version it edits. Save it again.")
    return await visit.call(GET, handoff_id=ref, version=visit.typed("base"))


def _typed(visit: Visit) -> dict[str, str]:
    return {name: visit.typed(name) for name in visit.form}


def _changes(visit: Visit, before: Packet) -> dict[str, Any]:
    return packet_form.changes(before, _typed(visit)) | visit.filled("expires_at")


def _form(visit: Visit, packet: Packet, **values: Any) -> Response:
    if not visit.may("handoff:write"):
        raise Forbidden("Writing needs the writer role in this project. Ask a project admin.")
    fields = packet_form.fields_of(packet) | _typed(visit)
    blank = 0 if visit.form else 1
    rows = {
        name: packet_form.row_count(fields, name) + (_MORE_ROWS if visit.typed("more") == name else blank)
        for name in packet_form.TABLES
    }
    unshown = {name: len(getattr(packet, name)[packet_form.MOST_ROWS :]) for name in packet_form.TABLES}
    defaults: dict[str, Any] = {"handoff": None, "theirs": {}, "ended": False}
    return visit.page("writing.html", fields=fields, rows=rows, unshown=unshown, **defaults | values)
