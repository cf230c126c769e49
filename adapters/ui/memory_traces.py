"""Trying a recall, reading why it answered as it did, and saying whether that helped."""

from starlette.responses import Response

from handoff.adapters.ui.vault import asked, filled, section, show
from handoff.adapters.ui.visit import Visit
from handoff.gateway.memory.recall.operations import MEMORY_RECALL
from handoff.gateway.memory.traces.operations import MEMORY_FEEDBACK, MEMORY_TRACE, MEMORY_TRACES


@section.get("/traces")
async def _traces(visit: Visit) -> Response:
    return show(visit, "traces", found=await visit.call(MEMORY_TRACES, **asked(visit, "cursor")), recalled=None)


@section.post("/traces", again=_traces)
async def _recall(visit: Visit) -> Response:
    """The pack is not stored, so it is shown at once, with no redirect."""
    recalled = await visit.call(MEMORY_RECALL, **filled(visit, "query", "host", "budget"))
    return show(visit, "traces", found=await visit.call(MEMORY_TRACES), recalled=recalled)


@section.get("/traces/{trace_id}")
async def _trace(visit: Visit, trace_id: str) -> Response:
    return show(visit, "trace", trace=await visit.call(MEMORY_TRACE, trace_id=trace_id))


@section.post("/traces/{trace_id}", again=_trace)
async def _feedback(visit: Visit, trace_id: str) -> Response:
    noted = await visit.call(MEMORY_FEEDBACK, trace_id=trace_id, **filled(visit, "helpful", "memory_id", "correction"))
    waits = noted.candidate and noted.candidate.status == "pending"
    said = "Noted. Your correction waits for review." if waits else "Noted."
    return visit.redirect(visit.url("memory", "traces", trace_id), said, *noted.notices)
