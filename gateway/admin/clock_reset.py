"""Recovering once a clock that ran ahead is put right. Events stay as they are, and so does whatever has expired."""

import logging

from sqlalchemy import BigInteger, Update, and_, bindparam, case, update

from handoff.gateway.auth.tables import AgentRow, ClientRow, CodeRow, DeliveryRow, LoginRow, PersonRow
from handoff.gateway.base.models import SECOND
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Write
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.memory.tables import MemoryJobRow, TraceRow
from handoff.gateway.sessions.tables import ObservedSessionRow, RescueRow
from handoff.gateway.sharing.tables import LinkRow
from handoff.gateway.store.columns import Stored
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, MemberRow, ObservationRow, TokenRow, table_of

logger = logging.getLogger(__name__)

_ISSUED: dict[type[Stored], tuple[str, str]] = {
    TokenRow: ("created_at", "expires_at"),
    LinkRow: ("created_at", "due_at"),
    ClientRow: ("created_at", "expires_at"),
    LoginRow: ("confirmed_at", "expires_at"),
    ObservationRow: ("at", "due_at"),
    ObservedSessionRow: ("last_at", "due_at"),
    TraceRow: ("created_at", "due_at"),
}
"""What lasts long, with the times of its issue and its end. Only what was issued in the future moves."""
_RECENT: dict[type[Stored], tuple[str, ...]] = {
    HandoffRow: ("created_at", "updated_at", "waiting_since", "held_since", "called_at", "queued_at"),
    MemberRow: ("created_at", "due_at"),
    ObservedSessionRow: ("first_at", "worked_at", "settled_at", "drafted_at"),
    RescueRow: ("worked_at",),
    PersonRow: ("confirmed_at", "groups_until"),
    LoginRow: ("confirming_until",),
    CodeRow: ("expires_at", "polled_at"),
    AgentRow: ("card_due_at", "contact_at", "listening_until"),
    DeliveryRow: ("due_at",),
    SubscriptionRow: ("due_at", "failing_since"),
    MemoryJobRow: ("retry_at",),
}
"""Times that are past, or soon to come. Any that lies ahead was set by the wrong clock."""

_now, _back = bindparam("now", type_=BigInteger), bindparam("back", type_=BigInteger)


def rebase(write: Write, back: int) -> None:
    """Give leases, tokens and links the time that they had left, now that the store's time has gone `back` so far."""
    logger.warning("The store was %d seconds ahead of the clock, and has been set back.", back // SECOND)
    write.record("clock_reset", None, {"seconds": back // SECOND})
    for statement in _statements():
        write.tx.run(Query(lambda: statement), now=write.tx.now, back=back)  # noqa: B023


def _statements() -> list[Update]:
    statements = []
    for row, names in _ISSUED.items():
        table = table_of(row)
        issued, ends = (table.c[name] for name in names)
        statements += [
            update(table).where(ends > _now, ends - _back <= _now).values({ends: _now}),
            update(table)
            .where(issued > _now)
            .values({issued: issued - _back, ends: case((ends > _now, ends - _back), else_=ends)}),
        ]
    for row, recent in _RECENT.items():
        times = [table_of(row).c[name] for name in recent]
        statements += [update(table_of(row)).where(time > _now).values({time: time - _back}) for time in times]
    handoffs = table_of(HandoffRow)
    lease_end = handoffs.c.lease_length + _now
    too_long = and_(handoffs.c.state == State.ACCEPTED.value, handoffs.c.due_at > lease_end)
    return [*statements, update(handoffs).where(too_long).values(due_at=lease_end)]
