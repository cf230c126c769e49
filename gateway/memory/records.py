"""Reading memory records, and who may change one.

Every query that a caller's words can reach includes `readable_memory`.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, bindparam, func, or_, select

from handoff.gateway.auth import projects
from handoff.gateway.base.agent_names import agent_key
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden, NotFound, StaleVersion
from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import LAST, page_size, read_cursor, write_cursor
from handoff.gateway.base.terms import folded
from handoff.gateway.engine.call import Call
from handoff.gateway.engine.handlers import handles
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory.api import (
    MEMORY_GET,
    MEMORY_LIST,
    AboutMemory,
    ListRequest,
    Memories,
    Memory,
    MemoryDetails,
    RecallRequest,
)
from handoff.gateway.memory.filters import exclusion, filters_of, own_space
from handoff.gateway.memory.tables import ConflictRow
from handoff.gateway.store.sql import Query, any_of, cached_query, spread
from handoff.gateway.store.tables import MemoryRow, table_of

_TIMES = ("valid_from", "valid_until", "learned_at", "retired_at", "updated_at", "last_used_at")


_BY_ID = Query(lambda: select(memories).where(memories.c.id == bindparam("id"), readable_memory()))
_by_seqs = cached_query(lambda count: select(memories).where(any_of(memories.c.seq, "seq", count), readable_memory()))
_conflicts = table_of(ConflictRow)
_conflicts_on = cached_query(
    lambda count: (
        select(_conflicts)
        .where(or_(any_of(_conflicts.c.old_id, "id", count), any_of(_conflicts.c.new_id, "id", count)))
        .order_by(_conflicts.c.seq)
    )
)
BOTH_HOLD = ("keep_both", "narrow_scope")
_MOST_WORDS = 16
_SEARCH_BATCH = 200

_m = memories.c
_CONDITIONS: dict[str, ColumnElement[bool]] = {
    **{name: _m[name] == bindparam(name) for name in ("type", "scope", "scope_key", "space")},
    "project_id": or_(_m.project_id == bindparam("project_id"), _m.project_id.is_(None)),
}


def fetch(call: Call, query: Query, /, **parameters: object) -> list[MemoryRow]:
    return call.tx.rows(MemoryRow, query, **call.caller.parameters, **parameters)


def if_readable(call: Call, memory_id: str) -> MemoryRow | None:
    return next(iter(fetch(call, _BY_ID, id=memory_id.lower())), None)


def find(call: Call, memory_id: str) -> MemoryRow:
    if row := if_readable(call, memory_id):
        return row
    raise NotFound("No memory that you can read has that id. Try `memory_recall` or `memory_list`.")


def latest(call: Call, row: MemoryRow) -> MemoryRow:
    """The record that stands in this one's place now. New words make a new record."""
    seen = {row.id}
    while row.status == "superseded" and row.superseded_by_id and row.superseded_by_id not in seen:
        row = find(call, row.superseded_by_id)
        seen.add(row.id)
    return row


def require_version(row: MemoryRow, version: int | None) -> None:
    if version not in (None, row.version):
        raise StaleVersion(f"That memory has changed, and is now at version {row.version}. Read it, and try again.")


def with_seqs(call: Call, seqs: Collection[int]) -> list[MemoryRow]:
    return fetch(call, _by_seqs(len(seqs)), **spread("seq", seqs)) if seqs else []


def conflicts_of(call: Call, rows: Sequence[MemoryRow]) -> list[ConflictRow]:
    """Open or ended, oldest first. Both sides of a conflict have the same readers."""
    return call.tx.rows(ConflictRow, _conflicts_on(len(rows)), **spread("id", [row.id for row in rows])) if rows else []


def rivals(conflicts: Iterable[ConflictRow]) -> dict[str, str]:
    """For each side of an open conflict, the other."""
    pairs = [(each.old_id, each.new_id) for each in conflicts if not each.resolution]
    return {new: old for old, new in pairs} | dict(pairs)


def shown(row: MemoryRow, disputed_by: str | None = None) -> Memory:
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
            "disputed_by_memory_id": disputed_by,
        }
    )


# Inspecting records. Unlike recall, this shows them whatever their status and trust.


@cached_query
def _page(names: tuple[str, ...], statuses: int, words: int, reach: tuple[int, int] | None) -> Select[Any]:
    text = _m.content + " " + _m.tags + " " + func.coalesce(_m.key, "")
    rules = [any_of(_m.space, "space", reach[0]), exclusion(reach[1]).is_(None)] if reach else []
    # The databases fold only ASCII alike, so they let other text through, and `_has_words` decides.
    beyond_ascii = func.octet_length(text) != func.length(text)
    holds = [text.ilike(bindparam(f"word{index}"), escape="/") for index in range(words)]
    return (
        select(memories)
        .where(readable_memory(), any_of(_m.status, "status", statuses), _m.seq < bindparam("before"))
        .where(*(_CONDITIONS[name] for name in names), *rules)
        .where(*([or_(and_(*holds), beyond_ascii)] if holds else []))
        .order_by(_m.seq.desc())
        .limit(bindparam("limit"))
    )


@handles(MEMORY_GET)
def get(call: Call, request: AboutMemory) -> MemoryDetails:
    row = find(call, request.memory_id)
    call.record_read("memory_get", in_project=row.project_id, memory_id=row.id)
    return MemoryDetails(**vars(shown(row, rivals(conflicts_of(call, [row])).get(row.id))))


@handles(MEMORY_LIST)
def list_memories(call: Call, request: ListRequest) -> Memories:
    (before,) = read_cursor(request.cursor, "m", LAST)
    limit = page_size(request.limit, 50, call.settings)
    project = projects.current(call, request)
    project_id = project.project_id if project else None
    given = {"type": request.type, "scope": request.scope, "scope_key": agent_key(request.scope_id)}
    given["space"] = own_space(call.caller.subject) if request.private else None
    filters = {name: value for name, value in (given | {"project_id": project_id}).items() if value}
    statuses = sorted(set(request.status)) or ["active"]
    words = folded(request.query or "").split()[:_MOST_WORDS]
    shape, rules = None, {**call.caller.parameters}
    if request.answerable:
        here = RecallRequest(project_id=request.project_id, repository=request.repository)
        named = [f"{request.scope} {agent_key(request.scope_id)}"] if request.scope_id else []
        reach = filters_of(call, here, any_tool=True, named=named)
        shape, rules = (len(reach.spaces), reach.places), reach.parameters | spread("space", reach.spaces)
    query = _page(tuple(filters), len(statuses), len(words), shape)
    given_values = rules | filters | spread("status", statuses) | spread("word", [_containing(word) for word in words])
    rows: list[MemoryRow] = []
    batch = max(limit + 1, _SEARCH_BATCH if words else 0)
    while len(rows) <= limit:
        read = call.tx.rows(MemoryRow, query, **given_values, before=before, limit=batch)
        rows += [row for row in read if not words or _has_words(row, words)]
        if len(read) < batch:
            break
        before = read[-1].seq
    call.record_read("memory_list", in_project=project_id, found=len(rows[:limit]))
    disputed = rivals(conflicts_of(call, rows[:limit]))
    return Memories(
        items=[shown(row, disputed.get(row.id)) for row in rows[:limit]],
        next_cursor=write_cursor("m", rows[limit - 1].seq) if len(rows) > limit else None,
    )


def _has_words(row: MemoryRow, words: list[str]) -> bool:
    """A tag is searched as it is shown, so `#release` finds the tag and not every release."""
    text = folded(" ".join([row.content, row.key or "", *(f"#{tag}" for tag in json.loads(row.tags))]))
    return all(word in text for word in words)


def _containing(word: str) -> str:
    return "%" + word.lstrip("#").replace("/", "//").replace("%", "/%").replace("_", "/_") + "%"


def require_may_change(call: Call, row: MemoryRow) -> None:
    """Refuse a caller who may not change the record. For a row that the caller can read: one with no project is then
    their own."""
    if row.project_id:
        projects.require(call, Scope.MEMORY_WRITE, row.project_id)


def may_erase(call: Call, row: MemoryRow) -> bool:
    needed = Scope.MEMORY_WRITE if row.author == call.caller.subject else Scope.ADMIN
    return not row.project_id or projects.may(call, needed, row.project_id)


def require_may_erase(call: Call, row: MemoryRow) -> None:
    require_may_change(call, row)
    if not may_erase(call, row):
        raise Forbidden(
            f"This would erase {row.id}, which {row.author} wrote. Ask a project admin, or set its status to "
            "invalidated, which keeps it out of recall."
        )


def require_person(call: Call) -> None:
    if not call.caller.is_person:
        raise Forbidden(
            "A person must decide this, and the call came from an agent. Ask them to run `handoff memory review` "
            "in their own terminal, with no agent named by their token or by HANDOFF_AGENT."
        )


def require_may_skip_review(call: Call) -> None:
    if Scope.MEMORY_SKIP_REVIEW not in call.caller.scopes:
        raise Forbidden(
            f"skip_review needs a token with the {Scope.MEMORY_SKIP_REVIEW} scope, which the gateway's owner can "
            "make. Leave it out, and the record waits for review.",
            scope=Scope.MEMORY_SKIP_REVIEW,
        )
