"""What time does. Whoever first finds a due time passed commits its consequence, before anything is read."""

from collections.abc import Callable

from sqlalchemy import bindparam, exists, or_, select
from sqlmodel import SQLModel

from handoff.gateway.access.people import lapse_groups
from handoff.gateway.call import Write
from handoff.gateway.handoffs.moves import settle_due
from handoff.gateway.memory.keeping.statuses import expire_due
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.memory.traces import recording
from handoff.gateway.memory.traces.tables import TraceRow
from handoff.gateway.observations import records as observed
from handoff.gateway.observations.tables import ObservationRow, ObservedSessionRow
from handoff.gateway.sharing.links import erase_expired
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.sql import Query, Transaction
from handoff.gateway.store.tables import HandoffRow, MemberRow, table_of

_SETTLERS: dict[type[SQLModel], Callable[[Write], None]] = {
    HandoffRow: settle_due,
    MemberRow: lapse_groups,
    LinkRow: erase_expired,
    ObservationRow: observed.erase_expired,
    ObservedSessionRow: observed.forget_sessions,
    MemoryRow: expire_due,
    TraceRow: recording.erase_expired,
}
_ANY_DUE = Query(
    lambda: select(or_(*(exists().where(table_of(row).c.due_at <= bindparam("now")) for row in _SETTLERS)))
)


def anything_due(tx: Transaction) -> bool:
    return bool(tx.value(_ANY_DUE, now=tx.now))


def settle(write: Write) -> None:
    if anything_due(write.tx):
        for settler in _SETTLERS.values():
            settler(write)
