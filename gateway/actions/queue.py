"""Cancel and retry on a filter. Each handoff gets the ordinary move in a transaction of its own, so that others' writes
come in between."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from handoff.gateway.actions import create, update
from handoff.gateway.actions.api import (
    BULK_CANCEL,
    BULK_RETRY,
    Affected,
    BulkCancelRequest,
    BulkRequest,
    Filter,
    Skipped,
)
from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Conflict, Forbidden, InvalidInput, NotFound, RateLimited
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.paging import page_size
from handoff.gateway.engine.call import AsyncContext, Call, Write
from handoff.gateway.engine.handlers import keep_spans, orchestrates
from handoff.gateway.handoffs import records, search
from handoff.gateway.handoffs.api import Change, Header, SayRequest, SearchRequest
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.records import header
from handoff.gateway.store.tables import HandoffRow

_ENDED = [state for state in State if state not in (*LIVE, State.SUPERSEDED)]
_Obstacle = Callable[[Call, HandoffRow], str | None]
_Act = Callable[[Write, HandoffRow], Header]


@orchestrates(BULK_CANCEL)
async def bulk_cancel(context: AsyncContext, request: BulkCancelRequest) -> Affected:
    def obstacle(call: Call, row: HandoffRow) -> str | None:
        allowed = call.caller.subject in records.senders(call, row) or projects.may(call, Scope.ADMIN, row.project_id)
        return None if allowed else f"Only its sender ({row.author}) or a project admin may cancel it."

    def cancel(write: Write, row: HandoffRow) -> Header:
        return update.cancel(write, SayRequest(handoff_id=row.id, text=request.text))

    return await _each(context, request, _states(request, LIVE, usual=(State.OPEN, *HELD)), obstacle, cancel)


@orchestrates(BULK_RETRY)
async def bulk_retry(context: AsyncContext, request: BulkRequest) -> Affected:
    def obstacle(call: Call, row: HandoffRow) -> str | None:
        """So that repeating the call does not do the work twice."""
        if copy := records.retry_of(call, row):
            return f"It was retried as {copy.code}."
        if (parent := records.parent(call, row)) and parent.state not in LIVE:
            return "It is a part of work that has ended, and a retry of that work makes its own parts."
        return None

    def retry(write: Write, row: HandoffRow) -> Header:
        return create.retry(write, Change(handoff_id=row.id))

    return await _each(context, request, _states(request, _ENDED, usual=(State.FAILED, State.EXPIRED)), obstacle, retry)


def _states(request: BulkRequest, possible: Collection[State], usual: Sequence[State]) -> list[State]:
    # The project does not count: a client's default may have put it there.
    if not any(getattr(request, name) for name in Filter.model_fields):
        raise InvalidInput(
            f"Give at least one filter, so that nothing is hit by accident: {', '.join(Filter.model_fields)}."
        )
    if any(state not in possible for state in request.state):
        raise InvalidInput(f"state: this works only on {', '.join(possible)}.", field="state")
    return request.state or list(usual)


async def _each(
    context: AsyncContext, request: BulkRequest, states: list[State], obstacle: _Obstacle, act: _Act
) -> Affected:
    planned: Affected = await context.run(_matches, Runs.SCAN, states, obstacle)
    if request.dry_run:
        return planned
    matches, planned.items = planned.items, []
    for match in matches:
        try:
            planned.items.append(await context.run(_act_on, Runs.WRITE, match, states, obstacle, act))
        except (Conflict, Forbidden, NotFound, InvalidInput, RateLimited) as refusal:
            if not planned.items and isinstance(refusal, InvalidInput):  # Later it would hide what has been done.
                raise
            planned.skipped.append(Skipped(code=match.code, reason=refusal.message))
    return planned


def _matches(call: Call, request: BulkRequest, states: list[State], obstacle: _Obstacle) -> Affected:
    if request.project_id:
        projects.require(call, Scope.HANDOFF_WRITE, projects.named(call, request.project_id).project_id)
    given: dict[str, Any] = {name: getattr(request, name) for name in (*Filter.model_fields, "project_id", "cursor")}
    given["state"] = states
    limit = page_size(request.limit, call.settings.max_page, call.settings)
    rows, cursor = search.newest_page(call, SearchRequest.model_construct(**given), limit)
    items, skipped = [], []
    for row in reversed(rows):  # Copies join the queue in the order of their originals.
        writable = projects.may(call, Scope.HANDOFF_WRITE, row.project_id)
        if reason := obstacle(call, row) if writable else f"You may only read project {row.project_id}.":
            skipped.append(Skipped(code=row.code, reason=reason))
        else:
            items.append(header(row))
    if request.dry_run:
        call.record_read("list", found=len(rows))
    call.about(None)
    return Affected(items=items, skipped=skipped, dry_run=request.dry_run, next_cursor=cursor)


def _act_on(
    write: Write, request: BulkRequest, match: Header, states: list[State], obstacle: _Obstacle, act: _Act
) -> Header:
    row = records.find(write, match.handoff_id, request)
    if isinstance(request, BulkCancelRequest) and row.parent_id and row.state == State.CANCELLED:
        write.about(None)
        return header(row)  # Its parent matched too, and went first.
    unchanged = row.state in states and row.version == match.version
    if reason := obstacle(write, row) if unchanged else "It changed after it was matched. Repeat the call.":
        raise Conflict(reason)
    done = Header(**vars(act(write, row)))
    write.about(None)
    keep_spans(write)
    return done
