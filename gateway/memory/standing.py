"""What every session is told from memory, unasked.

Injected text carries weight, so it is only what the user wrote, or what they or an admin stand behind. New words make a
new record, so a record's text is always that of its author, and the text that was approved.
"""

import json
from functools import partial
from typing import Any

from sqlalchemy import Integer, bindparam, func, literal_column, or_, select, text, update

from handoff.gateway.base.caller import Role, Scope
from handoff.gateway.base.models import to_time
from handoff.gateway.base.text import size
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.handoffs.quoting import one_line
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory import doubts
from handoff.gateway.memory.api import RecallRequest
from handoff.gateway.memory.filters import Filters, exclusion, filters_of, own_space
from handoff.gateway.memory.scoring import DAY, score
from handoff.gateway.memory.statuses import open_on
from handoff.gateway.store.sql import Query, cached_query
from handoff.gateway.store.tables import VOUCHES, EventRow, MemberRow, MemoryRow, table_of

_WEIGHTS = {"preference": 1.0, "procedure": 0.95, "fact": 0.9, "tool_note": 0.8, "lesson": 0.8}
_MOST_SHOWN, _MOST_OF_A_PLACE = 10, 5
_ROOM, _LONGEST = 1400, 400
_LOOKED_AT, _MOST_COUNTED, _MOST_VOUCHES = 100, 1000, 2000
_OWN_WORDS = ("explicit", "import", "capture")
"""A synced page or a reflection is saved under the user's name, and may be in anyone's words."""
_AGENTS_DOORS = ("mcp", "a2a", "hook")  # An event keeps only a door's name, and a client there need not give its own.

_row, _event, _member = memories.c, table_of(EventRow).c, table_of(MemberRow).c
_in_space = (_row.space == bindparam("space"), readable_memory())
_trusted = select(_member.subject).where(
    _member.project_id == bindparam("project_id"),
    or_(_member.role == Role.ADMIN.value, _member.subject == bindparam("subject")),
)
_VOUCHED = Query(
    lambda: (
        select(_event.action, _event.door, _event.detail)
        .where(_event.project_id == bindparam("project_id"), _event.subject.in_(_trusted), text(VOUCHES))
        .order_by(_event.seq.desc())
        .limit(_MOST_VOUCHES)
    )
)
_USED = Query(lambda: update(memories).where(_row.seq == bindparam("row_seq")).values(last_used_at=bindparam("now")))


def _counting(*conditions: Any) -> Any:
    found = select(literal_column("1", Integer)).select_from(memories).where(*_in_space, *conditions)
    return select(func.count()).select_from(found.limit(_MOST_COUNTED).subquery())


_AWAITING_REVIEW = Query(
    lambda: _counting(_row.status == "pending", _row.trust == "candidate", _row.author == bindparam("subject"))
)
_answerable = cached_query(lambda places: _counting(_row.status == "active", exclusion(places).is_(None)))


@cached_query
def _most_important(places: int) -> Any:
    return (
        select(memories)
        .where(*_in_space, _row.type == bindparam("kind"), exclusion(places).is_(None))
        .where(func.octet_length(_row.content) <= _LONGEST)  # Half a rule may say the opposite.
        .order_by(_row.importance.desc(), _row.seq.desc())
        .limit(_LOOKED_AT)
    )


def standing_text(call: Call, project_id: str | None, host: str | None) -> str:
    """Return the records that matter most here, and a count of the rest. Empty if memory has nothing."""
    if Scope.MEMORY_READ not in call.caller.scopes:
        return ""
    reach = filters_of(call, RecallRequest(host=host), any_tool=False)
    spaces = [own_space(call.caller.subject), *([project_id] if project_id else [])]
    held = sum(call.tx.value(_answerable(reach.places), space=space, **reach.parameters) for space in spaces)
    waiting = sum(call.tx.value(_AWAITING_REVIEW, space=space, **call.caller.parameters) for space in spaces)
    rows = [
        row
        for space in (spaces if held else ())
        for kind in _WEIGHTS
        for row in call.tx.rows(MemoryRow, _most_important(reach.places), space=space, kind=kind, **reach.parameters)
    ]
    shown = _fitting(call, reach, _best_first(call, _may_be_injected(call, rows, project_id)))
    lines = ["From Handoff's memory, written or approved by the user or their admin:", *shown.values()] if shown else []
    if shown:
        _note_use(call, [row for row in rows if row.seq in shown], project_id)
    if rest := held - len(shown):
        lines.append(f"Memory records here that are not shown: {_count(rest, held)}. Search them with memory_recall.")
    if waiting:
        lines.append(
            f"The user's memory candidates, unused until they run `handoff memory review`: {_count(waiting, waiting)}."
        )
    return "".join(f"{line}\n" for line in lines)


def _may_be_injected(call: Call, rows: list[MemoryRow], project_id: str | None) -> list[MemoryRow]:
    def is_own(row: MemoryRow) -> bool:
        return row.author == call.caller.subject and (row.source in _OWN_WORDS or row.project_id is None)

    vouched = _vouched_for(call, project_id) if project_id and not all(map(is_own, rows)) else set()
    return [row for row in rows if is_own(row) or row.id in vouched]


def _vouched_for(call: Call, project_id: str) -> set[str]:
    """The ids of the records that the caller or an admin, in person, approved or stated."""
    found = set()
    for action, door, stored in call.tx.tuples(_VOUCHED, project_id=project_id, subject=call.caller.subject):
        detail = json.loads(stored)
        if action == "memory_approve" or (detail["source"] == "explicit" and door not in _AGENTS_DOORS):
            found.add(detail["memory_id"])
    return found


def _best_first(call: Call, rows: list[MemoryRow]) -> list[MemoryRow]:
    """The user's own space and the project each have a share, so that neither crowds the other out."""
    ranked = sorted(rows, key=lambda row: (-score(_WEIGHTS[row.type], row, call.tx.now), -row.seq))
    private, shared = ([row for row in ranked if bool(row.project_id) is side] for side in (False, True))
    turns = {row.seq: min(turn, _MOST_OF_A_PLACE) for side in (private, shared) for turn, row in enumerate(side)}
    return sorted(ranked, key=lambda row: turns[row.seq])


def _fitting(call: Call, reach: Filters, ranked: list[MemoryRow]) -> dict[int, str]:
    """Lines by their records' numbers. The newest comes first, since it may correct an older one."""
    lines: dict[int, str] = {}
    room = _ROOM
    for row in ranked[: 2 * _MOST_SHOWN]:
        if len(lines) == _MOST_SHOWN:
            break
        outdated = ", MAY BE OUTDATED" if doubts.is_outdated(call, reach, row) else ""
        mark = ", DISPUTED" if open_on(call, row) else outdated
        mark = mark and f"{mark}: check with memory_recall before you rely on it"
        line = f"- [{row.type}, {to_time(row.learned_at):%Y-%m-%d}{mark}] {one_line(row.content)}"
        if size(line) < room:
            lines[row.seq], room = line, room - size(line) - 1
    said_at = {row.seq: row.restated_seq or row.seq for row in ranked}
    return dict(sorted(lines.items(), key=lambda item: -said_at[item[0]]))


def _note_use(call: Call, rows: list[MemoryRow], project_id: str | None) -> None:
    """Nobody asks for what they are told, so it would be archived as unused. One write a month prevents that."""
    call.record_read("memory_list", in_project=project_id, found=len(rows))
    if idle := [row.seq for row in rows if call.tx.now - (row.last_used_at or row.learned_at) > 30 * DAY]:
        call.defer(partial(_mark_used, numbers=idle))


def _mark_used(write: Write, numbers: list[int]) -> None:
    for number in numbers:
        write.tx.run(_USED, row_seq=number, now=write.tx.now)


def _count(number: int, counted: int) -> str:
    return f"{number} or more" if counted >= _MOST_COUNTED else str(number)
