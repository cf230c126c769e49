"""Corrections as regression cases. Like a trace, a case is for the caller who asked its query."""

import json
from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.access.projects import named
from handoff.gateway.call import Call
from handoff.gateway.memory.reading import if_readable, memories, readable
from handoff.gateway.memory.traces.operations import Cases, TracesRequest
from handoff.gateway.memory.traces.recording import corrections
from handoff.gateway.memory.traces.tables import CorrectionRow
from handoff.gateway.paging import page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import as_row, cached_query

_page = cached_query(
    lambda in_project: (
        select(corrections, memories.c.content)
        .join(memories, memories.c.id == corrections.c.memory_id)
        .where(corrections.c.subject == bindparam("subject"), corrections.c.seq > bindparam("after"), readable())
        .where(memories.c.trust != "rejected", memories.c.status != "deleted")
        .where(*([memories.c.project_id == bindparam("project_id")] if in_project else []))
        .order_by(corrections.c.seq)
        .limit(bindparam("limit"))
    )
)


def export(call: Call, request: TracesRequest) -> Cases:
    size = page_size(request.limit, 100, call.settings)
    (after,) = read_cursor(request.cursor, "r", 0)
    place = {"project_id": named(call, request.project_id).project_id} if request.project_id else {}
    rows = call.tx.tuples(_page(bool(place)), subject=call.caller.subject, after=after, limit=size + 1, **place)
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
