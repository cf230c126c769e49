"""One verdict for each trace, and corrections, which go to review."""

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Write
from handoff.gateway.errors import InvalidInput
from handoff.gateway.json_input import dump_json
from handoff.gateway.memory.conflicts.claims import claim_of, disagreement
from handoff.gateway.memory.keeping.admitting import remember
from handoff.gateway.memory.keeping.operations import RememberRequest
from handoff.gateway.memory.reading import find, if_readable, shown
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.explaining import find_trace
from handoff.gateway.memory.traces.operations import FeedbackRequest, Noted
from handoff.gateway.memory.traces.recording import corrections, selected_in
from handoff.gateway.memory.traces.tables import CorrectionRow, TraceRow
from handoff.gateway.store.sql import Query, new_row

_SAME_CORRECTION = Query(
    lambda: select(corrections.c.seq).where(
        corrections.c.memory_id == bindparam("memory_id"), corrections.c.trace_id == bindparam("trace_id")
    )
)


def give(write: Write, request: FeedbackRequest) -> Noted:
    trace = find_trace(write, request.trace_id)
    selected = [row for each in selected_in(trace) if (row := if_readable(write, each)) and row.status != "deleted"]
    judged_id = request.memory_id.lower() if request.memory_id else None
    if judged_id and all(row.id != judged_id for row in selected):
        raise InvalidInput("memory_id: name a record that this recall selected, or leave it out.", field="memory_id")

    _count(write, trace, selected, -1)
    write.tx.update(TraceRow, trace, helpful=request.helpful, judged_id=judged_id)
    _count(write, trace, selected, +1)
    detail = {"recall_id": trace.id, "memory_id": judged_id, "helpful": request.helpful}
    project_id = (
        trace.project_id if trace.project_id and projects.may(write, Scope.MEMORY_READ, trace.project_id) else None
    )
    seq = write.record("memory_feedback", None, detail, project_id=project_id)
    if not request.correction:
        return Noted(trace_id=trace.id)

    claim = claim_of(request.correction)
    contradicted = (row for row in selected if disagreement(claim_of(row.content), claim))
    wrong = next((row for row in selected if row.id == judged_id) if judged_id else contradicted, None)
    beside = wrong or next(iter(selected), None)
    proposal = RememberRequest(
        content=request.correction,
        source="feedback",
        project_id=request.project_id or (beside.project_id if beside else None) or project_id,
        repository=request.repository,
        visibility="private" if beside and not beside.project_id else None,
        supersedes_memory_id=wrong.id if wrong and wrong.status != "superseded" else None,
    )
    candidate = find(write, remember(write, proposal).memory_id)
    link = {"trace_id": trace.id, "memory_id": candidate.id}
    if trace.query and not write.tx.value(_SAME_CORRECTION, **link):
        asked = {"subject": trace.subject, "query": trace.query, "selected": dump_json([row.id for row in selected])}
        wrong_id = wrong.id if wrong else None
        write.tx.insert(CorrectionRow, new_row(CorrectionRow, seq=seq, wrong_id=wrong_id, **link, **asked))
    return Noted(trace_id=trace.id, candidate=shown(candidate))


def _count(write: Write, trace: TraceRow, selected: list[MemoryRow], step: int) -> None:
    """Add the trace's verdict to its records, or take it back. A reader's verdict does not move a project's ranking."""
    if trace.helpful is None:
        return
    tally = "helpful" if trace.helpful else "unhelpful"
    for row in selected:
        counts = not row.project_id or projects.may(write, Scope.MEMORY_WRITE, row.project_id)
        if counts and trace.judged_id in (None, row.id):
            write.tx.update(MemoryRow, row, **{tally: max(getattr(row, tally) + step, 0)})
