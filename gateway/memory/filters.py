"""What one recall may answer from. The rules are one SQL expression, which names the first that a record breaks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

from sqlalchemy import BigInteger, ColumnElement, Integer, Text, and_, bindparam, case, func, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import addresses, agent_key
from handoff.gateway.base.models import resolve
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs.visibility import OWN_SPACE, memories
from handoff.gateway.memory.api import MemoryType, RecallRequest
from handoff.gateway.store.sql import any_of, spread

TYPES: tuple[str, ...] = get_args(MemoryType)
ARCHIVED = "It is archived."

_row, _successors = memories.c, memories.alias("successors")


@dataclass(frozen=True)
class Filters:
    project_id: str | None
    spaces: list[str]
    places: int
    """How many agents, hosts and tools `parameters` names, which is the shape of `exclusion`."""
    parameters: dict[str, Any]


def filters_of(call: Call, request: RecallRequest, *, any_tool: bool, named: Sequence[str] = ()) -> Filters:
    """Return what a recall may answer from. `any_tool` lets in the notes on tools that the caller has not named, and
    `named` further places."""
    project, own = projects.current(call, request), projects.memberships(call)
    if request.project_id:
        own = []
    elif project:
        own = [each for each in own if each.kind == projects.PERSONAL]
    elif request.repository:  # What holds in another repository does not hold in this one.
        own = [each for each in own if each.kind != projects.REPOSITORY]
    spaces = [own_space(call.caller.subject), *(each.project_id for each in ([project] if project else []) + own)]

    places = [*named, *(f"agent {key}" for key in addresses(call.caller.agent))]
    places += [f"tool {agent_key(tool)}" for tool in request.tools]
    places += [f"host {agent_key(request.host)}"] if request.host else []
    now = call.tx.now
    known_at = now if request.known_at is None else resolve(request.known_at, now, ago=True)
    true_at = known_at if request.true_at is None else resolve(request.true_at, now, ago=True)
    parameters = {
        **call.caller.parameters,
        "known_at": known_at,
        "true_at": true_at,
        "asks_known": int(request.known_at is not None),
        "asks_true": int(request.true_at is not None),
        "any_tool": int(any_tool),
        "scope": request.scope or "",
        **spread("place", places),
        **spread("type", [kind if kind in (request.type or TYPES) else "" for kind in TYPES]),
    }
    return Filters(project.project_id if project else None, list(dict.fromkeys(spaces)), len(places), parameters)


def exclusion(places: int) -> ColumnElement[str | None]:
    """Why a record must stay out of the pack, or NULL."""
    known_at, true_at = (bindparam(name, type_=BigInteger) for name in ("known_at", "true_at"))
    asks_known, asks_true, any_tool = (
        bindparam(name, type_=Integer) == 1 for name in ("asks_known", "asks_true", "any_tool")
    )
    scope = bindparam("scope", type_=Text)
    status = case((and_(asks_known, _row.retired_at > known_at), "active"), else_=_row.status)

    # Without dates of its own, a new wording is true from when it was learned, and the old one until then.
    began = func.coalesce(_row.valid_from, case((and_(asks_true, _row.supersedes_id.is_not(None)), _row.learned_at)))
    heir = _successors.c
    overlapped = and_(heir.supersedes_id == _row.id, heir.status != "pending", heir.learned_at < _row.retired_at)
    took_over = func.coalesce(heir.valid_from, case((overlapped, heir.learned_at)))
    succeeded = select(took_over).where(heir.id == _row.superseded_by_id).scalar_subquery()
    # What was saved as already over has no time between its clocks either, and was true all the same.
    never_active = and_(
        _row.retired_at == _row.learned_at, or_(_row.valid_until.is_(None), _row.valid_until > _row.learned_at)
    )
    was_replaced = or_(~asks_true, func.coalesce(succeeded, _row.retired_at) <= true_at)
    elsewhere = ~any_of(_row.scope + " " + _row.scope_key, "place", places)
    return case(
        (_row.status == "deleted", "It was forgotten."),
        (_row.trust == "rejected", "A reviewer rejected it."),
        (_row.trust != "verified", "No person has approved it."),
        (_row.status == "pending", "It is pending, in an open conflict."),
        (_row.do_not_answer_from, "It is marked to be kept out of recall."),
        (and_(_row.scope == "agent", elsewhere), "It is for another agent."),
        (and_(_row.scope == "host", elsewhere), "It is about another host."),
        (and_(_row.scope == "tool", ~any_tool, elsewhere), "It is about another tool."),
        (and_(scope != "", _row.scope != scope), "Another scope was asked for."),
        (~any_of(_row.type, "type", len(TYPES)), "Another type was asked for."),
        (and_(asks_known, _row.learned_at > known_at), "It was not yet known then."),
        (status == "invalidated", "It was invalidated."),
        (and_(status == "superseded", or_(was_replaced, never_active)), "It was superseded."),
        (began > true_at, "It was not yet true."),
        (_row.valid_until <= true_at, "It had expired."),
        (status == "archived", ARCHIVED),
    )


def own_space(subject: str) -> str:
    return OWN_SPACE + subject
