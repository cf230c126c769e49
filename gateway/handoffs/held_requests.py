"""A sender's edit or follow-up that waits for approval. It is no part of the handoff until it is let through."""

from typing import Any

from pydantic import Field
from sqlalchemy import bindparam, delete, select

from handoff.gateway.base.caller import Caller, Scope
from handoff.gateway.base.errors import Conflict
from handoff.gateway.base.models import Model
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.tables import HeldRequestRow
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import HandoffRow, table_of

_PURPOSE = "held requests"

_held = table_of(HeldRequestRow)
_FIND = Query(lambda: select(_held.c.sealed).where(_held.c.handoff_id == bindparam("id")))
_DROP = Query(lambda: delete(_held).where(_held.c.handoff_id == bindparam("id")))


class HeldRequest(Model):
    operation: str
    arguments: dict[str, Any] = Field(repr=False)
    original: dict[str, Any] | None = Field(default=None, repr=False, description="Unmasked, if its agent may have it.")
    question: int | None = Field(default=None, description="The event of the question that was open then, or 0.")
    subject: str
    scopes: list[Scope]
    door: str
    token_agent: str | None
    claimed_agent: str | None

    @property
    def caller(self) -> Caller:
        return Caller(self.subject, frozenset(self.scopes), self.door, None, self.token_agent, self.claimed_agent)


def find(call: Call, row: HandoffRow) -> HeldRequest | None:
    sealed = call.tx.value(_FIND, id=row.id)
    return HeldRequest.model_validate_json(call.key.unseal(_PURPOSE, sealed)) if sealed else None


def keep(write: Write, row: HandoffRow, request: HeldRequest) -> bool:
    """Store the request, and return whether it is new. A handoff has one at a time."""
    if earlier := find(write, row):
        if earlier == request:
            return False
        if earlier.subject != request.subject:
            raise Conflict(f"Another's change to {row.code} still waits for approval. Send this one after it.")
        drop(write, row)
        write.add_notice("This takes the place of your last change or message, which still waited for approval.")
    sealed = write.key.seal(_PURPOSE, request.model_dump_json().encode())
    write.tx.insert(HeldRequestRow, new_row(HeldRequestRow, handoff_id=row.id, sealed=sealed))
    return True


def drop(write: Write, row: HandoffRow) -> None:
    write.tx.run(_DROP, id=row.id)
