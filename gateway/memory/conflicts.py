"""Listing conflicts, and the six ways out of one. Whoever may read a space may read its conflicts."""

from collections.abc import Iterator
from typing import Any, cast

from sqlalchemy import bindparam, or_, select

from handoff.gateway.auth.projects import current
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.errors import IllegalTransition, InvalidInput, NotFound, StateChanged
from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.quota import charge
from handoff.gateway.handoffs.visibility import readable_memory
from handoff.gateway.memory import contradictions, index, records, save, statuses
from handoff.gateway.memory.api import (
    MEMORY_CONFLICTS,
    MEMORY_RESOLVE_CONFLICT,
    MOST_LABELS,
    Conflicts,
    ConflictsRequest,
    MemoryConflict,
    Resolved,
    ResolveRequest,
    Saved,
    Status,
)
from handoff.gateway.memory.contradictions import RETIRED, conflicts, replace
from handoff.gateway.memory.records import find, shown
from handoff.gateway.memory.tables import ConflictRow
from handoff.gateway.store.sql import Query, cached_query
from handoff.gateway.store.tables import MemoryRow

_BY_ID = Query(lambda: select(conflicts).where(conflicts.c.id == bindparam("id"), readable_memory(conflicts)))
_here = or_(conflicts.c.project_id == bindparam("project_id"), conflicts.c.project_id.is_(None))
_page = cached_query(
    lambda resolved, in_project: (
        select(conflicts)
        .where(readable_memory(conflicts), conflicts.c.seq < bindparam("before"), *([_here] if in_project else []))
        .where(conflicts.c.resolution.is_not(None) if resolved else conflicts.c.resolution.is_(None))
        .order_by(conflicts.c.seq.desc())
        .limit(bindparam("limit"))
    )
)
_ONLY_FOR = {"content": "merge", "scope": "narrow_scope", "scope_id": "narrow_scope"}


def find_conflict(call: Call, conflict_id: str) -> ConflictRow:
    if conflict := call.tx.row(ConflictRow, _BY_ID, id=conflict_id.lower(), **call.caller.parameters):
        return conflict
    raise NotFound("No conflict that you can read has that id. Try `memory_conflicts`.", field="conflict_id")


@handles(MEMORY_CONFLICTS)
def list_conflicts(call: Call, request: ConflictsRequest) -> Conflicts:
    size = page_size(request.limit, 20, call.settings)
    (before,) = read_cursor(request.cursor, "k", LAST)
    place = {"project_id": project.project_id} if (project := current(call, request)) else {}
    query = _page(request.resolved, bool(place))
    rows = call.tx.rows(ConflictRow, query, **call.caller.parameters, before=before, limit=size + 1, **place)
    call.record_read("memory_conflicts")
    cursor = write_cursor("k", rows[size - 1].seq) if len(rows) > size else None
    return Conflicts(items=[described(call, row) for row in rows[:size]], next_cursor=cursor)


def described(call: Call, conflict: ConflictRow) -> MemoryConflict:
    return MemoryConflict(
        conflict_id=conflict.id,
        project_id=conflict.project_id,
        old=shown(find(call, conflict.old_id)),
        new=shown(find(call, conflict.new_id)),
        reason=conflict.reason,
        resolution=conflict.resolution,
        created_at=to_time(conflict.created_at),
    )


@handles(MEMORY_RESOLVE_CONFLICT)
def resolve(write: Write, request: ResolveRequest) -> Resolved:
    conflict = find_conflict(write, request.conflict_id)
    old, new = find(write, conflict.old_id), find(write, conflict.new_id)
    for row in (old, new):
        records.require_may_change(write, row)
    if conflict.resolution:
        raise IllegalTransition(
            f"That conflict has already ended ({conflict.resolution.replace('_', ' ')}). "
            "Change its records with `memory_update`."
        )
    seen = ((old, request.old_memory_id, request.old_version), (new, request.new_memory_id, request.new_version))
    for row, memory_id, version in seen:
        if (memory_id or row.id).lower() != row.id or version not in (None, row.version):
            raise StateChanged("One of the two records has changed. Read them again, and then decide.")
    if "candidate" in (old.trust, new.trust):
        records.require_person(write)
    for name, way in _ONLY_FOR.items():
        if getattr(request, name) and request.resolution != way:
            raise InvalidInput(f"{name}: only {way} takes it. Leave it out.", field=name)

    said = list(_effects_of(request, old, new))
    statuses.close(write, conflict, request.resolution)
    made = _take_way(write, request, old, new)
    write.announce(request, said)
    for row in (find(write, old.id), find(write, new.id)):
        if row.status in RETIRED:
            contradictions.close_for(write, row)
    for further in statuses.open_on(write, made or new):
        write.add_notice(
            f"It is also in another conflict, which is still open. To `memory_resolve_conflict` that is {further.id}."
        )
    return Resolved(**vars(described(write, conflict)), merged=shown(made) if made else None)


def _effects_of(request: ResolveRequest, old: MemoryRow, new: MemoryRow) -> Iterator[str]:
    if request.resolution == "narrow_scope" and new.project_id:
        if request.scope == "user":
            yield "The new record leaves the project, and only you keep a copy."
        elif request.scope == "host":
            yield "The project's members can still read the new record, unlike one that is saved for a host."
    if request.resolution == "merge" and (old.do_not_answer_from or new.do_not_answer_from):
        yield "One of the two is kept out of recall, and the merged record can inherit that."
    if request.resolution == "take_new" and new.do_not_answer_from and not old.do_not_answer_from:
        yield "The new record is kept out of recall, so recall gives neither."


def _take_way(write: Write, request: ResolveRequest, old: MemoryRow, new: MemoryRow) -> MemoryRow | None:
    """Returns the record that a merge or a narrowing left in the new one's place."""
    match request.resolution:
        case "keep_old":
            _drop(write, new)
        case "take_new":
            replace(write, old, new)
            _let_in(write, new)
        case "keep_both":
            _let_in(write, new)
        case "merge":
            return _merge(write, request.content, old, new)
        case "narrow_scope":
            return _narrow(write, request, old, new)
        case "drop_both":
            _drop(write, old)
            _drop(write, new)
    return None


def _let_in(write: Write, row: MemoryRow, **columns: Any) -> None:
    status = cast(Status, row.status)
    if row.trust == "candidate":
        statuses.set_status(write, row, status, "memory_approve", trust="verified")
    if columns:
        before = save.size(row)
        statuses.set_status(write, row, status, "memory_update", **columns)
        index.add(write, row)
        charge(write, row.space, save.size(row) - before)
    contradictions.release(write, row)


def _drop(write: Write, row: MemoryRow) -> None:
    """A rejection bars the statement from coming back, so only a person's decision counts as one."""
    if row.status not in RETIRED:
        trust = "rejected" if row.status == "pending" and write.caller.is_person else row.trust
        statuses.set_status(write, row, "invalidated", "memory_invalidate", trust=trust)


def _merge(write: Write, content: str | None, old: MemoryRow, new: MemoryRow) -> MemoryRow:
    if not content:
        raise InvalidInput("content: give the statement that replaces both.", field="content")
    fingerprint = save.fingerprint(write, content)
    if fingerprint == new.fingerprint:
        replace(write, old, new)
        _let_in(write, new)
        return new
    if fingerprint == old.fingerprint and old.status == "active":
        replace(write, new, old)
        return old
    first, second = shown(old), shown(new)
    citations = first.citations + [each for each in second.citations if each not in first.citations]
    statement = save.restated(
        new,
        content=content,
        key=new.key or old.key,
        tags=list(dict.fromkeys(first.tags + second.tags))[:MOST_LABELS],
        citations=citations[:MOST_LABELS],
        importance=max(old.importance, new.importance),
        do_not_answer_from=bool(old.do_not_answer_from or new.do_not_answer_from),
    )
    replaced = new if old.status in RETIRED else old
    saved = save.save_statement(write, statement, project_id=new.project_id, source="explicit", supersedes=replaced)
    merged = _admitted(write, saved)
    replace(write, find(write, new.id), merged)
    return merged


def _narrow(write: Write, request: ResolveRequest, old: MemoryRow, new: MemoryRow) -> MemoryRow | None:
    if request.scope in (None, "project"):
        raise InvalidInput("scope: say where the new one holds: user, agent, host or tool.", field="scope")
    statement = save.completed(write, save.restated(new, scope=request.scope, scope_id=request.scope_id))
    scope_key = agent_key(statement.scope_id)
    if (statement.scope, scope_key) == (old.scope, old.scope_key):
        raise InvalidInput("scope: both hold there already. Give another, or keep both.", field="scope")
    if statement.scope != "user" or new.project_id is None:
        _let_in(write, new, scope=statement.scope, scope_id=statement.scope_id, scope_key=scope_key, supersedes_id=None)
        return None
    # A record never changes its readers, so the caller gets a copy of their own.
    copy = _admitted(write, save.save_statement(write, statement, project_id=None, source="explicit"))
    statuses.set_status(write, new, "invalidated", "memory_invalidate")
    return copy


def _admitted(write: Write, saved: Saved) -> MemoryRow:
    if save.unless_barred(saved).trust == "candidate":  # An agent chose words that await review.
        records.require_person(write)
    return find(write, saved.memory_id)
