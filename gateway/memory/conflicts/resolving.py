"""The six ways out of a conflict."""

from typing import Any, cast

from handoff.gateway.access.agents import agent_key
from handoff.gateway.call import Write
from handoff.gateway.errors import IllegalTransition, InvalidInput
from handoff.gateway.limits.usage import charge
from handoff.gateway.memory.conflicts import detecting
from handoff.gateway.memory.conflicts.listing import described, find_conflict
from handoff.gateway.memory.conflicts.operations import Resolved, ResolveRequest
from handoff.gateway.memory.keeping import admitting, rights, statements, statuses
from handoff.gateway.memory.keeping.operations import MOST_LABELS
from handoff.gateway.memory.reading import find, shown
from handoff.gateway.memory.recall import index
from handoff.gateway.memory.records import Saved, Status
from handoff.gateway.memory.tables import MemoryRow

_ONLY_FOR = {"content": "merge", "scope": "narrow_scope", "scope_id": "narrow_scope"}
_RETIRED = ("superseded", "invalidated", "deleted")


def resolve(write: Write, request: ResolveRequest) -> Resolved:
    conflict = find_conflict(write, request.conflict_id)
    old, new = find(write, conflict.old_id), find(write, conflict.new_id)
    for row in (old, new):
        rights.require_may_change(write, row)
    if conflict.resolution:
        raise IllegalTransition(
            f"That conflict has already ended ({conflict.resolution}). Change its records with `memory_update`."
        )
    if "candidate" in (old.trust, new.trust):
        rights.require_person(write)
    for name, way in _ONLY_FOR.items():
        if getattr(request, name) and request.resolution != way:
            raise InvalidInput(f"{name}: only {way} takes it. Leave it out.", field=name)

    detecting.close(write, conflict, request.resolution)
    made = _take_way(write, request, old, new)
    for row in (find(write, old.id), find(write, new.id)):
        if row.status in _RETIRED:
            detecting.close_for(write, row)
    for further in detecting.open_on(write, made or new):
        write.notices.append(f"It is also in conflict {further.id}, which is still open.")
    return Resolved(**vars(described(write, conflict)), merged=shown(made) if made else None)


def _take_way(write: Write, request: ResolveRequest, old: MemoryRow, new: MemoryRow) -> MemoryRow | None:
    """Returns the record that a merge or a narrowing left in the new one's place."""
    match request.resolution:
        case "keep_old":
            _drop(write, new)
        case "take_new":
            _replace(write, old, new)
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
        before = statements.size(row)
        statuses.set_status(write, row, status, "memory_update", **columns)
        index.add(write, row)
        charge(write, row.space, statements.size(row) - before)
    detecting.release(write, row)


def _drop(write: Write, row: MemoryRow) -> None:
    """A rejection bars the statement from coming back, so only a person's decision counts as one."""
    if row.status not in _RETIRED:
        trust = "rejected" if row.status == "pending" and rights.is_person(write) else row.trust
        statuses.set_status(write, row, "invalidated", "memory_invalidate", trust=trust)


def _replace(write: Write, loser: MemoryRow, winner: MemoryRow) -> None:
    if loser.id != winner.id and loser.status not in _RETIRED:
        if loser.status != "pending" and winner.supersedes_id is None:
            write.tx.update(MemoryRow, winner, supersedes_id=loser.id)  # So that `true_at` dates it from now.
        statuses.supersede(write, loser, winner)


def _merge(write: Write, content: str | None, old: MemoryRow, new: MemoryRow) -> MemoryRow:
    if not content:
        raise InvalidInput("content: give the statement that replaces both.", field="content")
    fingerprint = statements.fingerprint(write, content)
    if fingerprint == new.fingerprint:
        _replace(write, old, new)
        _let_in(write, new)
        return new
    if fingerprint == old.fingerprint and old.status == "active":
        _replace(write, new, old)
        return old
    first, second = shown(old), shown(new)
    citations = first.citations + [each for each in second.citations if each not in first.citations]
    statement = statements.restated(
        new,
        content=content,
        key=new.key or old.key,
        tags=list(dict.fromkeys(first.tags + second.tags))[:MOST_LABELS],
        citations=citations[:MOST_LABELS],
        importance=max(old.importance, new.importance),
        do_not_answer_from=bool(old.do_not_answer_from or new.do_not_answer_from),
    )
    replaced = new if old.status in _RETIRED else old
    saved = admitting.admit(write, statement, project_id=new.project_id, source="explicit", supersedes=replaced)
    merged = _admitted(write, saved)
    _replace(write, find(write, new.id), merged)
    return merged


def _narrow(write: Write, request: ResolveRequest, old: MemoryRow, new: MemoryRow) -> MemoryRow | None:
    if request.scope in (None, "project"):
        raise InvalidInput("scope: say where the new one holds: user, agent, host or tool.", field="scope")
    statement = statements.completed(write, statements.restated(new, scope=request.scope, scope_id=request.scope_id))
    scope_key = agent_key(statement.scope_id)
    if (statement.scope, scope_key) == (old.scope, old.scope_key):
        raise InvalidInput("scope: both hold there already. Give another, or use keep_both.", field="scope")
    if statement.scope != "user" or new.project_id is None:
        _let_in(write, new, scope=statement.scope, scope_id=statement.scope_id, scope_key=scope_key, supersedes_id=None)
        return None
    # A record never changes its readers, so the caller gets a copy of their own.
    copy = _admitted(write, admitting.admit(write, statement, project_id=None, source="explicit"))
    statuses.set_status(write, new, "invalidated", "memory_invalidate")
    return copy


def _admitted(write: Write, saved: Saved) -> MemoryRow:
    if admitting.unless_barred(saved).trust == "candidate":  # An agent chose words that await review.
        rights.require_person(write)
    return find(write, saved.memory_id)
