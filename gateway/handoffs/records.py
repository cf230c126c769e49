"""Reading handoff rows, also by an id, a code or a name.

Every query that a caller's words can reach includes `readable`.
"""

from collections.abc import Iterable, Iterator
from types import SimpleNamespace
from typing import Any, cast

from sqlalchemy import ColumnElement, FromClause, Select, and_, bindparam, case, false, or_, select, true, union_all

from handoff.gateway.auth import projects
from handoff.gateway.auth.agents import policy
from handoff.gateway.auth.agents.presence import agents
from handoff.gateway.auth.tables import AgentRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Ambiguous, InvalidInput, NotFound
from handoff.gateway.base.models import Request, to_time
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import ids
from handoff.gateway.handoffs.api import Actor, Change, Header
from handoff.gateway.handoffs.lifecycle import HELD, LIVE, State
from handoff.gateway.handoffs.visibility import HANDOFF, CitableKind, cites_only, open_to
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow, table_of

handoffs = table_of(HandoffRow)


_in_chain = handoffs.c.chain_id == bindparam("chain_id")
_NEWEST = Query(lambda: select(handoffs).where(_in_chain).order_by(handoffs.c.seq.desc()).limit(1))
_NEWEST_READABLE = Query(lambda: select_readable(_in_chain).order_by(handoffs.c.seq.desc()).limit(1))
_SENDERS = Query(lambda: select(handoffs.c.author).where(_in_chain).distinct())
_READABLE_SENDERS = Query(lambda: select(handoffs.c.author).where(_in_chain, readable()).distinct())
_COPY = Query(lambda: select_readable(handoffs.c.retry_of_id == bindparam("id")).limit(1))
_ANY_COPY = Query(lambda: select(handoffs.c.seq).where(handoffs.c.retry_of_id == bindparam("id")).limit(1))
_WITH_ID = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("id")))
_MOST_CHOICES = _MOST_RETRIES_BACK = 20
_GOVERNING = ("project_id", "key", "subject", "policy")  # Without the card, which may be large.
_governing = select(*(agents.c[name] for name in _GOVERNING))
_GOVERNED = Query(
    lambda: union_all(
        _governing.where(agents.c.project_id.in_(projects.CALLERS_PROJECTS), agents.c.policy.is_not(None)),
        _governing.where(agents.c.subject == bindparam("subject")),
    ),
    cached=True,
)

_BY_ID = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("key"), readable(or_deleted=True)))
_BY_CODE = Query(lambda: select(handoffs).where(handoffs.c.code == bindparam("key"), readable(or_deleted=True)))
_BY_NAME = Query(
    lambda: (
        select_readable(handoffs.c.name_key == bindparam("key"))
        .order_by((handoffs.c.project_id == bindparam("here")).desc(), is_live().desc(), handoffs.c.seq.desc())
        .limit(_MOST_CHOICES)
    )
)


def readable(table: FromClause = handoffs, *, or_deleted: bool = False) -> ColumnElement[bool]:
    allowed = and_(HANDOFF.is_callers(table), cites_only(table, CitableKind.is_callers))
    return allowed if or_deleted else and_(allowed, table.c.deleted_at.is_(None))


def open_to_its_project() -> ColumnElement[bool]:
    """Return the condition that a handoff is shared. Every member can read it, so it may be announced to them all."""
    return and_(HANDOFF.is_shared(handoffs), cites_only(handoffs, open_to(handoffs.c.project_id)))


def is_live() -> ColumnElement[bool]:
    return or_(*(handoffs.c.state == state for state in LIVE))


def select_readable(*conditions: ColumnElement[bool]) -> Select[tuple[object, ...]]:
    return select(handoffs).where(readable(), *conditions)


def select_by_index(*conditions: ColumnElement[bool]) -> Select[tuple[object, ...]]:
    """As `select_readable`, but only `conditions` can choose the index. Until PostgreSQL has statistics, it would
    rather go through all of the caller's projects than look up several keys."""
    return select(handoffs).where(*conditions, case((readable(), true()), else_=false()))


def audience(call: Call, project_id: str, agent_key: str) -> str:
    """Return what `restricted_to` holds for this agent's tasks."""
    return call.key.digest("audiences", f"{project_id}\0{agent_key}")[:24]


def viewer(call: Call) -> dict[str, Any]:
    """Return the parameters of `readable` for the caller."""
    return call.cached(_load_viewer)


def view_as(call: Call, agents: Iterable[AgentRow]) -> None:
    """Let the rest of this call read these agents' tasks too."""
    viewer(call)["works_for"] += "".join(f" {audience(call, agent.project_id, agent.key)}" for agent in agents)


def forget_viewer(call: Call) -> None:
    call.uncache(_load_viewer)


def parameters_for(subject: str, works_for: str = "") -> dict[str, Any]:
    """Return the parameters of `readable` for someone who is not calling, as an ordinary member."""
    return {"subject": subject, "only_project": "", "works_for": works_for, "sees_all": True, "is_admin": False}


def _load_viewer(call: Call) -> dict[str, Any]:
    caller = call.caller
    governed = (
        SimpleNamespace(**dict(zip(_GOVERNING, each, strict=True)))
        for each in call.tx.tuples(_GOVERNED, **caller.parameters)
    )
    own = [each for each in governed if policy.is_the_agent(call, cast(AgentRow, each))]
    return caller.parameters | {
        "works_for": " ".join(audience(call, agent.project_id, agent.key) for agent in own),
        "sees_all": not caller.only_for,
        "is_admin": Scope.ADMIN in caller.scopes,
    }


def fetch(call: Call, query: Query, /, **parameters: object) -> list[HandoffRow]:
    return call.tx.rows(HandoffRow, query, **viewer(call), **parameters)


def latest(call: Call, row: HandoffRow) -> HandoffRow:
    """The newest handoff in the row's chain that the caller may read."""
    return next(iter(fetch(call, _NEWEST_READABLE, chain_id=row.chain_id)), row) if row.successor_id else row


def chain_end(call: Call, row: HandoffRow) -> HandoffRow:
    """The chain's true end, which may be private or deleted: only its state may be shown."""
    return fetch(call, _NEWEST, chain_id=row.chain_id)[0] if row.successor_id else row


def with_id(call: Call, handoff_id: str | None) -> HandoffRow | None:
    """Return a handoff, whoever may read it."""
    return call.tx.row(HandoffRow, _WITH_ID, id=handoff_id) if handoff_id else None


def earlier(call: Call, row: HandoffRow) -> HandoffRow | None:
    """The handoff that this one replaces or retries, whoever may read it."""
    return with_id(call, row.predecessor_id or row.retry_of_id)


def senders(call: Call, row: HandoffRow) -> set[str]:
    """Everyone who passed this work on, and so waits for its result. For a part, also whoever now holds its parent."""
    found = {row.author}
    if row.predecessor_id:
        found |= {author for (author,) in call.tx.tuples(_SENDERS, chain_id=row.chain_id)}
    if (whole := parent(call, row)) and whole.holder and whole.state in HELD:
        found.add(whole.holder)
    return found


def answerers(call: Call, row: HandoffRow) -> set[str]:
    """Its senders, and those of the work that it retries: whoever retried it may know nothing of the matter."""
    return {subject for each in _with_originals(call, row) for subject in senders(call, each)}


def named_answerers(call: Call, row: HandoffRow) -> list[str]:
    """Those of them whom the caller may be told of, so not who sent or holds work that is hidden from them."""
    known: set[str | None] = {call.caller.subject}
    for each in _with_originals(call, row):
        known.update(author for (author,) in call.tx.tuples(_READABLE_SENDERS, chain_id=each.chain_id, **viewer(call)))
        if each.parent_chain_id:
            known.update(whole.holder for whole in fetch(call, _NEWEST_READABLE, chain_id=each.parent_chain_id))
    return sorted(subject for subject in answerers(call, row) if subject in known)


def _with_originals(call: Call, row: HandoffRow) -> Iterator[HandoffRow]:
    yield row
    for _ in range(_MOST_RETRIES_BACK):
        first = with_id(call, row.chain_id) if row.predecessor_id else row
        if not (first and (original := with_id(call, first.retry_of_id))):
            return
        yield (row := original)


def parent(call: Call, row: HandoffRow) -> HandoffRow | None:
    """The end of the chain that the row is a part of, whoever may read it."""
    return call.tx.row(HandoffRow, _NEWEST, chain_id=row.parent_chain_id) if row.parent_chain_id else None


def retry_of(call: Call, row: HandoffRow) -> HandoffRow | None:
    """A copy that `retry` has opened, whatever became of it."""
    return next(iter(fetch(call, _COPY, id=row.id)), None)


def ever_retried(call: Call, row: HandoffRow) -> bool:
    """Return whether a retry was made of it, also if the copy has since been deleted."""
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
        parent_handoff_id=row.parent_id,
        priority=row.priority,
        awaits_approval=True if row.approval else None,
    )


def as_choices(rows: list[HandoffRow]) -> tuple[str, list[object]]:
    """For an error that offers handoffs to pick from: a line for each, and their headers as JSON."""
    lines = "".join(
        f"\n- {row.code} ({row.state}, in {row.project_id}): {' '.join(row.goal.split())[:80]}" for row in rows
    )
    return lines, [header(row).model_dump(mode="json") for row in rows]


def find(call: Call, reference: str, request: Request, *, or_deleted: bool = False) -> HandoffRow:
    rows = matches(call, reference, request, or_deleted=or_deleted)
    if not rows:
        # The reference is not repeated, so the answer is the same to the byte whatever exists elsewhere.
        raise NotFound("No handoff that you can read has that id, code or name. Try `search` or `list`.")
    if len(rows) > 1:
        lines, candidates = as_choices(rows)
        raise Ambiguous(f"Several live handoffs have that name. Give the code of one:{lines}", candidates=candidates)
    call.about(rows[0])
    if isinstance(request, Change) and reference == request.handoff_id:
        _refuse_cycle(call, rows[0], request)
    return rows[0]


def _refuse_cycle(call: Call, row: HandoffRow, request: Change) -> None:
    """Only create sets the link, to a handoff that exists already, so no chain can loop."""
    if not request.supersedes_handoff_id or request.supersedes_handoff_id == row.predecessor_id:
        return
    for named in matches(call, request.supersedes_handoff_id, request):
        if named.chain_id == row.chain_id and named.seq >= row.seq:
            raise InvalidInput(
                f"supersedes_handoff_id: {row.code} cannot supersede {named.code}, as that would make a cycle. "
                "To pass the work on, create a handoff that supersedes the newest in the chain.",
                field="supersedes_handoff_id",
            )
    call.add_notice("supersedes_handoff_id was ignored: only create sets it.")


def matches(call: Call, reference: str, request: Request, *, or_deleted: bool = False) -> list[HandoffRow]:
    """Return the handoffs that an id, a code or a name may mean. A name finds the live handoffs that bear it, else the
    newest. The current project comes first."""
    for query, key in ((_BY_ID, ids.as_id(reference)), (_BY_CODE, ids.as_code(reference))):
        if key and (rows := [row for row in fetch(call, query, key=key) if or_deleted or not row.deleted_at]):
            return rows
    project = projects.current(call, request)
    rows = bearing_name(call, reference, project.project_id if project else "")
    here = [row for row in rows if project and row.project_id == project.project_id]
    for choice in (here,) if request.project_id else (here, rows):
        if live := [row for row in choice if row.state in LIVE]:
            return live
    return here[:1] if request.project_id else rows[:1]


def bearing_name(call: Call, name: str, first_in_project: str) -> list[HandoffRow]:
    return fetch(call, _BY_NAME, key=ids.name_key(name), here=first_in_project)


def was_sent_as_task(row: HandoffRow) -> bool:
    """Return whether its sender follows it as an A2A task. Only the stored door records that."""
    return row.door == "a2a"
