"""Erasing a statement and its earlier wordings. Each leaves a tombstone: who, when, and a keyed fingerprint."""

from sqlalchemy import bindparam, select

from handoff.gateway.call import Write
from handoff.gateway.limits.usage import charge
from handoff.gateway.memory import reading
from handoff.gateway.memory.conflicts import detecting
from handoff.gateway.memory.keeping import admitting, rights, statements, statuses, wiping
from handoff.gateway.memory.keeping.operations import Forgotten
from handoff.gateway.memory.reading import memories
from handoff.gateway.memory.recall import index
from handoff.gateway.memory.records import AboutMemory
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces import recording
from handoff.gateway.model import to_time
from handoff.gateway.store.sql import Query

_BLANK = {"content": "", "tags": "[]", "citations": "[]"} | dict.fromkeys(
    ("key", "claim_key", "scope_id", "scope_key", "branch")
)
_REPLACED_BY = Query(lambda: select(memories).where(memories.c.superseded_by_id == bindparam("id"), reading.readable()))


def forget(write: Write, request: AboutMemory) -> Forgotten:
    row = reading.find(write, request.memory_id)
    rights.require_may_erase(write, row)
    wordings = _wordings(write, row)
    doomed = [each for each in wordings if each.status != "deleted" and rights.may_erase(write, each)]
    for each in doomed:
        _erase(write, reading.find(write, each.id))  # Read again: closing a conflict may have changed it.
    wiping.wipe(write)
    deleted_at = write.tx.now if row.status != "deleted" else row.updated_at
    erased, remaining = [each.id for each in doomed], _remaining(write, row, wordings)
    for memory_id, what in remaining.items():
        write.notices.append(f"Not erased: {memory_id}, {what}. Its author or an admin can forget it too.")
    return Forgotten(memory_id=row.id, deleted_at=to_time(deleted_at), erased=erased, remaining=list(remaining))


def _remaining(write: Write, row: MemoryRow, wordings: list[MemoryRow]) -> dict[str, str]:
    """What may still say it, and how. Other readers may rely on these, so erasing them takes a call of its own."""
    found: dict[str, tuple[MemoryRow, str]] = {}
    for wording in wordings:
        for copy in admitting.with_same_words(write, wording):
            found[copy.id] = copy, "a copy or an earlier wording"
    later, seen = row, {row.id}
    while later.superseded_by_id and later.superseded_by_id not in seen:
        later = reading.find(write, later.superseded_by_id)
        seen.add(later.id)
        found[later.id] = later, "a later wording"
    return {each.id: f"{what} ({each.status})" for each, what in found.values() if each.status != "deleted"}


def _wordings(write: Write, row: MemoryRow) -> list[MemoryRow]:
    """The record, its retired copies, and whatever any of them replaced."""
    copies = [] if row.status == "deleted" else admitting.with_same_words(write, row)
    unseen = [*(each for each in copies if admitting.in_same_place(each, row)), row]
    found: dict[str, MemoryRow] = {}
    while unseen:
        each = unseen.pop()
        if each.id not in found:
            found[each.id] = each
            unseen += reading.fetch(write, _REPLACED_BY, id=each.id)
    return list(found.values())


def _erase(write: Write, row: MemoryRow) -> None:
    index.remove(write, row)
    recording.scrub(write, row)
    detecting.close_for(write, row)
    charge(write, row.space, -statements.size(row))
    statuses.set_status(write, row, "deleted", "memory_forget", **_BLANK, deleted_by=write.caller.subject)
