"""Reading handoff rows. Every query that a caller's words can reach includes `readable`."""

from sqlalchemy import ColumnElement, FromClause, Select, and_, bindparam, or_, select

from handoff.gateway.call import Call
from handoff.gateway.handoffs.citable import HANDOFF, Kind, cites_only, open_to
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.replies import Actor, Header
from handoff.gateway.model import to_time
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

handoffs = table_of(HandoffRow)


def readable(table: FromClause = handoffs, *, or_deleted: bool = False) -> ColumnElement[bool]:
    allowed = and_(HANDOFF.is_callers(table), cites_only(table, Kind.is_callers))
    return allowed if or_deleted else and_(allowed, table.c.deleted_at.is_(None))


def open_to_its_project() -> ColumnElement[bool]:
    """Every member can read it, so it may be announced to them all."""
    return and_(HANDOFF.is_shared(handoffs), cites_only(handoffs, open_to(handoffs.c.project_id)))


def is_live() -> ColumnElement[bool]:
    return or_(*(handoffs.c.state == state for state in LIVE))


def select_readable(*conditions: ColumnElement[bool]) -> Select[tuple[object, ...]]:
    return select(handoffs).where(readable(), *conditions)


def fetch(call: Call, query: Query, /, **parameters: object) -> list[HandoffRow]:
    return call.tx.rows(HandoffRow, query, subject=call.caller.subject, **parameters)


_in_chain = handoffs.c.chain_id == bindparam("chain_id")
_NEWEST = Query(lambda: select(handoffs).where(_in_chain).order_by(handoffs.c.seq.desc()).limit(1))
_NEWEST_READABLE = Query(lambda: select_readable(_in_chain).order_by(handoffs.c.seq.desc()).limit(1))
_SENDERS = Query(lambda: select(handoffs.c.author).where(_in_chain).distinct())
_COPY = Query(lambda: select_readable(handoffs.c.retry_of_id == bindparam("id")).limit(1))
_ANY_COPY = Query(lambda: select(handoffs.c.seq).where(handoffs.c.retry_of_id == bindparam("id")).limit(1))


def latest(call: Call, row: HandoffRow) -> HandoffRow:
    """The newest handoff in the row's chain that the caller may read."""
    return next(iter(fetch(call, _NEWEST_READABLE, chain_id=row.chain_id)), row) if row.successor_id else row


def chain_end(call: Call, row: HandoffRow) -> HandoffRow:
    """The chain's true end, which may be private or deleted: only its state may be shown."""
    return fetch(call, _NEWEST, chain_id=row.chain_id)[0] if row.successor_id else row


def senders(call: Call, row: HandoffRow) -> set[str]:
    """Everyone who passed this work on, and so waits for its result."""
    if row.predecessor_id is None:
        return {row.author}
    return {author for (author,) in call.tx.tuples(_SENDERS, chain_id=row.chain_id)}


def retry_of(call: Call, row: HandoffRow) -> HandoffRow | None:
    """A copy that `retry` has opened, whatever became of it."""
    return next(iter(fetch(call, _COPY, id=row.id)), None)


def ever_retried(call: Call, row: HandoffRow) -> bool:
    """Also if the copy has since been deleted."""
    return call.tx.value(_ANY_COPY, id=row.id) is not None


def holder_of(row: HandoffRow) -> Actor | None:
    lapsed = row.state in (State.OPEN, State.DRAFT)
    return Actor(subject=row.holder, agent=row.holder_agent) if row.holder and not lapsed else None


def header(row: HandoffRow) -> Header:
    leased = row.state == State.ACCEPTED
    expires_at = row.deadline if leased else row.due_at
    return Header(
        handoff_id=row.id,
        code=row.code,
        name=row.name,
        goal=row.goal,
        state=State(row.state),
        status=row.status,  # type: ignore[arg-type]
        project_id=row.project_id,
        thread_id=row.thread_id,
        source_agent=row.token_agent or row.claimed_agent,
        target_agent=row.target_agent,
        assignee=row.assignee,
        holder=holder_of(row),
        version=row.version,
        created_at=to_time(row.created_at),
        updated_at=to_time(row.updated_at),
        expires_at=to_time(expires_at) if expires_at else None,
        lease_expires_at=to_time(row.due_at) if leased and row.due_at else None,
    )


def as_choices(rows: list[HandoffRow]) -> tuple[str, list[object]]:
    """For an error that offers handoffs to pick from: a line for each, and their headers as JSON."""
    lines = "".join(
        f"\n- {row.code} ({row.state}, in {row.project_id}): {' '.join(row.goal.split())[:80]}" for row in rows
    )
    return lines, [header(row).model_dump(mode="json") for row in rows]
