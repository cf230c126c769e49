"""Finding handoffs by the ids that other systems know them by."""

import re
from typing import Any

from sqlalchemy import Select, bindparam, delete, select

from handoff.gateway.base.agent_names import keys_matching
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs import ids
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.handoffs.tables import IS_TAKING, IS_TRACED_CHANGE, OutsideIdRow, events
from handoff.gateway.store.sql import Query, any_of, new_row
from handoff.gateway.store.tables import HandoffRow, table_of

FILTERS = ("task_id", "remote_task_id", "message_id", "trace_id", "held_by")

_PURPOSE = "outside ids"
_LONGEST_SHOWN = 1024
_TRACE = re.compile(r"(?:[0-9a-f]{2}-|tr-)?([0-9a-f]{32})(?:-[0-9a-f]{16}-[0-9a-f]{2})?")

_table = table_of(OutsideIdRow)
_of_handoff = _table.c.handoff_id == bindparam("id")
_KNOWN = Query(lambda: select(_table.c.at).where(_of_handoff, _table.c.digest == bindparam("digest")))
_ERASE = Query(lambda: delete(_table).where(_of_handoff))
_REMOTE_TASKS = Query(
    lambda: select(_table.c.remote_task).where(_of_handoff, _table.c.remote_task.is_not(None)).order_by(_table.c.at)
)


def note_message(write: Write, row: HandoffRow, message_id: str, *, is_first: bool = False) -> None:
    (_add if is_first else _note)(write, row, _digest(write, "message_id", message_id))


def note_delivery(write: Write, row: HandoffRow, task_id: str | None, message_id: str) -> None:
    """The task that a remote agent made of this handoff, and the message that carried it there."""
    if row.deleted_at:
        return
    note_message(write, row, message_id)
    if task_id:
        sealed = write.key.seal(_PURPOSE, redact_text(task_id)[:_LONGEST_SHOWN].encode())
        _note(write, row, _digest(write, "remote_task_id", task_id), sealed)


def remote_tasks(call: Call, row: HandoffRow) -> list[str]:
    return [call.key.unseal(_PURPOSE, sealed).decode() for (sealed,) in call.tx.tuples(_REMOTE_TASKS, id=row.id)]


def erase(write: Write, row: HandoffRow) -> None:
    write.tx.run(_ERASE, id=row.id)


def keys(call: Call, name: str, given: str) -> list[str]:
    """What a filter's value is looked up as: nothing, if it cannot be such an id."""
    if name == "task_id":
        return [key] if (key := ids.as_id(given)) else []
    if name == "trace_id":
        return [found[1]] if (found := _TRACE.fullmatch(given.lower())) else []
    if name == "held_by":
        return list(dict.fromkeys((given, *keys_matching(given))))
    return [_digest(call, name, given)]


def having(name: str, count: int) -> Select[Any]:
    """The ids of the handoffs that match a filter with `count` keys. The caller adds `readable`."""
    if name == "task_id":  # An A2A task follows its work through every successor.
        task, link = handoffs.alias("task"), handoffs.alias("link")
        chain = select(link.c.id).join_from(task, link, link.c.chain_id == task.c.chain_id)
        return chain.where(any_of(task.c.id, name, count), readable(task), link.c.seq >= task.c.seq)
    if name == "trace_id":
        return select(events.c.handoff_id).where(any_of(events.c.trace_id, name, count), IS_TRACED_CHANGE)
    if name == "held_by":
        return select(events.c.handoff_id).where(any_of(events.c.agent, name, count), IS_TAKING)
    return select(_table.c.handoff_id).where(any_of(_table.c.digest, name, count))


def _digest(call: Call, name: str, value: str) -> str:
    return call.key.digest(_PURPOSE, f"{name}\0{value.strip()}")[:32]


def _note(write: Write, row: HandoffRow, digest: str, remote_task: str | None = None) -> None:
    if write.tx.value(_KNOWN, id=row.id, digest=digest) is None:
        _add(write, row, digest, remote_task)


def _add(write: Write, row: HandoffRow, digest: str, remote_task: str | None = None) -> None:
    noted = new_row(OutsideIdRow, digest=digest, handoff_id=row.id, at=write.tx.now, remote_task=remote_task)
    write.tx.insert(OutsideIdRow, noted)
