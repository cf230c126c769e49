"""Reading memory rows. Every query that a caller's words can reach includes `readable`."""

import json
from typing import Any

from sqlalchemy import ColumnElement, FromClause, Text, bindparam, literal, or_, select

from handoff.gateway.access.projects import CALLERS_PROJECTS
from handoff.gateway.call import Call, Look
from handoff.gateway.errors import NotFound
from handoff.gateway.memory.records import Memory
from handoff.gateway.memory.tables import MemoryRow
from handoff.gateway.model import to_time
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import table_of

memories = table_of(MemoryRow)

_OWN = "~"  # No project's id starts so.
_TIMES = ("valid_from", "valid_until", "learned_at", "retired_at", "updated_at", "last_used_at")


def own_space(subject: str) -> str:
    return _OWN + subject


def readable(table: FromClause = memories) -> ColumnElement[bool]:
    own = literal(_OWN, Text) + bindparam("subject", type_=Text)
    return or_(table.c.space == own, table.c.space.in_(CALLERS_PROJECTS))


def fetch(call: Call, query: Query, /, **parameters: object) -> list[MemoryRow]:
    return call.tx.rows(MemoryRow, query, subject=call.caller.subject, **parameters)


_BY_ID = Query(lambda: select(memories).where(memories.c.id == bindparam("id"), readable()))


def if_readable(call: Call, memory_id: str) -> MemoryRow | None:
    return next(iter(fetch(call, _BY_ID, id=memory_id.lower())), None)


def find(call: Call, memory_id: str) -> MemoryRow:
    if row := if_readable(call, memory_id):
        return row
    raise NotFound("No memory that you can read has that id. Try `memory_recall` or `memory_list`.")


def record_read(call: Call, action: Look, project_id: str | None, **detail: Any) -> None:
    """In the project's audit trail, which an event otherwise enters only through a handoff."""
    call.record_read(action, **detail)
    call.reads[-1]["project_id"] = project_id


def shown(row: MemoryRow) -> Memory:
    stored = vars(row)
    return Memory.model_validate(
        stored
        | {name: to_time(stored[name]) for name in _TIMES if stored[name] is not None}
        | {
            "memory_id": row.id,
            "author": {"subject": row.author, "agent": row.author_agent},
            "tags": json.loads(row.tags),
            "citations": json.loads(row.citations),
            "supersedes_memory_id": row.supersedes_id,
            "superseded_by_memory_id": row.superseded_by_id,
        }
    )
