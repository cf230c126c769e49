"""Completing many handoffs in one call. Each gets the ordinary move, or its own refusal."""

from typing import Any

from handoff.gateway.actions import claim, update
from handoff.gateway.actions.api import BULK_COMPLETE, BulkCompleteRequest, Completion, Outcome, Outcomes, Refusal
from handoff.gateway.audit.trail import refusal_target
from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import HandoffError, InvalidInput, Unavailable
from handoff.gateway.engine.call import Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import rights, transitions
from handoff.gateway.handoffs.api import CompleteRequest, Header
from handoff.gateway.handoffs.lifecycle import Action, State
from handoff.gateway.handoffs.records import fetch, handoffs, header, select_by_index
from handoff.gateway.sessions import draft_links
from handoff.gateway.store.sql import any_of, cached_query, spread
from handoff.gateway.store.tables import HandoffRow


@handles(BULK_COMPLETE)
def bulk_complete(write: Write, request: BulkCompleteRequest) -> Outcomes:
    if request.project_id:
        projects.require(write, Scope.HANDOFF_WRITE, projects.named(write, request.project_id).project_id)
    rows, outcomes = _plain_rows(write, request.items), {}
    for index, item in enumerate(request.items):
        row = rows.get(item.handoff_id)
        if row and row.state == State.ACCEPTED and rights.is_holder(write, row, item.lease):
            outcomes[index] = _outcome(write, request, item, row)
    for index, item in enumerate(request.items):  # These go last, as they may change the rows in hand.
        if index not in outcomes:
            outcomes[index] = _outcome(write, request, item, None)
    write.about(None)
    claimed = claim.take(write, request, request.claim) if request.claim else []
    return Outcomes(items=[outcomes[index] for index in range(len(outcomes))], claimed=claimed)


def _plain_rows(write: Write, items: list[Completion]) -> dict[str, HandoffRow]:
    """Return the handoffs that are named by their ids, and whose end is the end of no other."""
    count = claim.statement_size(len(items))
    wanted = spread("id", (items[index % len(items)].handoff_id for index in range(count)))
    return {row.id: row for row in fetch(write, _without_drafts(count), **wanted) if row.save_intent != "auto"}


@cached_query
def _without_drafts(count: int) -> Any:
    return select_by_index(any_of(handoffs.c.id, "id", count), ~draft_links.ever_added_to())


def _outcome(write: Write, request: BulkCompleteRequest, item: Completion, row: HandoffRow | None) -> Outcome:
    single = CompleteRequest(**vars(item), project_id=request.project_id, repository=request.repository)
    written = write.tx.changes_made
    write.about(row)
    try:
        single.check_limits(write.settings)
        if row is None:
            return Outcome(handoff=Header(**vars(update.complete(write, single))))
        detail = rights.permit(write, row, Action.COMPLETE, item.lease)
        transitions.deliver(write, row, Action.COMPLETE, detail, item.result, [])
        return Outcome(handoff=header(row))
    except HandoffError as refusal:
        if isinstance(refusal, Unavailable) or write.tx.changes_made != written:
            raise  # Only the whole transaction can be taken back.
        if not isinstance(refusal, InvalidInput):
            _note_refusal(write, item, refusal)
        return Outcome(refusal=Refusal(code=refusal.code, detail=refusal.message, details=refusal.details))


def _note_refusal(write: Write, item: Completion, refusal: HandoffError) -> None:
    detail = {"operation": BULK_COMPLETE.name, "code": refusal.code}
    aim = {} if write.handoff else refusal_target(write.tx, vars(item))
    write.record("refused", write.handoff, detail, **aim)
