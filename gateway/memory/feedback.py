"""Reading the traces of one's own recalls, judging them, and exporting corrections as regression cases.

Records are looked up now, so a trace shows only what its reader may still read.
"""

import json
from collections import Counter
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.projects import IS_UNLIMITED, ONLY_PROJECT, named
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput, NotFound
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.base.terms import index_terms
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory.api import (
    MEMORY_CASES,
    MEMORY_FEEDBACK,
    MEMORY_TRACES,
    Cases,
    Considered,
    Explained,
    FeedbackRequest,
    Noted,
    RecallTrace,
    RecallTraceRequest,
    RememberRequest,
    Traces,
    TracesRequest,
)
from handoff.gateway.memory.claims import claim_of, disagreement
from handoff.gateway.memory.records import find, if_readable, latest, shown
from handoff.gateway.memory.save import remember
from handoff.gateway.memory.tables import CorrectionRow, TraceRow
from handoff.gateway.memory.traces import KEPT_DAYS, MOST_TRACES, considered_in, corrections, selected_in, traces
from handoff.gateway.store.sql import Query, as_row, cached_query, new_row
from handoff.gateway.store.tables import MemoryRow

_own = (traces.c.subject == bindparam("subject")) & (traces.c.due_at > bindparam("now"))
_own &= IS_UNLIMITED | (traces.c.project_id == ONLY_PROJECT)
_BY_ID = Query(lambda: select(traces).where(traces.c.id == bindparam("id"), _own))
_page = cached_query(
    lambda in_project: (
        select(traces)
        .where(_own, traces.c.number < bindparam("before"))
        .where(*([traces.c.project_id == bindparam("project_id")] if in_project else []))
        .order_by(traces.c.number.desc())
        .limit(bindparam("limit"))
    )
)
_SAME_CORRECTION = Query(
    lambda: select(corrections.c.seq).where(
        corrections.c.memory_id == bindparam("memory_id"), corrections.c.trace_id == bindparam("trace_id")
    )
)
_page_of_cases = cached_query(
    lambda in_project: (
        select(corrections, memories.c.content)
        .join(memories, memories.c.id == corrections.c.memory_id)
        .where(corrections.c.subject == bindparam("subject"), corrections.c.seq > bindparam("after"), readable_memory())
        .where(memories.c.trust != "rejected", memories.c.status != "deleted")
        .where(*([memories.c.project_id == bindparam("project_id")] if in_project else []))
        .order_by(corrections.c.seq)
        .limit(bindparam("limit"))
    )
)


def find_trace(call: Call, trace_id: str) -> TraceRow:
    if trace := call.tx.row(TraceRow, _BY_ID, id=trace_id.lower(), **call.caller.parameters, now=call.tx.now):
        return trace
    raise NotFound(
        f"You have no trace with that id. Your last {MOST_TRACES} are kept for {KEPT_DAYS} days: try `memory_traces`.",
        field="trace_id",
    )


def explain_trace(call: Call, request: RecallTraceRequest) -> Explained:
    trace = find_trace(call, request.trace_id)
    considered = [
        each.model_copy(update={"content": _content(row), "project_id": row.project_id})
        for each in considered_in(trace)
        if (row := if_readable(call, each.memory_id))
    ]
    call.record_read("memory_trace", recall_id=trace.id)
    head = _shown(trace).model_dump(exclude={"considered"})
    return Explained(**head, considered=considered, explanation=_in_words(considered))


@handles(MEMORY_TRACES)
def list_traces(call: Call, request: TracesRequest) -> Traces:
    size = page_size(request.limit, 20, call.settings)
    (before,) = read_cursor(request.cursor, "t", LAST)
    place = {"project_id": named(call, request.project_id).project_id} if request.project_id else {}
    rows = call.tx.rows(
        TraceRow,
        _page(bool(place)),
        **call.caller.parameters,
        now=call.tx.now,
        before=before,
        limit=size + 1,
        **place,
    )
    call.record_read("memory_traces")
    cursor = write_cursor("t", rows[size - 1].number) if len(rows) > size else None
    return Traces(items=[_shown(row) for row in rows[:size]], next_cursor=cursor)


def _content(row: MemoryRow) -> str | None:
    """A model reads traces, so they must be no way round review."""
    withheld = row.status == "pending" or row.trust != "verified" or row.do_not_answer_from
    return None if withheld else row.content or None


def _shown(trace: TraceRow) -> RecallTrace:
    return RecallTrace(
        trace_id=trace.id,
        project_id=trace.project_id,
        query="[forgotten]" if trace.query is None else trace.query,
        created_at=to_time(trace.created_at),
        helpful=trace.helpful,
    )


def _in_words(considered: list[Considered]) -> str:
    if not considered:
        return "No record that you can read was considered."
    lines = [f"Selected {sum(each.verdict == 'selected' for each in considered)} of {len(considered)}."]
    reasons = Counter((each.verdict, each.why.rstrip(".")) for each in considered if each.verdict != "selected")
    lines += [f"{verdict.capitalize()} {count}: {why}." for (verdict, why), count in reasons.items()]
    return "\n".join(lines)


@handles(MEMORY_FEEDBACK)
def give_feedback(write: Write, request: FeedbackRequest) -> Noted:
    trace = find_trace(write, request.trace_id)
    selected = [row for each in selected_in(trace) if (row := if_readable(write, each)) and row.status != "deleted"]
    judged_id = request.memory_id.lower() if request.memory_id else None
    if judged_id and all(row.id != judged_id for row in selected):
        raise InvalidInput(
            "memory_id: this recall did not select that record, or it was forgotten since.", field="memory_id"
        )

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

    candidate, wrong = _propose(write, request, request.correction, selected, project_id)
    link = {"trace_id": trace.id, "memory_id": candidate.id}
    if trace.query and not write.tx.value(_SAME_CORRECTION, **link):
        asked = {"subject": trace.subject, "query": trace.query, "selected": dump_json([row.id for row in selected])}
        wrong_id = wrong.id if wrong else None
        write.tx.insert(CorrectionRow, new_row(CorrectionRow, seq=seq, wrong_id=wrong_id, **link, **asked))
    return Noted(trace_id=trace.id, candidate=shown(candidate))


def _propose(
    write: Write, request: FeedbackRequest, correction: str, selected: list[MemoryRow], asked_in: str | None
) -> tuple[MemoryRow, MemoryRow | None]:
    """Save the correction beside what it corrects, and say where. Return it, and the selected record that was wrong."""
    claim, words = claim_of(correction), index_terms(correction)
    contradicted = [row for row in selected if disagreement(claim_of(row.content), claim)]
    suspects = [row for row in selected if row.id == request.memory_id.lower()] if request.memory_id else contradicted
    wrong = next((row for row in suspects if _is_where_asked(write, request, row)), None)
    if request.memory_id and not wrong:
        raise InvalidInput("visibility: a correction has the readers of its record. Leave it out.", field="visibility")
    beside = wrong or max(
        (row for row in selected if _is_where_asked(write, request, row)),
        key=lambda row: (len(words & index_terms(row.content)), bool(row.project_id)),
        default=None,
    )
    said = []
    if request.visibility == "project" and not wrong and any(not row.project_id for row in contradicted):
        said.append("It contradicts a record that is yours alone. That one stays, and the project can read this one.")
    target = latest(write, wrong) if wrong else None
    if target and target.status == "deleted":
        said.append("The record that it corrects was forgotten, so it replaces nothing.")
        target = None
    elif target and target is not wrong:
        now = f" It now reads: “{content}”" if (content := _content(target)) else ""
        said.append(f"The record has been reworded since this recall, and the correction is to the new wording.{now}")
    write.announce(request, said)
    proposal = RememberRequest(
        content=correction,
        source="feedback",
        project_id=request.project_id or (beside.project_id if beside else None) or asked_in,
        repository=request.repository,
        visibility=request.visibility or ("private" if beside and not beside.project_id else None),
        supersedes_memory_id=target.id if target else None,
    )
    candidate = find(write, remember(write, proposal).memory_id)
    write.add_notice(_whereabouts(write, candidate, target))
    return candidate, wrong


def _is_where_asked(call: Call, request: FeedbackRequest, row: MemoryRow) -> bool:
    if request.visibility == "project" and request.project_id:
        return row.project_id == named(call, request.project_id).project_id
    return request.visibility in (None, "project" if row.project_id else "private")


def _whereabouts(call: Call, candidate: MemoryRow, target: MemoryRow | None) -> str:
    place = f"the project {named(call, candidate.project_id).name}" if candidate.project_id else "your private memory"
    if candidate.trust != "candidate":
        return f"A record in {place} says so already."
    replaces = target and candidate.supersedes_id == target.id
    outcome = "replaces the record that it corrects" if replaces else "is added, and replaces no record"
    return f"The correction waits for review in {place}. Once approved, it {outcome}."


def _count(write: Write, trace: TraceRow, selected: list[MemoryRow], step: int) -> None:
    """Add the trace's verdict to its records, or take it back. A reader's verdict does not move a project's ranking."""
    if trace.helpful is None:
        return
    tally = "helpful" if trace.helpful else "unhelpful"
    for row in selected:
        counts = not row.project_id or projects.may(write, Scope.MEMORY_WRITE, row.project_id)
        if counts and trace.judged_id in (None, row.id):
            write.tx.update(MemoryRow, row, **{tally: max(getattr(row, tally) + step, 0)})


# Corrections as regression cases. Like a trace, a case is for the caller who asked its query.


@handles(MEMORY_CASES)
def export_cases(call: Call, request: TracesRequest) -> Cases:
    size = page_size(request.limit, 100, call.settings)
    (after,) = read_cursor(request.cursor, "r", 0)
    place = {"project_id": named(call, request.project_id).project_id} if request.project_id else {}
    rows = call.tx.tuples(_page_of_cases(bool(place)), **call.caller.parameters, after=after, limit=size + 1, **place)
    found = [(as_row(CorrectionRow, row[:-1]), row[-1]) for row in rows[:size]]
    call.record_read("memory_cases")
    cursor = write_cursor("r", found[-1][0].seq) if len(rows) > size else None
    return Cases(items=[_case(call, correction, right) for correction, right in found], next_cursor=cursor)


def _case(call: Call, correction: CorrectionRow, right: str) -> dict[str, Any]:
    """The correction must be recalled from among what the recall selected, and what it corrects must not."""
    contents = {
        memory_id: row.content
        for memory_id in json.loads(correction.selected)
        if (row := if_readable(call, memory_id)) and row.content not in ("", right)
    }
    wrong = contents.pop(correction.wrong_id, None)
    others = [content for content in dict.fromkeys(contents.values()) if content != wrong]
    seeds = [{"content": wrong}, {"content": right, "replaces": wrong}] if wrong else [{"content": right}]
    return {
        "name": f"correction-{correction.seq}",
        "trace_id": correction.trace_id,
        "query": correction.query,
        "memories": seeds + [{"content": content} for content in others],
        "expect": [right],
        "reject": [wrong] if wrong and not any(wrong in content for content in (right, *others)) else [],
    }
