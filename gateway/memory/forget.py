"""Erasing a statement and its earlier wordings. Each leaves a tombstone: who, when, and a keyed fingerprint."""

from sqlalchemy import bindparam, select

from handoff.gateway.base.models import to_time
from handoff.gateway.engine import erasure
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.quota import charge
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory import contradictions, effects, index, records, save, statuses, traces
from handoff.gateway.memory.api import MEMORY_FORGET, ForgetRequest, Forgotten
from handoff.gateway.memory.tables import CorrectionRow, TraceRow, VectorRow
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import MemoryRow

_BLANK = {"content": "", "tags": "[]", "citations": "[]"} | dict.fromkeys(
    ("key", "claim_key", "scope_id", "scope_key", "branch")
)
_STRAY_BYTES = (
    "It is forgotten, but the store is too large to rewrite whole, so someone with its key might find stray bytes "
    "of it in the file. A new backup, restored into a new store, has none."
)
_REPLACED_BY = Query(lambda: select(memories).where(memories.c.superseded_by_id == bindparam("id"), readable_memory()))


@handles(MEMORY_FORGET)
def forget(write: Write, request: ForgetRequest) -> Forgotten:
    row = records.find(write, request.memory_id)
    records.require_may_erase(write, row)
    if row.status != "deleted":
        records.require_version(row, request.version)
    wordings = _wordings(write, row)
    doomed = [each for each in wordings if each.status != "deleted" and records.may_erase(write, each)]
    write.announce(request, effects.of_retiring(write, row), evident=effects.of_erasing(row, doomed))
    places = [(table, "seq", each.seq) for each in doomed or [row] for table in (MemoryRow, VectorRow)]
    erasure.wipe(write, [*places, (TraceRow, "", None), (CorrectionRow, "", None)], if_partial=_STRAY_BYTES)
    for each in doomed:
        _erase(write, records.find(write, each.id))  # Read again: closing a conflict may have changed it.
    deleted_at = write.tx.now if row.status != "deleted" else row.updated_at
    erased, remaining = [each.id for each in doomed], _remaining(write, row, wordings)
    for memory_id, what in remaining.items():
        write.add_notice(
            f"Not erased: {what}, which a search of memory finds. Its author or an admin can forget it too. "
            f"To `memory_forget` it is {memory_id}."
        )
    return Forgotten(memory_id=row.id, deleted_at=to_time(deleted_at), erased=erased, remaining=list(remaining))


def _remaining(write: Write, row: MemoryRow, wordings: list[MemoryRow]) -> dict[str, str]:
    """What may still say it, and how. Other readers may rely on these, so erasing them takes a call of its own."""
    found: dict[str, tuple[MemoryRow, str]] = {}
    for wording in wordings:
        for copy in save.with_same_words(write, wording):
            found[copy.id] = copy, "a copy or an earlier wording"
    later, seen = row, {row.id}
    while later.superseded_by_id and later.superseded_by_id not in seen:
        later = records.find(write, later.superseded_by_id)
        seen.add(later.id)
        found[later.id] = later, "a later wording"
    return {each.id: f"{what} ({each.status})" for each, what in found.values() if each.status != "deleted"}


def _wordings(write: Write, row: MemoryRow) -> list[MemoryRow]:
    """The record, its retired copies, and whatever any of them replaced."""
    copies = [] if row.status == "deleted" else save.with_same_words(write, row)
    unseen = [*(each for each in copies if save.in_same_place(each, row)), row]
    found: dict[str, MemoryRow] = {}
    while unseen:
        each = unseen.pop()
        if each.id not in found:
            found[each.id] = each
            unseen += records.fetch(write, _REPLACED_BY, id=each.id)
    return list(found.values())


def _erase(write: Write, row: MemoryRow) -> None:
    index.remove(write, row)
    traces.scrub(write, row)
    contradictions.close_for(write, row)
    charge(write, row.space, -save.size(row))
    statuses.set_status(write, row, "deleted", "memory_forget", **_BLANK, deleted_by=write.caller.subject)
