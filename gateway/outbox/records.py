"""Making, opening and erasing subscription rows."""

import secrets
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import bindparam, delete

from handoff.gateway.call import Call, Write
from handoff.gateway.outbox.models import Destination
from handoff.gateway.outbox.tables import SubscriptionRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import table_of

ACTIVE, DONE, DEAD = "active", "done", "dead"
HEALTHY = {"attempts": 0, "failing_since": None, "last_error": None}

subscriptions = table_of(SubscriptionRow)
_PURPOSE = "subscriptions"
_ERASE = Query(lambda: delete(subscriptions).where(subscriptions.c.id == bindparam("id")))


def add(write: Write, destination: Destination, **columns: Any) -> SubscriptionRow:
    columns |= sending_to(write, destination) | HEALTHY | {"state": ACTIVE, "due_at": 0}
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


def revive(write: Write, row: SubscriptionRow) -> None:
    """It carries on from its cursor, with a whole `push_lifetime`. One that is being sent keeps its lease."""
    write.tx.update(SubscriptionRow, row, **HEALTHY, state=ACTIVE, due_at=row.due_at if row.lease else 0)


def erase(write: Write, subscription_id: str) -> None:
    write.tx.run(_ERASE, id=subscription_id)
