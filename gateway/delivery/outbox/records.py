"""Subscription rows: making, opening and erasing them, and which events each has still to go through."""

import secrets
from typing import Any, Literal
from urllib.parse import urlsplit

from sqlalchemy import and_, bindparam, case, delete, func, or_, select

from handoff.gateway.delivery.outbox.api import Destination
from handoff.gateway.delivery.outbox.tables import SubscriptionRow
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.lifecycle import APPROVAL_GRANT, APPROVAL_REQUEST, Action, State
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import EventRow, table_of

ACTIVE, DONE, DEAD = "active", "done", "dead"
HEALTHY = {"attempts": 0, "failing_since": None, "last_error": None}

subscriptions, events = table_of(SubscriptionRow), table_of(EventRow)
_sub, _event = subscriptions.c, events.c

IS_CHANGE = _event.to_state.is_not(None)
MAY_ANNOUNCE = or_(
    and_(_event.to_state == State.OPEN, or_(_event.from_state.is_(None), _event.from_state != State.OPEN)),
    and_(_event.to_state == State.OPEN, or_(_event.action == Action.UPDATE, _event.action == APPROVAL_GRANT)),
    _event.action == APPROVAL_REQUEST,
    and_(_event.to_state == State.WAITING, _event.from_state != State.WAITING),
)
_later = select(func.count()).select_from(events).where(_event.seq > _sub.cursor)
UNSENT = case(
    (_sub.chain_id.is_(None), _later.where(_event.project_id == _sub.project_id, MAY_ANNOUNCE).scalar_subquery()),
    else_=_later.where(_event.chain_id == _sub.chain_id, IS_CHANGE).scalar_subquery(),
)

_PURPOSE = "subscriptions"
_WEBHOOKS_ADDED_BY = Query(
    lambda: select(_sub.id).where(
        _sub.project_id == bindparam("project_id"), _sub.chain_id.is_(None), _sub.subject == bindparam("subject")
    )
)
_ERASE = Query(lambda: delete(subscriptions).where(_sub.id == bindparam("id")))


def add(write: Write, destination: Destination, **columns: Any) -> SubscriptionRow:
    columns = sending_to(write, destination) | HEALTHY | {"state": ACTIVE, "due_at": 0} | columns
    row = new_row(
        SubscriptionRow, id=secrets.token_hex(8), seq=write.tx.last_seq + 1, created_at=write.tx.now, **columns
    )
    write.tx.insert(SubscriptionRow, row)
    return row


def sending_to(call: Call, destination: Destination) -> dict[str, Any]:
    """The columns that say where to send, and on whose authority."""
    return {
        "sealed": call.key.seal(_PURPOSE, destination.model_dump_json().encode()),
        "receiver": call.key.digest(_PURPOSE + " by origin", origin(destination))[:16],
        "subject": call.caller.subject,
        "token_id": call.caller.token_id,
    }


def destination_of(call: Call, row: SubscriptionRow) -> Destination:
    return Destination.model_validate_json(call.key.unseal(_PURPOSE, row.sealed))


def origin(destination: Destination) -> str:
    parts = urlsplit(destination.url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def condition(state: str, attempts: int, unsent: int) -> Literal["idle", "sending", "retrying", "dead"]:
    return "dead" if state == DEAD else "retrying" if attempts else "sending" if unsent else "idle"


def revive(write: Write, row: SubscriptionRow) -> None:
    """Start a subscription again. It carries on from its cursor, with a whole `push_lifetime`. One that is being sent
    keeps its lease."""
    write.tx.update(SubscriptionRow, row, **HEALTHY, state=ACTIVE, due_at=row.due_at if row.lease else 0)


def note_webhooks_left(call: Call, project_id: str, subject: str) -> None:
    """Tell whoever removes a member of the webhooks that go on, since the member may still read what they post."""
    if left := [each for (each,) in call.tx.tuples(_WEBHOOKS_ADDED_BY, project_id=project_id, subject=subject)]:
        call.add_notice(
            f"The webhooks that {subject} added to {project_id} go on: {', '.join(sorted(left))}. "
            "`handoff webhook remove ID` ends one."
        )


def erase(write: Write, subscription_id: str) -> None:
    write.tx.run(_ERASE, id=subscription_id)
