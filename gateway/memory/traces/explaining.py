"""Reading one's own traces. Records are looked up now, so a trace shows only what its reader may still read."""

from collections import Counter

from sqlalchemy import bindparam, select

from handoff.gateway.access.projects import named
from handoff.gateway.call import Call
from handoff.gateway.errors import NotFound
from handoff.gateway.memory.reading import if_readable
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces.operations import Considered, Explained, Trace, TraceRequest, Traces, TracesRequest
from handoff.gateway.memory.traces.recording import KEPT_DAYS, MOST_TRACES, considered_in, traces
from handoff.gateway.memory.traces.tables import TraceRow
from handoff.gateway.model import to_time
from handoff.gateway.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import Query, cached_query

_own = (traces.c.subject == bindparam("subject")) & (traces.c.due_at > bindparam("now"))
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


def find_trace(call: Call, trace_id: str) -> TraceRow:
    if trace := call.tx.row(TraceRow, _BY_ID, id=trace_id.lower(), subject=call.caller.subject, now=call.tx.now):
        return trace
    raise NotFound(
        f"You have no trace with that id. Your last {MOST_TRACES} are kept for {KEPT_DAYS} days: try `memory_traces`.",
        field="trace_id",
    )


def explain(call: Call, request: TraceRequest) -> Explained:
    trace = find_trace(call, request.trace_id)
    considered = [
        each.model_copy(update={"content": _content(row)})
        for each in considered_in(trace)
        if (row := if_readable(call, each.memory_id))
    ]
    call.record_read("memory_trace", recall_id=trace.id)
    head = _shown(trace).model_dump(exclude={"considered"})
    return Explained(**head, considered=considered, explanation=_in_words(considered))


def list_traces(call: Call, request: TracesRequest) -> Traces:
    size = page_size(request.limit, 20, call.settings)
    (before,) = read_cursor(request.cursor, "t", LAST)
    place = {"project_id": named(call, request.project_id).project_id} if request.project_id else {}
    rows = call.tx.rows(
        TraceRow,
        _page(bool(place)),
        subject=call.caller.subject,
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


def _shown(trace: TraceRow) -> Trace:
    return Trace(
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
