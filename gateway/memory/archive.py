"""Archiving what nobody uses. A server does it as a job; with no server, the first recall of a day does."""

from collections.abc import Iterable
from functools import partial

from sqlalchemy import bindparam, func, select

from handoff.gateway.base.caller import CLOCK
from handoff.gateway.base.models import Batched, Request
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.engine.jobs import BackgroundJob, in_batches, require_server
from handoff.gateway.handoffs.visibility import memories
from handoff.gateway.memory.api import ARCHIVE_UNUSED
from handoff.gateway.memory.index import size_of
from handoff.gateway.memory.scoring import DAY, worth
from handoff.gateway.memory.statuses import set_status
from handoff.gateway.memory.tables import SpaceRow
from handoff.gateway.store.sql import Query, as_row
from handoff.gateway.store.tables import MemoryRow, table_of

LEAST_WORTH = 0.45
LEAST_IDLE = 90 * DAY
_AT_ONCE = 200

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


ARCHIVING = BackgroundJob(in_batches(ARCHIVE_UNUSED), every=3600)


@handles(ARCHIVE_UNUSED)
def sweep_next(call: Call, request: Request) -> Batched:
    require_server(call)
    due = [space for (space,) in call.tx.tuples(_NEXT_DUE, before=call.tx.now - DAY)]
    sweep_if_due(call, due)
    return Batched(more=bool(due))


def sweep_if_due(call: Call, spaces: Iterable[str]) -> None:
    now = call.tx.now
    for space in spaces:
        if (size := size_of(call, space)) and size.swept_at <= now - DAY:
            idle = call.tx.run(_IDLE, space=space, before=now - LEAST_IDLE)
            unused = [row.seq for values in idle if worth(row := as_row(MemoryRow, values), now) < LEAST_WORTH]
            call.defer(partial(_archive, space=space, unused=unused))


def _archive(write: Write, space: str, unused: list[int]) -> None:
    """Each is judged again, as it may have been used since the read."""
    clock, now = write.acting_as(CLOCK), write.tx.now
    for seq in unused[:_AT_ONCE]:
        row = write.tx.row(MemoryRow, _STILL_IDLE, seq=seq, before=now - LEAST_IDLE)
        if row and worth(row, now) < LEAST_WORTH:
            set_status(clock, row, "archived", "memory_archive")
    if len(unused) <= _AT_ONCE and (size := size_of(write, space)):
        write.tx.update(SpaceRow, size, swept_at=now)
