"""The one place where a record's status changes, with its event, its clocks and its conflicts."""

from typing import Any

from sqlalchemy import bindparam, select

from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.handoffs.visibility import memories
from handoff.gateway.memory.api import Status
from handoff.gateway.memory.records import conflicts_of
from handoff.gateway.memory.tables import ConflictRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import MemoryRow

_BY_ID = Query(lambda: select(memories).where(memories.c.id == bindparam("id")))
_DUE = Query(lambda: select(memories).where(memories.c.due_at <= bindparam("now")).order_by(memories.c.due_at))


def record(write: Write, row: MemoryRow, action: str, **detail: Any) -> int:
    detail = {"memory_id": row.id, "status": row.status, "memory_version": row.version} | detail
    return write.record(action, None, detail, project_id=row.project_id)


def set_status(write: Write, row: MemoryRow, status: Status, action: str, **columns: Any) -> None:
    """A pending record that becomes active also takes the place of the one that it corrects."""
    now, admitted = write.tx.now, row.status == "pending" and status == "active"
    valid_until = columns.get("valid_until", row.valid_until)
    clocks: dict[str, int | None] = {"due_at": None, "updated_at": now}
    if admitted:
        clocks["learned_at"] = now
    if status == "active" and valid_until is not None and valid_until <= now:
        status = "expired"
    if status == "active":
        clocks |= {"retired_at": None, "due_at": valid_until}
    elif status != "pending" and row.retired_at is None:
        # What never left review was never answered from, so `known_at` must find no time between its two clocks.
        clocks["retired_at"] = row.learned_at if row.status == "pending" and not admitted else now
    changed = sorted(name for name, value in columns.items() if getattr(row, name) != value)
    write.tx.update(MemoryRow, row, **clocks | {"status": status, "version": row.version + 1} | columns)
    record(write, row, action, changed=changed or None)
    if admitted:
        replace_predecessor(write, row)


def replace_predecessor(write: Write, row: MemoryRow) -> None:
    if old := predecessor(write, row):
        supersede(write, old, row)


def supersede(write: Write, old: MemoryRow, new: MemoryRow) -> None:
    set_status(write, old, "superseded", "memory_supersede", superseded_by_id=new.id)
    pass_conflicts_on(write, old, new)


def pass_conflicts_on(write: Write, old: MemoryRow, heir: MemoryRow) -> None:
    """New words settle nothing that they were not meant to, so the dispute goes on with them."""
    met = {heir.id, *(side for each in open_on(write, heir) for side in (each.old_id, each.new_id))}
    for conflict in open_on(write, old):
        side, other = ("old_id", conflict.new_id) if conflict.old_id == old.id else ("new_id", conflict.old_id)
        if other in met:
            close(write, conflict, "lapsed")
        else:
            write.tx.update(ConflictRow, conflict, **{side: heir.id})


def open_on(call: Call, row: MemoryRow) -> list[ConflictRow]:
    return [each for each in conflicts_of(call, [row]) if not each.resolution]


def close(write: Write, conflict: ConflictRow, resolution: str) -> None:
    write.tx.update(ConflictRow, conflict, resolution=resolution)
    detail = {"conflict_id": conflict.id, "memory_id": conflict.new_id, "old_memory_id": conflict.old_id}
    write.record("memory_resolve_conflict", None, detail | {"resolution": resolution}, project_id=conflict.project_id)


def predecessor(call: Call, row: MemoryRow) -> MemoryRow | None:
    """The record that this one corrects, if it is still there to be replaced."""
    old = call.tx.row(MemoryRow, _BY_ID, id=row.supersedes_id) if row.supersedes_id else None
    return old if old and old.status not in ("superseded", "deleted") else None


@when_due("memories")
def expire_due(write: Write) -> None:
    for row in write.tx.rows(MemoryRow, _DUE, now=write.tx.now):
        set_status(write, row, "expired", "memory_expire", retired_at=row.due_at)
