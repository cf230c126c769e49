"""The board's columns, and whether anything that the caller may see has changed.

Each query walks an index in order and stops at a cap, so its cost does not grow with the store.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import and_, bindparam, exists, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import SECOND
from handoff.gateway.base.text import shorten
from handoff.gateway.board.api import (
    BOARD,
    STOPPED,
    WATCH,
    Board,
    BoardRequest,
    Card,
    Column,
    FailedDelivery,
    Watched,
    WatchRequest,
)
from handoff.gateway.delivery.outbox import records as outbox
from handoff.gateway.delivery.outbox import subscriptions
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.feed import ANY_CHANGE
from handoff.gateway.engine.handlers import handles
from handoff.gateway.governance import approvals
from handoff.gateway.handoffs import preconditions, progress, records
from handoff.gateway.handoffs.lifecycle import HELD, State
from handoff.gateway.handoffs.policy import is_shown
from handoff.gateway.handoffs.records import handoffs, readable, viewer
from handoff.gateway.handoffs.tables import IS_LAPSED
from handoff.gateway.store.log import LAST_SEQ
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import EventRow, HandoffRow, table_of

MOST_COUNTED = 99
_IN_A_COLUMN = 12
_OF_EACH_NEED = 5
_SOON = 86_400 * SECOND
_LONGEST_QUESTION = 1000

_row, _agents = handoffs.c, table_of(AgentRow)
_same = handoffs.alias()
_project = bindparam("project_id", type_=_row.project_id.type)
_NEWEST = (
    select(_row.changed_seq, _row.seq)
    .where(_row.project_id == _project, readable())
    .order_by(_row.changed_seq.desc())
    .limit(MOST_COUNTED + 1)
)
_IN_STATE = Query(lambda: _NEWEST.where(_row.state == bindparam("state")))
_LAPSED = Query(lambda: _NEWEST.where(IS_LAPSED))
# Walks the day's due times. The concatenation keeps a planner off the project's indexes, which hold all its work.
_EXPIRING = Query(
    lambda: (
        select(_row.due_at, _row.seq)
        .where(_row.due_at <= bindparam("soon"))
        .where(_row.project_id.concat("") == _project, _row.state != State.DRAFT.value)
        .where(or_(_row.state != State.ACCEPTED.value, _row.deadline <= bindparam("soon")))
        .where(select(_same.c.seq).where(_same.c.seq == _row.seq, readable(_same)).exists())
        .order_by(_row.due_at)
        .limit(MOST_COUNTED + 1)
    )
)
_FAILING_AGENTS = Query(
    lambda: (
        select(_agents).where(_agents.c.project_id == _project, _agents.c.error.is_not(None)).order_by(_agents.c.key)
    )
)
_MOST_REREAD = 500
"""A wait reads from its cursor after each event. Past this many it ends, so that the cursor moves on."""

_SEEN_BY_ALL = ("memory", "member", "agent", "webhook", "outbox")

_event = table_of(EventRow).c
_in_project = and_(_event.project_id == bindparam("project_id"), _event.project_id.in_(projects.CALLERS_PROJECTS))
_moved = _event.to_state.is_not(None) & exists().where(handoffs.c.id == _event.handoff_id, readable(or_deleted=True))
_shared = _event.handoff_id.is_(None) & or_(*(_event.action.startswith(f"{kind}_") for kind in _SEEN_BY_ALL))
_own_memory = and_(
    _event.project_id.is_(None),
    _event.subject == bindparam("subject"),
    _event.detail.contains('"memory_version"'),  # Not reads, or a live page would keep refreshing itself.
)
_CHANGE = Query(
    lambda: (
        select(_event.seq)
        .where(_event.seq > bindparam("after"), or_(_in_project & or_(_moved, _shared), _own_memory))
        .order_by(_event.seq)
        .limit(1)
    )
)
_APPROVAL_CHANGE = Query(
    lambda: (
        select(_event.seq)
        .where(_event.seq > bindparam("after"), _in_project, _event.action.startswith("approval_"), _moved)
        .limit(1)
    )
)


@handles(BOARD)
def board(call: Call, request: BoardRequest) -> Board:
    project_id = projects.named(call, request.project_id).project_id

    def found(query: Query, **more: Any) -> list[tuple[Any, ...]]:
        return call.tx.tuples(query, project_id=project_id, **viewer(call), **more)

    newest = {state: found(_IN_STATE, state=state.value) for state in State}

    failing = [row for row in call.tx.rows(AgentRow, _FAILING_AGENTS, project_id=project_id) if is_shown(call, row)]

    def column(*states: State) -> Column:
        return _pile(call, sorted((each for state in states for each in newest[state]), reverse=True), _IN_A_COLUMN)

    awaiting = [(row.seq,) for row in approvals.in_project(call, project_id, MOST_COUNTED + 1)]
    return Board(
        approvals=_pile(call, awaiting, _OF_EACH_NEED),
        questions=_pile(call, newest[State.WAITING], _OF_EACH_NEED, to_act_on=True),
        drafts=_pile(call, newest[State.DRAFT], _OF_EACH_NEED, to_act_on=True),
        lapsed=_pile(call, found(_LAPSED), _OF_EACH_NEED),
        expiring=_pile(call, found(_EXPIRING, soon=call.tx.now + _SOON), _OF_EACH_NEED),
        failed_deliveries=[
            *(FailedDelivery(to=row.name, error=row.error) for row in failing[:_OF_EACH_NEED]),
            *_failed_notifications(call, project_id),
        ],
        open=column(State.OPEN),
        held=column(*HELD),
        completed=column(State.COMPLETED),
        stopped=column(*STOPPED),
    )


@cached_query
def _numbered(count: int) -> Any:
    """Only for numbers that a query with `readable` has just given."""
    return select(handoffs).where(any_of(_row.seq, "seq", count))


def _pile(call: Call, found: list[tuple[Any, ...]], most: int, *, to_act_on: bool = False) -> Column:
    shown = [seq for *_, seq in found[:most]]
    rows = call.tx.rows(HandoffRow, _numbered(len(shown)), **spread("seq", shown)) if shown else []
    cards = [_card(call, row, to_act_on) for row in sorted(rows, key=lambda row: shown.index(row.seq))]
    return Column(cards=cards, count=min(len(found), MOST_COUNTED), capped=len(found) > MOST_COUNTED)


def _card(call: Call, row: HandoffRow, to_act_on: bool) -> Card:
    card = Card(**vars(records.header(row)))
    if row.state == State.OPEN:
        card.lapsed_holder = row.holder_agent or row.holder
    if to_act_on:
        card.answerers = records.named_answerers(call, row) if row.state == State.WAITING else []
        senders = card.answerers or records.senders(call, row)
        card.is_yours = _may_act(call, row.project_id, call.caller.subject in senders)
        card.state_tag = preconditions.state_tag(call, row)
        if row.state == State.WAITING and (
            asked := progress.describe(call, row, with_artifacts=False).standing.message
        ):
            card.question = shorten(asked.text or "", _LONGEST_QUESTION)
    return card


def _failed_notifications(call: Call, project_id: str) -> Iterator[FailedDelivery]:
    for row in subscriptions.visible(call, "failing", project_id=project_id, limit=_OF_EACH_NEED):
        is_own = row.handoff_id is not None and row.subject == call.caller.subject
        yield FailedDelivery(
            to=outbox.origin(outbox.destination_of(call, row)),
            error=row.last_error,
            given_up=row.state == outbox.DEAD,
            handoff_id=row.handoff_id,
            subscription_id=row.id if _may_act(call, project_id, is_own) else None,
        )


def _may_act(call: Call, project_id: str, is_own: bool) -> bool:
    return projects.may(call, Scope.HANDOFF_WRITE if is_own else Scope.ADMIN, project_id)


# Whether anything that the caller may see has changed. It says nothing of what.


@handles(WATCH)
def watch(call: Call, request: WatchRequest) -> Watched:
    project_id, cursor = projects.named(call, request.project_id).project_id, call.tx.value(LAST_SEQ)
    if request.after is None:
        return Watched(changed=True, cursor=cursor)
    changed = bool(call.tx.value(_CHANGE, project_id=project_id, **viewer(call), after=request.after))
    if not changed:  # An approver sees private tasks while they wait.
        approvals.view_as_approver(call)
        changed = bool(call.tx.value(_APPROVAL_CHANGE, project_id=project_id, **viewer(call), after=request.after))
        records.forget_viewer(call)
    if not changed and cursor - request.after < _MOST_REREAD:
        call.wait_for(ANY_CHANGE)
    return Watched(changed=changed, cursor=cursor)
