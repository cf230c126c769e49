"""What a change to memory does besides what was asked. Each is a sentence that holds before and after the change."""

from collections.abc import Iterable, Iterator

from handoff.gateway.base.models import say_time
from handoff.gateway.base.text import shorten
from handoff.gateway.engine.call import Call
from handoff.gateway.memory import records, statuses
from handoff.gateway.store.tables import MemoryRow

_OUT_OF_RECALL = {"invalidated": "was marked as wrong", "archived": "was archived", "expired": "had expired"}


def of_rewording(old: MemoryRow, new: MemoryRow) -> Iterator[str]:
    """`old` is the record as it was before `new` took its place."""
    if new.status not in ("active", "pending") or new.do_not_answer_from:
        return
    if was := _OUT_OF_RECALL.get(old.status):
        yield f"The record {was}. New words put it back into recall."
    if old.status == "expired" and new.valid_until is None:
        yield "Its end date is dropped."


def of_ending(row: MemoryRow) -> Iterator[str]:
    if row.status == "expired" and row.valid_until is not None:
        yield f"It was true until {say_time(row.valid_until)}, which has passed, so it is left out of recall."


def of_restating(same_words: Iterable[MemoryRow]) -> Iterator[str]:
    for each in same_words:
        if each.status in ("deleted", "invalidated"):
            was = "forgotten" if each.status == "deleted" else "rejected or marked as wrong"
            yield f"The same words were {was} before. Saving them brings them back."


def of_erasing(row: MemoryRow, doomed: list[MemoryRow]) -> Iterator[str]:
    if row.status != "deleted":
        others = sum(each.id != row.id for each in doomed)
        along = f", with {others} earlier wording(s) or copies" if others else ""
        yield f"“{shorten(row.content, 100)}” is erased for good{along}. Agents cannot save the same words again."


def of_retiring(call: Call, row: MemoryRow) -> Iterator[str]:
    """Call it while the record's conflicts are open."""
    for conflict in statuses.open_on(call, row):
        rival = records.find(call, conflict.new_id)
        if rival.id != row.id and (rival.status, rival.trust) == ("pending", "verified"):
            yield "Another record disputes this one. That conflict ends, and the other record is let into recall."
