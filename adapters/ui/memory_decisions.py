"""What waits for a person in the vault: candidates to review, and conflicts to settle."""

from starlette.responses import Response

from handoff.adapters.ui.section import Section
from handoff.adapters.ui.vault import VAULT, after_saving, show
from handoff.adapters.ui.visit import Visit
from handoff.gateway.memory.conflicts.operations import MEMORY_CONFLICTS, MEMORY_RESOLVE_CONFLICT
from handoff.gateway.memory.keeping.operations import MEMORY_LIST, MEMORY_REVIEW

section = Section(VAULT)

_ENDINGS = {
    "keep_old": "The old one was kept",
    "take_new": "The new one was taken",
    "keep_both": "Both were kept",
    "merge": "They were merged",
    "narrow_scope": "The new one was narrowed",
    "drop_both": "Both were dropped",
    "lapsed": "It lapsed",
}


@section.get("/review")
async def _queue(visit: Visit, memory_id: str | None = None) -> Response:
    found = await visit.call(MEMORY_LIST, status=["pending"], **visit.asked("cursor"))
    candidates = [each for each in found.items if each.trust == "candidate"]  # The others wait on a conflict.
    return show(visit, "review", found=found, candidates=candidates, refused_id=memory_id)


@section.post("/review/{memory_id}", again=_queue)
async def _review(visit: Visit, memory_id: str) -> Response:
    decision = visit.typed("decision")
    words = {"content": visit.typed("content")} if "content" in visit.form else {}
    saved = await visit.call(MEMORY_REVIEW, memory_id=memory_id, decision=decision, **words)
    said = "Approved." if decision == "approve" else "Rejected. It will not be proposed again."
    return after_saving(visit, saved, visit.url("memory", "review"), said)


@section.get("/conflicts")
async def _conflicts(visit: Visit, conflict_id: str | None = None) -> Response:
    resolved = bool(visit.asked("resolved"))
    found = await visit.call(MEMORY_CONFLICTS, resolved=resolved, **visit.asked("cursor"))
    return show(visit, "conflicts", found=found, resolved=resolved, endings=_ENDINGS, refused_id=conflict_id)


@section.post("/conflicts/{conflict_id}", again=_conflicts)
async def _resolve(visit: Visit, conflict_id: str) -> Response:
    given = visit.filled("resolution", "content", "scope", "scope_id")
    ended = await visit.call(MEMORY_RESOLVE_CONFLICT, conflict_id=conflict_id, **given)
    return visit.redirect(
        visit.url("memory", "conflicts"), f"Resolved. {_ENDINGS[given['resolution']]}.", *ended.notices
    )
