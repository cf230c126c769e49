"""What time does. Whoever first finds a due time passed commits its consequence, before anything is read."""

from pkgutil import resolve_name

from sqlalchemy import bindparam, column, exists, select, table

from handoff.gateway.call import Write
from handoff.gateway.store.sql import Query, Transaction

_SETTLERS = {
    "handoffs": "handoffs.moves:settle_due",
    "conversations": "handoffs.conversations:erase_due",
    "members": "access.people:lapse_groups",
    "links": "sharing.links:erase_expired",
    "observations": "observations.records:erase_expired",
    "observed_sessions": "observations.records:forget_sessions",
    "memories": "memory.keeping.statuses:expire_due",
    "memory_traces": "memory.traces.recording:erase_expired",
}
"""For each table with a `due_at`. Only named, so that a command loads none of them unless something is due."""

_WHICH_ARE_DUE = Query(
    lambda: select(*(exists().where(table(name, column("due_at")).c.due_at <= bindparam("now")) for name in _SETTLERS))
)


def anything_due(tx: Transaction) -> bool:
    return any(tx.tuples(_WHICH_ARE_DUE, now=tx.now)[0])


def settle(write: Write) -> None:
    for settler, is_due in zip(_SETTLERS.values(), write.tx.tuples(_WHICH_ARE_DUE, now=write.tx.now)[0], strict=True):
        if is_due:
            resolve_name(f"handoff.gateway.{settler}")(write)
