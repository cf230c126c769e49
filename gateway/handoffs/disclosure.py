"""What of a handoff's past stays with its author: its time as a draft, and any version that was private.

Approving shows the draft as it then stands, so that is all that it discloses.
"""

from typing import NamedTuple, Protocol

from sqlalchemy import bindparam, select

from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs.lifecycle import Action
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, table_of

_event = table_of(EventRow).c
_changes = (
    select(_event.seq, _event.version)
    .where(_event.chain_id == bindparam("chain_id"), _event.handoff_id == bindparam("id"), _event.to_state.is_not(None))
    .order_by(_event.seq)
    .limit(1)
)
_APPROVAL = Query(lambda: _changes.where(_event.action == Action.APPROVE))
_OLDEST = Query(lambda: _changes)


class Saved(Protocol):
    """The columns of a handoff that this goes by."""

    @property
    def id(self) -> str: ...
    @property
    def chain_id(self) -> str: ...
    @property
    def author(self) -> str: ...
    @property
    def save_intent(self) -> str: ...
    @property
    def version(self) -> int: ...


class Start(NamedTuple):
    """The first event and the first version that someone may know of."""

    seq: int = 0
    version: int = 1


def for_others(call: Call, row: Saved) -> Start:
    """For an approved handoff. Retention prunes the log from its start, so what outlasts the approval came after it."""
    if row.save_intent != "auto":
        return Start()
    for query in (_APPROVAL, _OLDEST):
        for seq, version in call.tx.tuples(query, chain_id=row.chain_id, id=row.id):
            return Start(seq, version)
    return Start(0, row.version)


def for_caller(call: Call, row: Saved) -> Start:
    return Start() if row.author == call.caller.subject else for_others(call, row)
