"""The memory vault: browsing, adding, editing and forgetting records, and the audit of deletions."""

from typing import Any

from starlette.responses import Response

from handoff.adapters.ui.section import Section
from handoff.adapters.ui.vault import VAULT, after_saving, show
from handoff.adapters.ui.visit import Visit
from handoff.gateway.errors import StaleVersion
from handoff.gateway.memory.keeping.operations import (
    MEMORY_FORGET,
    MEMORY_GET,
    MEMORY_LIST,
    MEMORY_REMEMBER,
    MEMORY_UPDATE,
)
from handoff.gateway.memory.records import Memory

section = Section(VAULT)

_KEPT = ["active", "pending", "expired", "superseded", "invalidated", "archived"]
_CLEARABLE = ("key", "valid_from", "valid_until")
_OUTCOMES = {"merged": "That was already known, so no second record was made.", "pending": "It waits for review."}


@section.get("")
async def _browse(visit: Visit) -> Response:
    filters = visit.asked("query", "type", "scope", "status")
    status = filters.get("status", "active")
    arguments: dict[str, Any] = filters | {"status": _KEPT if status == "any" else [status]}
    found = await visit.call(MEMORY_LIST, **arguments, **visit.asked("cursor"))
    return show(visit, "browse", found=found, filters=filters)


@section.get("/deleted")
async def _deletions(visit: Visit) -> Response:
    return show(visit, "deleted", found=await visit.call(MEMORY_LIST, status=["deleted"], **visit.asked("cursor")))


@section.get("/new")
async def _blank(visit: Visit) -> Response:
    return show(visit, "new")


@section.post("/new", again=_blank)
async def _add(visit: Visit) -> Response:
    given = visit.filled("type", "scope", "scope_id", "key", "valid_until")
    saved = await visit.call(MEMORY_REMEMBER, content=visit.typed("content"), tags=_tags(visit.typed("tags")), **given)
    return after_saving(visit, saved, _page_of(visit, saved.memory_id), _OUTCOMES.get(saved.outcome, "Saved."))


@section.get("/records/{memory_id}")
async def _record(visit: Visit, memory_id: str) -> Response:
    memory = await visit.call(MEMORY_GET, memory_id=memory_id)
    if memory.project_id and visit.project and memory.project_id != visit.project.project_id:
        return visit.redirect(visit.url("memory", "records", memory.memory_id, project=memory.project_id))
    return show(visit, "record", memory=memory, fields=_as_fields(memory), is_stale=False)


async def _edit_again(visit: Visit, memory_id: str) -> Response:
    """New words make a new record, so the typed text is offered against the newest one."""
    memory = await visit.call(MEMORY_GET, memory_id=memory_id)
    seen = {memory.memory_id}
    while memory.status == "superseded" and (newer := memory.superseded_by_memory_id) and newer not in seen:
        seen.add(newer)
        memory = await visit.call(MEMORY_GET, memory_id=newer)
    is_stale = len(seen) > 1 or visit.typed("version") != str(memory.version)
    if is_stale:
        visit = visit.refused(StaleVersion("This memory changed while you were editing it. Your edit was not saved."))
    return show(visit, "record", memory=memory, fields=_as_fields(memory), is_stale=is_stale)


@section.post("/records/{memory_id}/edit", again=_edit_again)
async def _edit(visit: Visit, memory_id: str) -> Response:
    before = _as_fields(await visit.call(MEMORY_GET, memory_id=memory_id))
    # Only what was changed is sent: a field cannot show every value exactly, such as a tag with a comma.
    changes: dict[str, Any] = {name: typed for name in before if (typed := visit.typed(name).strip()) != before[name]}
    clear = [name for name in _CLEARABLE if changes.get(name) == ""]
    changes = {name: value for name, value in changes.items() if name not in clear}
    if "tags" in changes:
        changes["tags"] = _tags(changes["tags"])
    saved = await visit.call(
        MEMORY_UPDATE,
        memory_id=memory_id,
        version=visit.typed("version"),
        do_not_answer_from="do_not_answer_from" in visit.form,
        clear=clear,
        **changes,
    )
    return after_saving(visit, saved, _page_of(visit, saved.memory_id), "Saved.")


@section.post("/records/{memory_id}/status", again=_record)
async def _set_status(visit: Visit, memory_id: str) -> Response:
    saved = await visit.call(MEMORY_UPDATE, memory_id=memory_id, **visit.filled("status", "version"))
    return after_saving(visit, saved, _page_of(visit, memory_id), f"It is now {saved.status}.")


@section.post("/records/{memory_id}/forget", again=_record)
async def _forget(visit: Visit, memory_id: str) -> Response:
    gone = await visit.call(MEMORY_FORGET, memory_id=memory_id)
    said = "Forgotten, with its earlier wordings and copies." if len(gone.erased) > 1 else "Forgotten."
    return visit.redirect(visit.url("memory", "deleted"), said, *gone.notices)


def _page_of(visit: Visit, memory_id: str) -> str:
    return visit.url("memory", "records", memory_id)


def _tags(typed: str) -> list[str]:
    return [tag for piece in typed.split(",") if (tag := piece.strip())]


def _as_fields(memory: Memory) -> dict[str, str]:
    return {
        "content": memory.content.replace("\r\n", "\n"),
        "type": memory.type,
        "key": memory.key or "",
        "tags": ", ".join(memory.tags),
        "importance": str(memory.importance),
        "valid_from": memory.valid_from.isoformat() if memory.valid_from else "",
        "valid_until": memory.valid_until.isoformat() if memory.valid_until else "",
    }
