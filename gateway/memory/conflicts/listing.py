"""Reading conflicts. Whoever may read a space may read its conflicts."""

from sqlalchemy import bindparam, or_, select

from handoff.gateway.access.projects import current
from handoff.gateway.call import Call
from handoff.gateway.errors import NotFound
from handoff.gateway.memory.conflicts.detecting import conflicts
from handoff.gateway.memory.conflicts.operations import Conflict, Conflicts, ConflictsRequest
from handoff.gateway.memory.conflicts.tables import ConflictRow
from handoff.gateway.memory.reading import find, readable, shown
from handoff.gateway.model import to_time
from handoff.gateway.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import Query, cached_query

_BY_ID = Query(lambda: select(conflicts).where(conflicts.c.id == bindparam("id"), readable(conflicts)))
_here = or_(conflicts.c.project_id == bindparam("project_id"), conflicts.c.project_id.is_(None))
_page = cached_query(
    lambda resolved, in_project: (
        select(conflicts)
        .where(readable(conflicts), conflicts.c.seq < bindparam("before"), *([_here] if in_project else []))
        .where(conflicts.c.resolution.is_not(None) if resolved else conflicts.c.resolution.is_(None))
        .order_by(conflicts.c.seq.desc())
        .limit(bindparam("limit"))
    )
)


def find_conflict(call: Call, conflict_id: str) -> ConflictRow:
    if conflict := call.tx.row(ConflictRow, _BY_ID, id=conflict_id.lower(), subject=call.caller.subject):
        return conflict
    raise NotFound("No conflict that you can read has that id. Try `memory_conflicts`.", field="conflict_id")


def list_conflicts(call: Call, request: ConflictsRequest) -> Conflicts:
    size = page_size(request.limit, 20, call.settings)
    (before,) = read_cursor(request.cursor, "k", LAST)
    place = {"project_id": project.project_id} if (project := current(call, request)) else {}
    query = _page(request.resolved, bool(place))
    rows = call.tx.rows(ConflictRow, query, subject=call.caller.subject, before=before, limit=size + 1, **place)
    call.record_read("memory_conflicts")
    cursor = write_cursor("k", rows[size - 1].seq) if len(rows) > size else None
    return Conflicts(items=[described(call, row) for row in rows[:size]], next_cursor=cursor)


def described(call: Call, conflict: ConflictRow) -> Conflict:
    return Conflict(
        conflict_id=conflict.id,
        project_id=conflict.project_id,
        old=shown(find(call, conflict.old_id)),
        new=shown(find(call, conflict.new_id)),
        reason=conflict.reason,
        resolution=conflict.resolution,
        created_at=to_time(conflict.created_at),
    )
