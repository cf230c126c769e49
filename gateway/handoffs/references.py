"""From an id, a code or a name to one handoff."""

from sqlalchemy import bindparam, select

from handoff.gateway.access import projects
from handoff.gateway.call import Call
from handoff.gateway.errors import Ambiguous, InvalidInput, NotFound
from handoff.gateway.handoffs import ids
from handoff.gateway.handoffs.lifecycle import LIVE
from handoff.gateway.handoffs.records import as_choices, fetch, handoffs, is_live, readable, select_readable
from handoff.gateway.handoffs.requests import Change
from handoff.gateway.request import Request
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import HandoffRow

_MOST_CHOICES = 20

_BY_ID = Query(lambda: select(handoffs).where(handoffs.c.id == bindparam("key"), readable(or_deleted=True)))
_BY_CODE = Query(lambda: select(handoffs).where(handoffs.c.code == bindparam("key"), readable(or_deleted=True)))
_BY_NAME = Query(
    lambda: (
        select_readable(handoffs.c.name_key == bindparam("key"))
        .order_by((handoffs.c.project_id == bindparam("here")).desc(), is_live().desc(), handoffs.c.seq.desc())
        .limit(_MOST_CHOICES)
    )
)


def find(call: Call, reference: str, request: Request, *, or_deleted: bool = False) -> HandoffRow:
    rows = matches(call, reference, request, or_deleted=or_deleted)
    if not rows:
        # The reference is not repeated, so the answer is the same to the byte whatever exists elsewhere.
        raise NotFound("No handoff that you can read has that id, code or name. Try `search` or `list`.")
    if len(rows) > 1:
        lines, candidates = as_choices(rows)
        raise Ambiguous(f"Several live handoffs have that name. Give the code of one:{lines}", candidates=candidates)
    call.handoff = rows[0]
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
    call.notices.append("supersedes_handoff_id was ignored: only create sets it.")


def matches(call: Call, reference: str, request: Request, *, or_deleted: bool = False) -> list[HandoffRow]:
    """A name finds the live handoffs that bear it, else the newest. The current project comes first."""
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
