"""Reading the event log as an audit trail."""

import json

from sqlalchemy import ColumnElement, bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.audit.models import AuditEvent, AuditPage, AuditRequest
from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.handoffs import references
from handoff.gateway.model import to_time
from handoff.gateway.paging import page_size, read_cursor, write_cursor
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, table_of

_events = table_of(EventRow)


def _page_of(*conditions: ColumnElement[bool]) -> Query:
    later = _events.c.seq > bindparam("after")
    return Query(lambda: select(_events).where(later, *conditions).order_by(_events.c.seq).limit(bindparam("limit")))


_EVERYTHING = _page_of()
_OF_PROJECT = _page_of(_events.c.project_id == bindparam("project_id"))
_OF_HANDOFF = _page_of(_events.c.chain_id == bindparam("chain_id"), _events.c.handoff_id == bindparam("id"))


def list_events(call: Call, request: AuditRequest) -> AuditPage:
    """A handoff's trail is for whoever may read it, a project's for its admins, and the whole log for the owner."""
    call.writing()  # Reads that are still waiting to be logged belong in the trail.
    (after,) = read_cursor(request.cursor, "a", 0)
    limit = page_size(request.limit, 100, call.settings)
    page = {"after": after, "limit": limit + 1}
    if request.handoff_id:
        row = references.find(call, request.handoff_id, request, or_deleted=True)
        events = call.tx.rows(EventRow, _OF_HANDOFF, chain_id=row.chain_id, id=row.id, **page)
    elif request.project_id:
        project_id = projects.named(call, request.project_id).project_id
        projects.require(call, Scope.ADMIN, project_id)
        events = call.tx.rows(EventRow, _OF_PROJECT, project_id=project_id, **page)
    elif call.caller.is_owner:
        events = call.tx.rows(EventRow, _EVERYTHING, **page)
    else:
        raise InvalidInput("Name a handoff_id, or a project_id of which you are an admin.", field="handoff_id")
    return AuditPage(
        items=[_shown(event) for event in events[:limit]],
        next_cursor=write_cursor("a", events[limit - 1].seq) if len(events) > limit else None,
    )


def _shown(event: EventRow) -> AuditEvent:
    return AuditEvent.model_validate(
        vars(event) | {"at": to_time(event.at), "detail": json.loads(event.detail or "{}")}
    )
