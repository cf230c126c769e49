"""Cancel and retry on a filter. Each handoff gets the ordinary move, with its own event; a page commits as one."""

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
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.paging import page_size
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import records, search
from handoff.gateway.handoffs.api import Change, Header, SayRequest, SearchRequest
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.records import header
from handoff.gateway.store.tables import HandoffRow

_ENDED = [state for state in State if state not in (*LIVE, State.SUPERSEDED)]


@handles(BULK_CANCEL)
def bulk_cancel(write: Write, request: BulkCancelRequest) -> Affected:
    def obstacle(row: HandoffRow) -> str | None:
        allowed = write.caller.subject in records.senders(write, row) or projects.may(
            write, Scope.ADMIN, row.project_id
        )
        return None if allowed else f"Only its sender ({row.author}) or a project admin may cancel it."

    def cancel(row: HandoffRow) -> Header:
        return update.cancel(write, SayRequest(handoff_id=row.id, text=request.text))

    return _each(write, request, _states(request, LIVE, usual=(State.OPEN, *HELD)), obstacle, cancel)


@handles(BULK_RETRY)
def bulk_retry(write: Write, request: BulkRequest) -> Affected:
    def obstacle(row: HandoffRow) -> str | None:
        """So that repeating the call does not do the work twice."""
        copy = records.retry_of(write, row)
        return f"It was retried as {copy.code}." if copy else None

    def retry(row: HandoffRow) -> Header:
        return create.retry(write, Change(handoff_id=row.id))

    return _each(write, request, _states(request, _ENDED, usual=(State.FAILED, State.EXPIRED)), obstacle, retry)


def _states(request: BulkRequest, possible: Collection[State], usual: Sequence[State]) -> list[State]:
    # The project does not count: a client's default may have put it there.
    if not any(getattr(request, name) for name in Filter.model_fields):
        raise InvalidInput(
            f"Give at least one filter, so that nothing is hit by accident: {', '.join(Filter.model_fields)}."
        )
    if any(state not in possible for state in request.state):
        raise InvalidInput(f"state: this works only on {', '.join(possible)}.", field="state")
    return request.state or list(usual)


def _each(
    write: Write,
    request: BulkRequest,
    states: list[State],
    obstacle: Callable[[HandoffRow], str | None],
    act: Callable[[HandoffRow], Header],
) -> Affected:
    if request.project_id:
        projects.require(write, Scope.HANDOFF_WRITE, projects.named(write, request.project_id).project_id)
    given: dict[str, Any] = {name: getattr(request, name) for name in (*Filter.model_fields, "project_id", "cursor")}
    given["state"] = states
    limit = page_size(request.limit, write.settings.max_page, write.settings)
    rows, cursor = search.newest_page(write, SearchRequest.model_construct(**given), limit)
    items, skipped = [], []
    for row in reversed(rows):  # Copies join the queue in the order of their originals.
        writable = projects.may(write, Scope.HANDOFF_WRITE, row.project_id)
        if reason := obstacle(row) if writable else f"You may only read project {row.project_id}.":
            skipped.append(Skipped(code=row.code, reason=reason))
        else:
            items.append(header(row) if request.dry_run else Header(**vars(act(row))))
    if request.dry_run:
        write.record_read("list", found=len(rows))
    write.about(None)
    return Affected(items=items, skipped=skipped, dry_run=request.dry_run, next_cursor=cursor)
