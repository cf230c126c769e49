"""Where a recall points to handoffs. They are never among its items, and only a caller who may read them is told."""

from collections.abc import Sequence

from sqlalchemy import bindparam, or_

from handoff.gateway.access import projects
from handoff.gateway.access.caller import Scope
from handoff.gateway.call import Call
from handoff.gateway.errors import Forbidden, NotFound
from handoff.gateway.handoffs import ids, records, references, rights, searching
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.handoffs.replies import Header, Resumed
from handoff.gateway.handoffs.requests import ResumeRequest
from handoff.gateway.memory.recall.operations import BootstrapRequest, Provenance, RecallRequest
from handoff.gateway.memory.recall.reach import Reach
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.sessions.continuation import continuation
from handoff.gateway.store.sql import Query

_MOST_LOOKED_AT, _MOST_WAITING = 50, 5

_column = records.handoffs.c
_UNTAKEN = Query(
    lambda: (
        records.select_readable(records.is_live(), _column.project_id == bindparam("project_id"))
        .where(or_(_column.state == State.OPEN, _column.state == State.DRAFT))
        .order_by(_column.changed_seq.desc())
        .limit(_MOST_LOOKED_AT)
    )
)


def waiting(call: Call, request: BootstrapRequest, reach: Reach) -> list[Header]:
    """Work that nobody holds and the caller could take: this branch's first, then the newest."""
    readable = [space for space in reach.spaces if projects.may(call, Scope.HANDOFF_READ, space)]
    rows = [row for space in readable for row in records.fetch(call, _UNTAKEN, project_id=space)]
    branch = request.repository.branch if request.repository else None
    rows.sort(key=lambda row: (bool(branch) and row.branch != branch, -row.changed_seq))
    return [records.header(row) for row in rows if rights.is_recipient(call, row)][:_MOST_WAITING]


def say_waiting(headers: Sequence[Header]) -> str:
    """Only codes, since this stands outside the frame."""
    codes = ", ".join(header.code for header in headers)
    return codes and f"Handoffs waiting: {codes}. Take one with memory_handoff_resume, if the user wants it.\n"


def provenance(call: Call, request: RecallRequest) -> Provenance | None:
    """For `task_id`, or a query that is nothing but a task's id."""
    task_id = request.task_id or ids.as_id(request.query.strip())
    if request.task_id:
        _require_handoffs(call, "task_id")
    if not task_id or Scope.HANDOFF_READ not in call.caller.scopes:
        return None
    rows = references.matches(call, task_id, request) or searching.known_as(call, task_id, request)
    if not rows:
        if request.task_id:
            raise NotFound("No handoff that you can read has that task id. Try `search` or `list`.", field="task_id")
        return None
    row = rows[0]
    call.record_read("read", row)
    return Provenance(
        handoff=records.header(row),
        latest=records.header(records.latest(call, row)),
        trace=f"/memory/handoffs/{row.id}/trace",
    )


def say_provenance(found: Provenance) -> str:
    code = found.handoff.code
    return (
        f"That task is handoff {code}, now {found.latest.state}. `handoff trace {code}` shows who had it, and when.\n"
    )


def unsaved_work(call: Call, request: RecallRequest, known: Sequence[MemoryRow]) -> Resumed | None:
    _require_handoffs(call, "result_mode")
    asked = ResumeRequest(project_id=request.project_id, repository=request.repository, budget=request.budget)
    resumed = continuation(call, asked, known)
    if resumed is None:
        call.notices.append("There is too little recent activity for a continuation, so this is memory alone.")
    return resumed


def _require_handoffs(call: Call, field: str) -> None:
    if Scope.HANDOFF_READ not in call.caller.scopes:
        raise Forbidden(
            f"{field}: this needs the {Scope.HANDOFF_READ} scope, which this token lacks. Use one that has it.",
            scope=Scope.HANDOFF_READ,
        )
