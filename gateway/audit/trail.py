"""Reading the event log as an audit trail, and what it records of a refused call."""

import json
from collections.abc import Mapping
from typing import Any

from sqlalchemy import ColumnElement, Select, Text, bindparam, func, or_, select

from handoff.gateway.audit.api import AUDIT, AuditEvent, AuditPage, AuditRequest
from handoff.gateway.auth import projects, tokens
from handoff.gateway.auth.tables import PersonRow
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import resolve, to_time
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.base.terms import any_case
from handoff.gateway.engine.call import STREAM, Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs import ids, records
from handoff.gateway.store.sql import Query, Transaction, any_of, cached_query, spread
from handoff.gateway.store.tables import EventRow, HandoffRow, ProjectRow, table_of

_events = table_of(EventRow)
_e = _events.c
_IS_OVERRIDE = or_(*(_e.detail.contains(f'"{mark}":true') for mark in ("admin_override", "forced")))
_people, _address = table_of(PersonRow).c, bindparam("address", type_=Text)
# Pages show a provider's person without the last 13 characters of their subject, so that name finds them too.
_KNOWN_AS = select(_people.subject).where(
    or_(_people.email == _address, func.substr(_people.subject, 1, func.length(_people.subject) - 13) == _address)
)
_ACCESS = ("token_create", "token_revoke", "sign_in", "person_create", "person_remove", "person_restore")
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    **{name: _e[name] == bindparam(name) for name in ("chain_id", "handoff_id", "project_id")},
    "subject": or_(_e.subject == bindparam("subject"), _e.subject.in_(_KNOWN_AS)),
    # Not LIKE, for which SQLite takes "Ana" to be "ana".
    "own": or_(
        _e.subject == bindparam("own"), func.replace(_e.detail, bindparam("as_member", type_=Text), "") != _e.detail
    ),
    "access": or_(*(_e.action == action for action in _ACCESS)),
    "by_agent": _e.agent.regexp_match(bindparam("by_agent", type_=_e.agent.type)),
    "since": _e.at >= bindparam("since"),
    "until": _e.at < bindparam("until"),
    "refusals": _e.action == "refused",
    "overrides": _IS_OVERRIDE,
}
_handoffs, _projects = table_of(HandoffRow).c, table_of(ProjectRow).c
_HANDOFF = Query(
    lambda: select(_handoffs.project_id, _handoffs.id, _handoffs.chain_id).where(
        or_(_handoffs.id == bindparam("id"), _handoffs.code == bindparam("code"))
    )
)
_PROJECT = Query(lambda: select(_projects.id).where(_projects.id == bindparam("id")))


@cached_query
def _page(names: tuple[str, ...], actions: int, newest_first: bool) -> Select[Any]:
    conditions = [_CONDITIONS[name] for name in names]
    if actions:
        conditions.append(any_of(_e.action, "action", actions))
    elif "project_id" in names or "handoff_id" in names:  # The owner's whole log stays free of gaps.
        conditions.append(_e.action != STREAM)
    if (names or actions) and "project_id" not in names:
        conditions.append(or_(_e.detail.is_(None), ~_e.detail.contains('"copy_of":')))
    beyond = _e.seq < bindparam("start") if newest_first else _e.seq > bindparam("start")
    order = _e.seq.desc() if newest_first else _e.seq
    return select(_events).where(beyond, *conditions).order_by(order).limit(bindparam("limit"))


@handles(AUDIT)
def list_events(call: Call, request: AuditRequest) -> AuditPage:
    kind = "n" if request.newest_first else "a"
    (start,) = read_cursor(request.cursor, kind, LAST if request.newest_first else 0)
    limit = page_size(request.limit, 100, call.settings)
    trail, filters = _trail(call, request), _filters(call, request)
    actions = [action.lower() for action in request.action]
    # Writing first brings in the reads that still wait to be logged. A search that may be long must not hold the lock.
    if not request.cursor and (request.handoff_id or not (filters or actions)):
        call.writing()
    query = _page((*trail, *filters), len(actions), request.newest_first)
    names = {"address": (request.subject or "").lower(), "as_member": f'"member":{dump_json(call.caller.subject)}'}
    events = call.tx.rows(
        EventRow, query, start=start, limit=limit + 1, **trail, **filters, **names, **spread("action", actions)
    )
    return AuditPage(
        items=[_shown(event) for event in events[:limit]],
        next_cursor=write_cursor(kind, events[limit - 1].seq) if len(events) > limit else None,
    )


def _trail(call: Call, request: AuditRequest) -> dict[str, Any]:
    """A handoff's trail is for whoever may read it, a project's for its admins, and the whole log for the owner.
    Everyone may see what became of their own tokens and sign-ins."""
    if request.handoff_id:
        row = records.find(call, request.handoff_id, request, or_deleted=True)
        return {"chain_id": row.chain_id, "handoff_id": row.id}
    if request.project_id:
        project_id = projects.named(call, request.project_id).project_id
        projects.require(call, Scope.ADMIN, project_id)
        return {"project_id": project_id}
    if call.caller.is_owner:
        return {}
    if request.access:
        if call.caller.only_project:
            raise tokens.only_in_project(call.caller)
        return {"own": call.caller.subject}
    raise InvalidInput("Name a handoff_id, or a project_id of which you are an admin.", field="handoff_id")


def _filters(call: Call, request: AuditRequest) -> dict[str, Any]:
    plain = ("subject", "refusals", "overrides", "access")
    given = {name: value for name in plain if (value := getattr(request, name))}
    if request.by_agent:
        given["by_agent"] = any_case(request.by_agent)
    for name in ("since", "until"):
        if (moment := getattr(request, name)) is not None:
            given[name] = resolve(moment, call.tx.now, ago=True)
    return given


def _shown(event: EventRow) -> AuditEvent:
    return AuditEvent.model_validate(
        vars(event) | {"at": to_time(event.at), "detail": json.loads(event.detail or "{}")}
    )


# What a refused call was aimed at, so that the project's admins see it. The caller is told none of this.


def refusal_target(tx: Transaction, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """An event's columns. The arguments may not have been validated."""
    reference, project = _label(arguments.get("handoff_id")), _label(arguments.get("project_id"))
    if reference and (found := tx.tuples(_HANDOFF, id=ids.as_id(reference), code=ids.as_code(reference))):
        return dict(zip(("project_id", "handoff_id", "chain_id"), found[0], strict=True))
    return {"project_id": tx.value(_PROJECT, id=project)} if project else {}


def _label(value: Any) -> str | None:
    return value.strip() if isinstance(value, str) and len(value) < 256 and value.isprintable() else None
