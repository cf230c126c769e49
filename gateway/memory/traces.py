"""Why a pack held what it did, and what its reader thought of it."""

import json
import re
from collections.abc import Iterable
from functools import partial

from sqlalchemy import bindparam, delete, func, or_, select, update

from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import SECOND
from handoff.gateway.engine.call import Call, Write
from handoff.gateway.engine.handlers import when_due
from handoff.gateway.handoffs.ids import new_id
from handoff.gateway.handoffs.visibility import memories, readable_memory
from handoff.gateway.memory.api import Considered
from handoff.gateway.memory.save import fingerprint
from handoff.gateway.memory.tables import CorrectionRow, TraceRow
from handoff.gateway.store.sql import Query, any_of, cached_query, new_row, spread
from handoff.gateway.store.tables import MemberRow, MemoryRow, table_of

KEPT_DAYS = 14
MOST_TRACES = 500
MOST_PASSED_OVER = 50
_LONGEST_QUERY = 2000
_TELLING_RUN = 6
_LONGEST_LEAD_IN = 8
_MOST_SENTENCES = 8

traces, corrections, _members = table_of(TraceRow), table_of(CorrectionRow), table_of(MemberRow)
_own = traces.c.subject == bindparam("subject")
_readers = select(_members.c.subject).where(_members.c.project_id == bindparam("space"))

_LAST_NUMBER = Query(lambda: select(func.max(traces.c.number)).where(_own))
_TRIM = Query(lambda: delete(traces).where(_own, traces.c.number <= bindparam("number")))
_EXPIRE = Query(lambda: delete(traces).where(traces.c.due_at <= bindparam("now")))
_USE = Query(
    lambda: (
        update(memories)
        .where(memories.c.id == bindparam("memory_id"))
        .values(last_used_at=bindparam("now"), uses=memories.c.uses + 1)
    )
)
_QUERIES = Query(
    lambda: select(traces.c.id, traces.c.query).where(
        traces.c.query != "",
        or_(_own, traces.c.subject.in_(_readers), traces.c.considered.like(bindparam("mention"))),
    )
)
_SCRUB = Query(lambda: update(traces).where(traces.c.id == bindparam("trace_id")).values(query=None))
_CORRECTIONS = Query(
    lambda: select(corrections).where(
        or_(
            corrections.c.subject == bindparam("subject"),
            corrections.c.subject.in_(_readers),
            corrections.c.memory_id == bindparam("id"),
            corrections.c.selected.like(bindparam("mention")),
        )
    )
)
_DROP_CORRECTION = Query(lambda: delete(corrections).where(corrections.c.seq == bindparam("seq")))
_tombstone = cached_query(
    lambda count: select(memories.c.seq).where(
        any_of(memories.c.fingerprint, "fingerprint", count), memories.c.content == "", readable_memory()
    )
)


def record(call: Call, query: str, project_id: str | None, considered: Iterable[Considered]) -> str:
    """Keep the trace of a recall. The trace is committed after the read and before its reply, so any replica can
    explain it at once."""
    every = list(considered)
    kept = [each for each in every if each.verdict == "selected"]
    for verdict in ("ignored", "excluded"):
        kept += [each for each in every if each.verdict == verdict][:MOST_PASSED_OVER]
    trace = new_row(
        TraceRow,
        id=new_id(call.tx.now),
        subject=call.caller.subject,
        project_id=project_id,
        query=query[:_LONGEST_QUERY],
        considered=dump_json([[each.memory_id, each.verdict, each.why, each.score] for each in kept]),
        created_at=call.tx.now,
        due_at=call.tx.now + KEPT_DAYS * 86_400 * SECOND,
    )
    call.defer(partial(_keep, trace=trace))
    return trace.id


def considered_in(trace: TraceRow) -> list[Considered]:
    return [
        Considered(memory_id=memory_id, verdict=verdict, why=why, score=score)
        for memory_id, verdict, why, score in json.loads(trace.considered)
    ]


def selected_in(trace: TraceRow) -> list[str]:
    return [memory_id for memory_id, verdict, *_ in json.loads(trace.considered) if verdict == "selected"]


def scrub(write: Write, row: MemoryRow) -> None:
    """Call it while the row still has its content. It reaches the traces of those who could read the record."""
    statement = _words(row.content)
    who = {"subject": row.author, "space": row.space, "mention": f"%{row.id}%"}
    for trace_id, query in write.tx.tuples(_QUERIES, **who):
        if _repeats(_words(query), statement):
            write.tx.run(_SCRUB, trace_id=trace_id)
    for correction in write.tx.rows(CorrectionRow, _CORRECTIONS, id=row.id, **who):
        if correction.memory_id == row.id or _repeats(_words(correction.query), statement):
            write.tx.run(_DROP_CORRECTION, seq=correction.seq)


@when_due("recall_traces")
def erase_expired(write: Write) -> None:
    write.tx.run(_EXPIRE, now=write.tx.now)


def _keep(write: Write, trace: TraceRow) -> None:
    trace.number = (write.tx.value(_LAST_NUMBER, subject=trace.subject) or 0) + 1
    if trace.query and _was_forgotten(write, trace.query):
        trace.query = None
    write.tx.insert(TraceRow, trace)
    write.tx.run(_TRIM, subject=trace.subject, number=trace.number - MOST_TRACES)
    for memory_id in selected_in(trace):
        write.tx.run(_USE, memory_id=memory_id, now=write.tx.now)


def _was_forgotten(call: Call, query: str) -> bool:
    """Asking whether a statement is really gone must not store it again. Only its fingerprint is left to go by."""
    endings = [query.split(maxsplit=skipped)[-1] for skipped in range(_LONGEST_LEAD_IN + 1) if query.strip()]
    sentences = re.split(r"(?<=[.?!])\s+|[\"\n]", query)[:_MOST_SENTENCES]
    marks = {fingerprint(call, text) for text in (*endings, *sentences)}
    return bool(call.tx.value(_tombstone(len(marks)), **call.caller.parameters, **spread("fingerprint", marks)))


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _repeats(query: list[str], statement: list[str]) -> bool:
    """It has two thirds of the statement's words, or a run of them."""
    shared = set(statement).intersection(query)
    if not statement or 3 * len(shared) >= 2 * len(set(statement)):
        return bool(statement)
    text = " ".join(query)
    starts = range(max(len(statement) - _TELLING_RUN, 0) + 1)
    return any(" ".join(statement[at : at + _TELLING_RUN]) in text for at in starts)
