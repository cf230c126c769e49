"""Short-lived records of forms, which every replica sees.

Each is sealed under a key that only the browser holds, so not even the store's own key opens it.
"""

from sqlalchemy import bindparam, delete, select

from handoff.gateway.base.models import SECOND, Reply
from handoff.gateway.board.api import SUBMISSION_BEGIN, SUBMISSION_GET, SUBMISSION_SET, Submission, SubmissionRequest
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import handles
from handoff.gateway.store.sql import Query, new_row
from handoff.gateway.store.tables import SubmissionRow, table_of

_rows = table_of(SubmissionRow)
_FIND = Query(lambda: select(_rows).where(_rows.c.id == bindparam("id"), _rows.c.ends_at > bindparam("now")))
_REMOVE = Query(lambda: delete(_rows).where(_rows.c.id == bindparam("id")))
_REMOVE_ENDED = Query(lambda: delete(_rows).where(_rows.c.ends_at <= bindparam("now")))


@handles(SUBMISSION_GET)
def get(call: Call, request: SubmissionRequest) -> Submission:
    row = call.tx.row(SubmissionRow, _FIND, id=_id(call, request), now=call.tx.now)
    if row is None:
        return Submission(found=False)
    content = row.sealed and call.key.unseal(_purpose(request), row.sealed).decode()
    return Submission(found=True, content=content, age=(call.tx.now - row.written_at) / SECOND)


@handles(SUBMISSION_BEGIN)
def begin(call: Call, request: SubmissionRequest) -> Submission:
    earlier = get(call, request)
    if not earlier.found:
        _insert(call.writing(), request)
    return earlier


@handles(SUBMISSION_SET)
def set_content(write: Write, request: SubmissionRequest) -> Reply:
    write.tx.run(_REMOVE, id=_id(write, request))
    if request.content:
        _insert(write, request)
    return Reply()


def _insert(write: Write, request: SubmissionRequest) -> None:
    now = write.tx.now
    write.tx.run(_REMOVE_ENDED, now=now)
    sealed = request.content and write.key.seal(_purpose(request), request.content.encode())
    times = {"written_at": now, "ends_at": now + request.seconds * SECOND}
    write.tx.insert(SubmissionRow, new_row(SubmissionRow, id=_id(write, request), sealed=sealed, **times))


def _id(call: Call, request: SubmissionRequest) -> str:
    return call.key.digest("submissions", request.key)


def _purpose(request: SubmissionRequest) -> str:
    return f"submission {request.key}"
