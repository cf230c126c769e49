"""Archiving what nobody uses. A server does it as a chore; with no server, the first recall of a day does."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from sqlalchemy import bindparam, func, select

from handoff.gateway.access.caller import CLOCK, owner
from handoff.gateway.call import Call, Write
from handoff.gateway.errors import Forbidden
from handoff.gateway.memory.keeping.statuses import set_status
from handoff.gateway.memory.reading import memories
from handoff.gateway.memory.recall.operations import ARCHIVE_UNUSED, Sweep
from handoff.gateway.memory.recall.tables import SpaceRow
from handoff.gateway.memory.recall.vocabulary import size_of
from handoff.gateway.memory.recall.worth import DAY, worth
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.request import Request
from handoff.gateway.store.sql import Query, as_row
from handoff.gateway.store.tables import table_of

if TYPE_CHECKING:
    from handoff.gateway.dispatcher import Gateway

LEAST_WORTH = 0.45
LEAST_IDLE = 90 * DAY
_AT_ONCE = 200
_PAUSE_SECONDS = 3600

_row, _spaces = memories.c, table_of(SpaceRow)
_is_idle = (
    _row.status == "active",
    _row.updated_at <= bindparam("before"),
    func.coalesce(_row.last_used_at, _row.learned_at) <= bindparam("before"),
    func.coalesce(_row.valid_from, _row.learned_at) <= bindparam("before"),
    ~_row.do_not_answer_from,
)
_IDLE = Query(lambda: select(memories).where(_row.space == bindparam("space"), *_is_idle))
_STILL_IDLE = Query(lambda: select(memories).where(_row.seq == bindparam("seq"), *_is_idle))
_NEXT_DUE = Query(
    lambda: select(_spaces.c.space).where(_spaces.c.swept_at <= bindparam("before")).order_by(_spaces.c.space).limit(1)
)


async def run(gateway: "Gateway") -> None:
    while True:
        await enforce(gateway)
        await asyncio.sleep(_PAUSE_SECONDS)


async def enforce(gateway: "Gateway") -> None:
    """One pass. Replicas may make theirs at the same time."""
    while (swept := await gateway.call(ARCHIVE_UNUSED, owner("server"), {})).more and not swept.notices:
        pass


def sweep_next(call: Call, request: Request) -> Sweep:
    if not call.caller.is_owner:
        raise Forbidden("Only the gateway itself archives unused records.")
    due = [space for (space,) in call.tx.tuples(_NEXT_DUE, before=call.tx.now - DAY)]
    sweep_if_due(call, due)
    return Sweep(more=bool(due))


def sweep_if_due(call: Call, spaces: Iterable[str]) -> None:
    now = call.tx.now
    for space in spaces:
        if (size := size_of(call, space)) and size.swept_at <= now - DAY:
            idle = call.tx.run(_IDLE, space=space, before=now - LEAST_IDLE)
            unused = [row.seq for values in idle if worth(row := as_row(MemoryRow, values), now) < LEAST_WORTH]
            call.afterwards.append(partial(_archive, space=space, unused=unused))


def _archive(write: Write, space: str, unused: list[int]) -> None:
    """Each is judged again, as it may have been used since the read."""
    clock, now = Write(write.tx, CLOCK, write.settings, write.key, write.trace), write.tx.now
    for seq in unused[:_AT_ONCE]:
        row = write.tx.row(MemoryRow, _STILL_IDLE, seq=seq, before=now - LEAST_IDLE)
        if row and worth(row, now) < LEAST_WORTH:
            set_status(clock, row, "archived", "memory_archive")
    if len(unused) <= _AT_ONCE and (size := size_of(write, space)):
        write.tx.update(SpaceRow, size, swept_at=now)
