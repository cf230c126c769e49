"""Finding the record that a new one contradicts, and opening and closing the conflict between them."""

import hashlib
from typing import Protocol

from sqlalchemy import bindparam, exists, func, or_, select

from handoff.gateway.base.paging import LAST
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.ids import new_id
from handoff.gateway.handoffs.visibility import memories
from handoff.gateway.memory.claims import claim_of, disagreement
from handoff.gateway.memory.records import find
from handoff.gateway.memory.statuses import close, open_on, set_status, supersede
from handoff.gateway.memory.tables import ConflictRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import MemoryRow, table_of

conflicts = table_of(ConflictRow)

RETIRED = ("superseded", "invalidated", "deleted")
_MOST_RIVALS = 50
_RIVALS = Query(
    lambda: (
        select(memories)
        .where(
            memories.c.claim_key == bindparam("claim_key"),
            memories.c.space == bindparam("space"),
            memories.c.status.concat("") == "active",  # Not the bare column, whose index would walk the whole space.
            memories.c.id != bindparam("id"),
            memories.c.scope == bindparam("scope"),
            func.coalesce(memories.c.scope_key, "") == bindparam("scope_key"),
            or_(memories.c.valid_from.is_(None), memories.c.valid_from < bindparam("until")),
            or_(memories.c.valid_until.is_(None), memories.c.valid_until > bindparam("since")),
            ~exists().where(
                conflicts.c.new_id == bindparam("id"),
                conflicts.c.old_id == memories.c.id,
                conflicts.c.resolution == "keep_both",
            ),
        )
        .order_by(memories.c.updated_at.desc())
        .limit(_MOST_RIVALS)
    )
)


class Stated(Protocol):
    content: str
    key: str | None


def claim_key(statement: Stated) -> str | None:
    """The same for any two statements that could contradict each other."""
    return _digest(f"key {statement.key.casefold()}") if statement.key else _frame_key(statement.content)


def contradicted(call: Call, row: MemoryRow, leaving_id: str | None = None) -> tuple[MemoryRow, str] | None:
    """An active record in the row's own space that cannot be true beside it, and why."""
    claim = claim_of(row.content)
    place = {"id": row.id, "space": row.space, "scope": row.scope, "scope_key": row.scope_key or ""}
    span = {"since": row.valid_from or 0, "until": row.valid_until or LAST}
    for key in filter(None, dict.fromkeys((claim_key(row), _frame_key(row.content)))):
        for old in call.tx.rows(MemoryRow, _RIVALS, claim_key=key, **place, **span):
            if old.id in (row.supersedes_id, leaving_id) or old.fingerprint == row.fingerprint:
                continue
            other = claim_of(old.content)
            if old.key and not (claim and claim == other):
                return old, "They give the same key different values."
            if reason := disagreement(other, claim):
                return old, reason
    return None


def open_conflict(write: Write, old: MemoryRow, new: MemoryRow, reason: str) -> str:
    for conflict in open_on(write, new):
        if (conflict.old_id, conflict.new_id) == (old.id, new.id):
            return conflict.id
    conflict_id = new_id(write.tx.now)
    detail = {"conflict_id": conflict_id, "memory_id": new.id, "old_memory_id": old.id}
    seq = write.record("memory_conflict", None, detail, project_id=new.project_id)
    place = {"project_id": new.project_id, "space": new.space, "old_id": old.id, "new_id": new.id}
    write.tx.insert(
        ConflictRow, new_row(ConflictRow, seq=seq, id=conflict_id, reason=reason, created_at=write.tx.now, **place)
    )
    return conflict_id


def close_for(write: Write, row: MemoryRow) -> None:
    """End the conflicts of a record that is going. Those that waited on it are looked at afresh."""
    for conflict in open_on(write, row):
        close(write, conflict, "lapsed")
        if conflict.old_id == row.id:
            release(write, find(write, conflict.new_id), row.id)


def replace(write: Write, loser: MemoryRow, winner: MemoryRow) -> None:
    """One stored record takes another's place."""
    if loser.id != winner.id and loser.status not in RETIRED:
        if loser.status != "pending" and winner.supersedes_id is None and winner.seq > loser.seq:
            write.tx.update(MemoryRow, winner, supersedes_id=loser.id)  # So that `true_at` dates it from now.
        supersede(write, loser, winner)


def release(write: Write, row: MemoryRow, leaving_id: str | None = None) -> None:
    """Let a record go on after its conflict has closed. A waiting record becomes active, unless it awaits review or has
    another conflict to get through."""
    if (row.status, row.trust) != ("pending", "verified") or any(each.new_id == row.id for each in open_on(write, row)):
        return
    if clash := contradicted(write, row, leaving_id):
        open_conflict(write, clash[0], row, clash[1])
    else:
        set_status(write, row, "active", "memory_activate")


def _frame_key(content: str) -> str | None:
    claim = claim_of(content)
    return _digest(f"frame {claim.frame}") if claim else None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
