"""The memory vault: its records, what waits for a person, and trying a recall."""

from dataclasses import dataclass
from typing import Any, get_args

from starlette.responses import Response

from handoff.adapters.ui.section import PageRequest, Section
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import StaleVersion
from handoff.gateway.base.models import say_time
from handoff.gateway.memory.api import (
    MEMORY_CONFLICTS,
    MEMORY_FEEDBACK,
    MEMORY_FORGET,
    MEMORY_GET,
    MEMORY_LIST,
    MEMORY_RECALL,
    MEMORY_REMEMBER,
    MEMORY_RESOLVE_CONFLICT,
    MEMORY_REVIEW,
    MEMORY_TRACE,
    MEMORY_TRACES,
    MEMORY_UPDATE,
    Memory,
    MemoryScope,
    MemoryType,
    Recalled,
    Saved,
    Status,
)

_KEPT = ["active", "pending", "expired", "superseded", "invalidated", "archived"]
_MOST_SIMILAR = 3
_PRIVATE = "@private"  # No project has this id.
_CLEARABLE = ("key", "valid_from", "valid_until")
_OUTCOMES = {"merged": "That was already known, so no second record was made.", "pending": "It waits for review."}
_ENDINGS = {
    "keep_old": "The old one was kept",
    "take_new": "The new one was taken",
    "keep_both": "Both were kept",
    "merge": "They were merged",
    "narrow_scope": "The new one was narrowed",
    "drop_both": "Both were dropped",
    "lapsed": "It lapsed",
}
VAULT = "/ui/p/{project}/memory"

_CHOICES: dict[str, Any] = {
    "types": get_args(MemoryType),
    "scopes": get_args(MemoryScope),
    "statuses": get_args(Status),
}

section = Section(VAULT)


@section.get("")
async def _browse(visit: PageRequest) -> Response:
    filters = visit.asked("query", "type", "scope", "status")
    status = filters.get("status", "active")
    arguments: dict[str, Any] = filters | {"status": _KEPT if status == "any" else [status]}
    found = await visit.call(MEMORY_LIST, **arguments, **visit.asked("cursor"))
    return show(visit, "browse", found=found, filters=filters)


@section.get("/deleted")
async def _deletions(visit: PageRequest) -> Response:
    return show(visit, "deleted", found=await visit.call(MEMORY_LIST, status=["deleted"], **visit.asked("cursor")))


@section.get("/new")
async def _blank(visit: PageRequest) -> Response:
    return show(visit, "new")


@section.post("/new", again=_blank)
async def _add(visit: PageRequest) -> Response:
    given = visit.filled("type", "scope", "scope_id", "key", "valid_until")
    saved = await visit.call(MEMORY_REMEMBER, content=visit.typed("content"), tags=_tags(visit.typed("tags")), **given)
    return after_saving(visit, saved, _page_of(visit, saved.memory_id), _outcome(visit, saved))


def _outcome(visit: PageRequest, saved: Saved) -> str:
    """A record's readers follow from its type and scope, so they are said."""
    names = {each.project_id: each.name for each in visit.projects}
    readers = f"The members of {names[saved.project_id]}" if saved.project_id else "Only you"
    return f"{_OUTCOMES.get(saved.outcome, 'Saved.')} {readers} can read it."


@section.get("/records/{memory_id}")
async def _record(visit: PageRequest, memory_id: str) -> Response:
    memory = await visit.call(MEMORY_GET, memory_id=memory_id)
    if memory.project_id and visit.project and memory.project_id != visit.project.project_id:
        return visit.redirect(visit.url("memory", "records", memory.memory_id, project=memory.project_id))
    # A save leads here, and names the records that it may replace.
    named = visit.asked("similar").get("similar", "").split()[:_MOST_SIMILAR]
    similar = [old for each in named if (old := await visit.call(MEMORY_GET, memory_id=each)).status == "active"]
    return show(visit, "record", memory=memory, fields=_as_fields(memory), is_stale=False, similar=similar)


async def _latest(visit: PageRequest, memory_id: str) -> Memory:
    memory = await visit.call(MEMORY_GET, memory_id=memory_id)
    seen = {memory.memory_id}
    while memory.status == "superseded" and (newer := memory.superseded_by_memory_id) and newer not in seen:
        seen.add(newer)
        memory = await visit.call(MEMORY_GET, memory_id=newer)
    return memory


async def _record_again(visit: PageRequest, memory_id: str) -> Response:
    """New words make a new record, so a refused form is offered against the newest one."""
    memory = await _latest(visit, memory_id)
    is_stale = memory.memory_id != memory_id.lower() or visit.typed("version") != str(memory.version)
    is_edit = visit.typed("form") == "edit"
    if is_stale:
        said = "you were editing it. Your edit was not saved" if is_edit else "this page was open. Nothing was done"
        visit = visit.refused(StaleVersion(f"This memory changed while {said}."))
    similar = [await _latest(visit, each) for each in visit.filled("supersedes_memory_id").values()]
    similar = [old for old in similar if old.status == "active" and old.memory_id != memory.memory_id]
    values = {"fields": _as_fields(memory), "is_stale": is_stale and is_edit, "similar": similar}
    return show(visit, "record", memory=memory, **values)


@section.post("/records/{memory_id}/replace", again=_record_again)
async def _replace(visit: PageRequest, memory_id: str) -> Response:
    saved = await visit.call(MEMORY_UPDATE, memory_id=memory_id, **visit.filled("supersedes_memory_id", "version"))
    return after_saving(visit, saved, _page_of(visit, memory_id), "It replaced the earlier record.")


@section.post("/records/{memory_id}/edit", again=_record_again)
async def _edit(visit: PageRequest, memory_id: str) -> Response:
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
    is_untouched = (saved.memory_id, str(saved.version)) == (memory_id, visit.typed("version"))
    said = "Nothing was changed." if is_untouched else _OUTCOMES.get(saved.outcome, "Saved.")
    return after_saving(visit, saved, _page_of(visit, saved.memory_id), said)


@section.post("/records/{memory_id}/status", again=_record_again)
async def _set_status(visit: PageRequest, memory_id: str) -> Response:
    saved = await visit.call(MEMORY_UPDATE, memory_id=memory_id, **visit.filled("status", "version"))
    return after_saving(visit, saved, _page_of(visit, memory_id), f"It is now {saved.status}.")


@section.post("/records/{memory_id}/forget", again=_record_again)
async def _forget(visit: PageRequest, memory_id: str) -> Response:
    gone = await visit.call(MEMORY_FORGET, memory_id=memory_id, **visit.filled("version"))
    said = "Forgotten, with its earlier wordings and copies." if len(gone.erased) > 1 else "Forgotten."
    return visit.redirect(visit.url("memory", "deleted"), said, *gone.notices)


def _page_of(visit: PageRequest, memory_id: str) -> str:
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
        "valid_from": say_time(memory.valid_from) if memory.valid_from else "",
        "valid_until": say_time(memory.valid_until) if memory.valid_until else "",
    }


@section.get("/review")
async def _queue(visit: PageRequest, memory_id: str | None = None) -> Response:
    found = await visit.call(MEMORY_LIST, status=["pending"], **visit.asked("cursor"))
    candidates = [each for each in found.items if each.trust == "candidate"]  # The others wait on a conflict.
    replaced = {
        each.memory_id: await _latest(visit, each.supersedes_memory_id)
        for each in candidates
        if each.supersedes_memory_id
    }
    return show(visit, "review", found=found, candidates=candidates, replaced=replaced)


@section.post("/review/{memory_id}", again=_queue)
async def _review(visit: PageRequest, memory_id: str) -> Response:
    decision = visit.typed("decision")
    given, typed = visit.filled("replaces_memory_id"), visit.typed("content").strip()
    proposed = _as_fields(await visit.call(MEMORY_GET, memory_id=memory_id))["content"]
    if decision == "approve" and "content" in visit.form and typed != proposed:
        given["content"] = typed
    saved = await visit.call(MEMORY_REVIEW, memory_id=memory_id, decision=decision, **given)
    approved = "Approved in your words." if "content" in given else "Approved."
    said = approved if decision == "approve" else "Rejected. It will not be proposed again."
    return after_saving(visit, saved, visit.url("memory", "review"), said)


@section.get("/conflicts")
async def _conflicts(visit: PageRequest, conflict_id: str | None = None) -> Response:
    resolved = bool(visit.asked("resolved"))
    found = await visit.call(MEMORY_CONFLICTS, resolved=resolved, **visit.asked("cursor"))
    return show(visit, "conflicts", found=found, resolved=resolved, endings=_ENDINGS)


@section.post("/conflicts/{conflict_id}", again=_conflicts)
async def _resolve(visit: PageRequest, conflict_id: str) -> Response:
    given = visit.filled("resolution", "content", "scope", "scope_id")
    given |= visit.filled("old_memory_id", "old_version", "new_memory_id", "new_version")
    ended = await visit.call(MEMORY_RESOLVE_CONFLICT, conflict_id=conflict_id, **given)
    return visit.redirect(
        visit.url("memory", "conflicts"), f"Resolved. {_ENDINGS[given['resolution']]}.", *ended.notices
    )


@section.get("/traces")
async def _traces(visit: PageRequest, recalled: Recalled | None = None) -> Response:
    """From every project, since an agent's recall often names none."""
    found = await visit.call(MEMORY_TRACES, project_id=None, **visit.asked("cursor"))
    return show(visit, "traces", found=found, recalled=recalled)


@section.post("/traces", again=_traces)
async def _recall(visit: PageRequest) -> Response:
    """The pack is not stored, so it is shown at once, with no redirect."""
    recalled = await visit.call(MEMORY_RECALL, **visit.filled("query", "host", "budget"))
    return await _traces(visit, recalled)


@section.get("/traces/{trace_id}")
async def _trace(visit: PageRequest, trace_id: str) -> Response:
    trace = await visit.call(MEMORY_TRACE, trace_id=trace_id)
    writable = [each for each in visit.projects if visit.caller.may(Scope.MEMORY_WRITE, each.role)]
    places = {each.project_id: f"Members of {each.name}" for each in writable}
    if not (places and visit.caller.only_project):  # A token for one project has no private memory.
        places[_PRIVATE] = "Only you"
    sources = [each.project_id for each in trace.considered if each.verdict == "selected"]
    likely = (trace.project_id, *sources, visit.project and visit.project.project_id, *places)
    usual = next(each for each in likely if each in places)
    return show(visit, "trace", trace=trace, places=places, usual=usual)


@section.post("/traces/{trace_id}", again=_trace)
async def _feedback(visit: PageRequest, trace_id: str) -> Response:
    given = visit.filled("helpful", "memory_id", "correction") | {"project_id": None}
    # A correction of one record has that record's readers, whichever project's page this is.
    if "memory_id" not in given and (place := visit.typed("place")):
        given |= {"visibility": "private"} if place == _PRIVATE else {"visibility": "project", "project_id": place}
    noted = await visit.call(MEMORY_FEEDBACK, trace_id=trace_id, **given)
    return visit.redirect(visit.url("memory", "traces", trace_id), "Noted.", *noted.notices)


@dataclass
class Rights:
    """Which controls a visitor can use. Only decides what to show. The gateway checks each call for itself."""

    visit: PageRequest

    @property
    def write_own(self) -> bool:
        """No role is needed for one's private records."""
        return Scope.MEMORY_WRITE in self.visit.caller.scopes

    def change(self, memory: Memory) -> bool:
        return self.visit.may(Scope.MEMORY_WRITE) if memory.project_id else self.write_own

    def edit(self, memory: Memory) -> bool:
        is_open = memory.trust == "verified" and memory.status not in ("pending", "superseded", "deleted")
        return is_open and self.change(memory)

    def decide(self, memory: Memory) -> bool:
        return self.change(memory) and (memory.trust != "candidate" or self.visit.caller.agent is None)

    def forget(self, memory: Memory) -> bool:
        is_theirs = memory.author.subject == self.visit.caller.subject or self.visit.may(Scope.ADMIN)
        return memory.status != "deleted" and is_theirs and self.change(memory)


def show(visit: PageRequest, name: str, **values: Any) -> Response:
    return visit.page(f"memory/{name}.html", rights=Rights(visit), **_CHOICES, **values)


def after_saving(visit: PageRequest, saved: Saved, url: str, said: str) -> Response:
    if saved.outcome == "conflict":
        url, said = visit.url("memory", "conflicts"), "It contradicts another memory, and waits until that is settled."
    elif saved.outcome == "barred":
        said = "It was not saved: the same words were forgotten or rejected before."
    elif saved.similar and url == _page_of(visit, saved.memory_id):
        url = visit.url("memory", "records", saved.memory_id, similar=" ".join(old.memory_id for old in saved.similar))
    return visit.redirect(url, said, *saved.notices)
