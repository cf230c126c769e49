"""Inspecting records. Unlike recall, this shows them whatever their status and trust."""

from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, or_, select

from handoff.gateway.access import projects
from handoff.gateway.access.agents import agent_key
from handoff.gateway.call import Call
from handoff.gateway.memory import reading
from handoff.gateway.memory.keeping.operations import ListRequest, Memories, Shown
from handoff.gateway.memory.reading import memories
from handoff.gateway.memory.recall.operations import RecallRequest
from handoff.gateway.memory.recall.reach import exclusion, reach_of
from handoff.gateway.memory.records import AboutMemory
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import any_of, cached_query, spread

_MOST_WORDS = 16

_m = memories.c
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    **{name: _m[name] == bindparam(name) for name in ("type", "scope", "scope_key")},
    "project_id": or_(_m.project_id == bindparam("project_id"), _m.project_id.is_(None)),
}


@cached_query
def _page(names: tuple[str, ...], statuses: int, words: int, reach: tuple[int, int] | None) -> Select[Any]:
    text = _m.content + " " + _m.tags + " " + func.coalesce(_m.key, "")
    rules = [any_of(_m.space, "space", reach[0]), exclusion(reach[1]).is_(None)] if reach else []
    return (
        select(memories)
        .where(reading.readable(), any_of(_m.status, "status", statuses), _m.seq < bindparam("before"))
        .where(*(_CONDITIONS[name] for name in names), *rules)
        .where(*(text.ilike(bindparam(f"word{index}"), escape="/") for index in range(words)))
        .order_by(_m.seq.desc())
        .limit(bindparam("limit"))
    )


def get(call: Call, request: AboutMemory) -> Shown:
    row = reading.find(call, request.memory_id)
    reading.record_read(call, "memory_get", row.project_id, memory_id=row.id)
    return Shown(**vars(reading.shown(row)))


def list_memories(call: Call, request: ListRequest) -> Memories:
    (before,) = read_cursor(request.cursor, "m", LAST)
    limit = page_size(request.limit, 50, call.settings)
    project = projects.current(call, request)
    project_id = project.project_id if project else None
    given = {"type": request.type, "scope": request.scope, "scope_key": agent_key(request.scope_id)}
    filters = {name: value for name, value in (given | {"project_id": project_id}).items() if value}
    statuses = sorted(set(request.status)) or ["active"]
    words = [_containing(word) for word in (request.query or "").split()[:_MOST_WORDS]]
    shape, rules = None, {"subject": call.caller.subject}
    if request.answerable:
        here = RecallRequest(project_id=request.project_id, repository=request.repository)
        named = [f"{request.scope} {agent_key(request.scope_id)}"] if request.scope_id else []
        reach = reach_of(call, here, any_tool=True, named=named)
        shape, rules = (len(reach.spaces), reach.places), reach.parameters | spread("space", reach.spaces)
    rows = call.tx.rows(
        MemoryRow,
        _page(tuple(filters), len(statuses), len(words), shape),
        **rules | filters | spread("status", statuses) | spread("word", words),
        before=before,
        limit=limit + 1,
    )
    reading.record_read(call, "memory_list", project_id, found=len(rows[:limit]))
    return Memories(
        items=[reading.shown(row) for row in rows[:limit]],
        next_cursor=write_cursor("m", rows[limit - 1].seq) if len(rows) > limit else None,
    )


def find_cited(call: Call, ref: str, or_deleted: bool) -> tuple[str, str] | None:
    row = reading.if_readable(call, ref.strip().rpartition("/")[2])  # An id, or a memory:// address that ends in one.
    return (row.id, row.id) if row and (or_deleted or row.status != "deleted") else None


def _containing(word: str) -> str:
    return "%" + word.replace("/", "//").replace("%", "/%").replace("_", "/_") + "%"
