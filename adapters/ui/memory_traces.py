"""Trying a recall, reading why it answered as it did, and saying whether that helped."""

from starlette.responses import Response

from handoff.adapters.ui.section import Section
from handoff.adapters.ui.vault import VAULT, show
from handoff.adapters.ui.visit import Visit
from handoff.gateway.memory.recall.operations import MEMORY_RECALL, Recalled
from handoff.gateway.memory.traces.operations import MEMORY_FEEDBACK, MEMORY_TRACE, MEMORY_TRACES

section = Section(VAULT)


@section.get("/traces")
async def _traces(visit: Visit, recalled: Recalled | None = None) -> Response:
    """From every project, since an agent's recall often names none."""
    found = await visit.call(MEMORY_TRACES, project_id=None, **visit.asked("cursor"))
    return show(visit, "traces", found=found, recalled=recalled)


@section.post("/traces", again=_traces)
async def _recall(visit: Visit) -> Response:
    """The pack is not stored, so it is shown at once, with no redirect."""
    recalled = await visit.call(MEMORY_RECALL, **visit.filled("query", "host", "budget"))
    return await _traces(visit, recalled)


@section.get("/traces/{trace_id}")
async def _trace(visit: Visit, trace_id: str) -> Response:
    return show(visit, "trace", trace=await visit.call(MEMORY_TRACE, trace_id=trace_id))


@section.post("/traces/{trace_id}", again=_trace)
async def _feedback(visit: Visit, trace_id: str) -> Response:
    trace = await visit.call(MEMORY_TRACE, trace_id=trace_id)
    given = visit.filled("helpful", "memory_id", "correction")
    if trace.project_id or any(each.verdict == "selected" for each in trace.considered):
        given["project_id"] = None  # A correction belongs with what it corrects, whichever project's page this is.
    noted = await visit.call(MEMORY_FEEDBACK, trace_id=trace_id, **given)
    waits = noted.candidate and noted.candidate.status == "pending"
    said = "Noted. Your correction waits for review." if waits else "Noted."
    return visit.redirect(visit.url("memory", "traces", trace_id), said, *noted.notices)
