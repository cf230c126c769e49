"""Whether anything that the caller may see has changed. It says nothing of what."""

from sqlalchemy import and_, bindparam, exists, or_, select

from handoff.gateway.access import projects
from handoff.gateway.board.models import Watched, WatchRequest
from handoff.gateway.call import Call
from handoff.gateway.feed import ANY_CHANGE
from handoff.gateway.handoffs.records import handoffs, readable
from handoff.gateway.store.log import LAST_SEQ
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import EventRow, table_of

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


def watch(call: Call, request: WatchRequest) -> Watched:
    project_id, cursor = projects.named(call, request.project_id).project_id, call.tx.value(LAST_SEQ)
    if request.after is None:
        return Watched(changed=True, cursor=cursor)
    changed = bool(call.tx.value(_CHANGE, project_id=project_id, subject=call.caller.subject, after=request.after))
    if not changed and cursor - request.after < _MOST_REREAD:
        call.awaited = (ANY_CHANGE,)
    return Watched(changed=changed, cursor=cursor)
