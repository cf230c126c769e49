"""Correcting and reviewing. New words make a new record, so that `known_at` can still answer with the old."""

from typing import Any, cast

from handoff.gateway.call import Write
from handoff.gateway.errors import IllegalTransition, InvalidInput, StaleVersion
from handoff.gateway.limits.usage import charge
from handoff.gateway.memory import reading
from handoff.gateway.memory.conflicts import detecting
from handoff.gateway.memory.keeping import admitting, statements, statuses
from handoff.gateway.memory.keeping.operations import ReviewRequest, Statement, UpdateRequest
from handoff.gateway.memory.keeping.rights import require_may_change, require_person
from handoff.gateway.memory.recall import index
from handoff.gateway.memory.records import Saved, Status
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.store.sql import new_row

_CORRECTABLE = ("type", "key", "claim_key", "tags", "importance", "valid_from", "valid_until", "do_not_answer_from")


def update(write: Write, request: UpdateRequest) -> Saved:
    row = reading.find(write, request.memory_id)
    require_may_change(write, row)
    statements.refuse_secrets(request)
    admitting.require_current(row)
    if request.version not in (None, row.version):
        raise StaleVersion(f"It is now at version {row.version}. Read it again, and redo the change.")
    if row.status == "pending" or row.trust != "verified":
        raise IllegalTransition(_why_not_open(row))
    given = {name: value for name, value in request if name in Statement.model_fields and value is not None}
    if not (given or request.status or request.clear):
        raise InvalidInput("Give something to change, such as content or status.")
    statement = _restated(row, dict.fromkeys(request.clear) | given)
    if statement.content == row.content:
        return _amend(write, row, statement, request.status)
    if request.status not in (None, "active"):
        raise InvalidInput("status: new content is saved as active. Change the status afterwards.", field="status")
    saved = admitting.admit(write, statement, project_id=None, source="explicit", supersedes=row, branch=row.branch)
    return admitting.unless_barred(saved)


def review(write: Write, request: ReviewRequest) -> Saved:
    row = reading.find(write, request.memory_id)
    require_may_change(write, row)
    require_person(write)
    statements.refuse_secrets(request)
    if (row.status, row.trust) != ("pending", "candidate"):
        raise IllegalTransition(_why_not_open(row))
    if request.decision == "reject":
        if request.content:
            raise InvalidInput("content: only an approval takes new words. Leave it out.", field="content")
        statuses.set_status(write, row, "invalidated", "memory_reject", trust="rejected")
        detecting.close_for(write, row)
        return admitting.reply(row)
    if request.content not in (None, row.content):
        return _approve_reworded(write, row, _restated(row, {"content": request.content, "confidence": None}))
    twin = _active_twin(write, row)
    if twin is None:
        return _activate(write, row, "memory_approve", trust="verified")
    statuses.set_status(write, row, "superseded", "memory_approve", trust="verified", superseded_by_id=twin.id)
    if (old := statuses.predecessor(write, row)) and old.id != twin.id:
        statuses.supersede(write, old, twin)
    return admitting.reply(twin, outcome="merged")


def _approve_reworded(write: Write, row: MemoryRow, statement: Statement) -> Saved:
    statuses.set_status(write, row, "invalidated", "memory_approve", trust="rejected")  # Its own words were not taken.
    old = statuses.predecessor(write, row)
    saved = admitting.admit(
        write, statement, project_id=row.project_id, source="explicit", supersedes=old, branch=row.branch
    )
    write.tx.update(MemoryRow, row, superseded_by_id=saved.memory_id)
    return saved


def _active_twin(write: Write, row: MemoryRow) -> MemoryRow | None:
    others = (each for each in admitting.with_same_words(write, row) if each.id != row.supersedes_id)
    return next((each for each in others if each.status == "active" and admitting.in_same_place(each, row)), None)


def _amend(write: Write, row: MemoryRow, statement: Statement, status: Status | None) -> Saved:
    wanted = statements.columns(write, statement, row.project_id)
    changes = {name: wanted[name] for name in _CORRECTABLE} | {"confidence": statement.confidence}
    changes = {name: value for name, value in changes.items() if getattr(row, name) != value}
    ended = wanted["valid_until"] is not None and wanted["valid_until"] <= write.tx.now
    if status == "active" and ended:
        raise InvalidInput("valid_until: it has passed. Give a later one, or clear it.", field="valid_until")
    status = status or ("active" if row.status == "expired" and not ended else cast(Status, row.status))
    if not changes and status == row.status:
        return admitting.reply(row)
    before = statements.size(row)
    if status == "active" and (row.status != "active" or changes.keys() & {"claim_key", "valid_from", "valid_until"}):
        saved = _activate(write, row, "memory_update", **changes)
    else:
        statuses.set_status(write, row, status, "memory_update", **changes)
        saved = admitting.reply(row)
    if changes.keys() & {"key", "tags"}:
        index.add(write, row)
        charge(write, row.space, statements.size(row) - before)
    return saved


def _activate(write: Write, row: MemoryRow, action: str, **columns: Any) -> Saved:
    clash = admitting.contradiction(write, new_row(MemoryRow, **vars(row) | columns))
    statuses.set_status(write, row, "pending" if clash else "active", action, **columns)
    if clash:
        conflict_id = detecting.open_conflict(write, clash[0], row, clash[1])
        return admitting.reply(row, outcome="conflict", conflict_id=conflict_id)
    return admitting.reply(row)


def _restated(row: MemoryRow, changes: dict[str, Any]) -> Statement:
    """New words for what has expired are true now, unless they come with an end of their own."""
    if row.status == "expired" and changes.get("content", row.content) != row.content:
        changes = {"valid_until": None} | changes
    return statements.restated(row, visibility="project" if row.project_id else "private", **changes)


def _why_not_open(row: MemoryRow) -> str:
    if row.trust == "rejected":
        return "That memory was rejected. A person can state it again with `handoff memory remember`."
    if row.status != "pending":
        return f"That memory is {row.status}, and awaits no review. Change it with `memory_update`."
    if row.trust == "candidate":
        return "That memory awaits a person's review. They can reword it as they approve it: `handoff memory review`."
    return "That memory is in a conflict. Settle it with `memory_resolve_conflict`."
