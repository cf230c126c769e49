"""The hash chain of events, its checkpoints where events were pruned, and checking it."""

import re
from collections.abc import Iterator

from sqlalchemy import bindparam, delete, select

from handoff.gateway.audit.api import AUDIT_VERIFY, Verdict, VerifyRequest
from handoff.gateway.audit.tables import CheckpointRow
from handoff.gateway.base.errors import Forbidden, InvalidInput
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records
from handoff.gateway.store.keys import Key
from handoff.gateway.store.log import event_hash
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import EventRow, HandoffRow, LogHead, table_of

events, checkpoints = table_of(EventRow), table_of(CheckpointRow)

EVENTS_AFTER = Query(
    lambda: select(events).where(events.c.seq > bindparam("after")).order_by(events.c.seq).limit(bindparam("limit"))
)
_HASH = Query(lambda: select(events.c.hash).where(events.c.seq == bindparam("seq")))
_NEXT_CHECKPOINT = Query(
    lambda: (
        select(checkpoints).where(checkpoints.c.last_seq >= bindparam("seq")).order_by(checkpoints.c.last_seq).limit(1)
    )
)
_DROP_EVENTS = Query(lambda: delete(events).where(events.c.seq.between(bindparam("first"), bindparam("last"))))
_DROP_CHECKPOINT = Query(lambda: delete(checkpoints).where(checkpoints.c.last_seq == bindparam("last")))
_EVENTS_AT_ONCE = 1000

_HEAD = Query(lambda: select(table_of(LogHead)))
_OF_HANDOFF = Query(
    lambda: (
        select(events)
        .where(events.c.chain_id == bindparam("chain_id"), events.c.handoff_id == bindparam("id"))
        .order_by(events.c.seq)
    )
)


def checkpoint_over(call: Call, seq: int) -> CheckpointRow | None:
    """The checkpoint that stands for this event, if the store's key sealed it."""
    found = call.tx.row(CheckpointRow, _NEXT_CHECKPOINT, seq=seq)
    if found and found.seal == _seal(call.key, found.first_seq, found.last_seq, found.hash) and found.first_seq <= seq:
        return found
    return None


def hash_at(call: Call, seq: int) -> str | None:
    """Return the hash of the event with this number. None if the event is missing, or was pruned along with the one
    after it."""
    if seq == 0:
        return ""
    if stored := call.tx.value(_HASH, seq=seq):
        return str(stored)
    checkpoint = checkpoint_over(call, seq)
    return checkpoint.hash if checkpoint and checkpoint.last_seq == seq else None


def follows(key: Key, previous: str | None, event: EventRow) -> bool:
    try:
        return previous is not None and event.hash == event_hash(key, previous, event)
    except (TypeError, ValueError):  # SQLite lets an intruder put bytes in any column.
        return False


def prune(write: Write, run: list[EventRow]) -> None:
    """Replace consecutive events, and the checkpoints on either side of them, by one checkpoint."""
    first, last, last_hash = run[0].seq, run[-1].seq, run[-1].hash
    write.tx.run(_DROP_EVENTS, first=first, last=last)
    if before := checkpoint_over(write, first - 1):
        write.tx.run(_DROP_CHECKPOINT, last=before.last_seq)
        first = before.first_seq
    if after := checkpoint_over(write, last + 1):
        write.tx.run(_DROP_CHECKPOINT, last=after.last_seq)
        last, last_hash = after.last_seq, after.hash
    write.tx.run(_DROP_CHECKPOINT, last=last)  # Only a forged one can be there.
    seal = _seal(write.key, first, last, last_hash)
    write.tx.insert(CheckpointRow, new_row(CheckpointRow, first_seq=first, last_seq=last, hash=last_hash, seal=seal))


def _seal(key: Key, first: int, last: int, last_hash: str) -> str:
    return key.digest("log checkpoint", f"{first}:{last}:{last_hash}")


# Checking the hash chain. It reads one snapshot, so writers neither wait for it nor disturb it.


class _Broken(Exception):
    """Its arguments are the first bad event's number and what is wrong."""


@handles(AUDIT_VERIFY)
def verify(call: Call, request: VerifyRequest) -> Verdict:
    verdict = Verdict(intact=True, checked=0)
    try:
        if not request.handoff_id:
            _check_log(call, request.head, verdict)
        elif request.head:
            raise InvalidInput("head: it belongs to the whole log, so leave out the handoff.", field="head")
        else:
            _check_handoff(call, records.find(call, request.handoff_id, request, or_deleted=True), verdict)
    except _Broken as broken:
        verdict.intact = False
        verdict.first_bad_seq, verdict.problem = broken.args
    return verdict


def _check_handoff(call: Call, row: HandoffRow, verdict: Verdict) -> None:
    verdict.handoff_id, verdict.project_id = row.id, row.project_id
    for event in call.tx.rows(EventRow, _OF_HANDOFF, chain_id=row.chain_id, id=row.id):
        _check_link(call, hash_at(call, event.seq - 1), event)
        verdict.checked += 1


def _check_log(call: Call, recorded: str | None, verdict: Verdict) -> None:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway's owner may check the whole log. Name a handoff_id to check its events.")
    earlier = _read_head(recorded) if recorded else None
    seq, previous = 0, ""
    for event in _every_event(call):
        if event.seq != seq + 1:
            seq, previous = _cross_gap(call, seq, event.seq - 1, verdict)
        _check_link(call, previous, event)
        seq, previous = event.seq, event.hash
        verdict.checked += 1
    head = call.tx.row(LogHead, _HEAD)
    if head and head.seq > seq:
        raise _Broken(seq + 1, f"The log was cut off: it ends at event {seq}, but had reached {head.seq}.")
    if head is None or (head.seq, head.hash) != (seq, previous):
        raise _Broken(seq, f"The log's head was changed: it does not match the newest event, {seq}.")
    if earlier:
        _check_earlier_head(call, *earlier, newest=seq)
    verdict.head = f"{seq}:{previous}" if seq else None


def _every_event(call: Call) -> Iterator[EventRow]:
    after = -(2**63)  # An event that was slipped in before the first is seen too.
    while batch := call.tx.rows(EventRow, EVENTS_AFTER, after=after, limit=_EVENTS_AT_ONCE):
        yield from batch
        after = batch[-1].seq


def _check_link(call: Call, previous: str | None, event: EventRow) -> None:
    if previous is None:
        raise _Broken(event.seq - 1, f"Event {event.seq - 1} is missing.")
    if not follows(call.key, previous, event):
        raise _Broken(event.seq, f"Event {event.seq} was edited, moved or forged: its hash does not match.")


def _cross_gap(call: Call, seq: int, last_missing: int, verdict: Verdict) -> tuple[int, str]:
    if last_missing < seq:
        raise _Broken(last_missing + 1, f"Event {last_missing + 1} was forged: the log starts at 1.")
    checkpoint = checkpoint_over(call, seq + 1)
    if checkpoint is None or checkpoint.last_seq < last_missing:
        first = checkpoint.last_seq + 1 if checkpoint else seq + 1
        raise _Broken(first, f"Event {first} is missing, and retention did not prune it.")
    if checkpoint.last_seq > last_missing:
        raise _Broken(last_missing + 1, f"Event {last_missing + 1} was put back after retention had pruned it.")
    verdict.pruned += last_missing - seq
    return checkpoint.last_seq, checkpoint.hash


def _read_head(text: str) -> tuple[int, str]:
    if not (found := re.fullmatch("([0-9]{1,18}):([0-9a-f]{64})", text.lower())):
        raise InvalidInput("head: give the whole head that an earlier check printed, as SEQ:HASH.", field="head")
    return int(found[1]), found[2]


def _check_earlier_head(call: Call, seq: int, recorded: str, *, newest: int) -> None:
    if seq > newest:
        raise _Broken(newest + 1, f"The log was cut off: it ends at event {newest}, but the given head is {seq}.")
    stored = hash_at(call, seq)
    if stored is None:
        call.add_notice(f"Retention has pruned event {seq}, so the given head was not compared. Use a newer one.")
    elif stored != recorded:
        raise _Broken(seq, f"Event {seq} is not the given head: the log was rolled back, or is another store's.")
