"""The links of the hash chain: events, and sealed checkpoints where events were pruned."""

from sqlalchemy import bindparam, delete, select

from handoff.gateway.audit.tables import CheckpointRow
from handoff.gateway.call import Call, Write
from handoff.gateway.store.keys import Key
from handoff.gateway.store.log import event_hash
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import EventRow, table_of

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


def checkpoint_over(call: Call, seq: int) -> CheckpointRow | None:
    """The checkpoint that stands for this event, if the store's key sealed it."""
    found = call.tx.row(CheckpointRow, _NEXT_CHECKPOINT, seq=seq)
    if found and found.seal == _seal(call.key, found.first_seq, found.last_seq, found.hash) and found.first_seq <= seq:
        return found
    return None


def hash_at(call: Call, seq: int) -> str | None:
    """None if the event is missing, or was pruned along with the one after it."""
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
