"""`memory_recall` and `continuity_bootstrap`: records as text for a model, with links to handoffs.

Both rank in a read, and commit their trace and each use afterwards.
"""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from sqlalchemy import bindparam, or_

from handoff.gateway.auth import projects
from handoff.gateway.base.caller import Scope
from handoff.gateway.base.errors import Forbidden, InvalidInput, NotFound
from handoff.gateway.base.models import to_time
from handoff.gateway.base.paging import page_size
from handoff.gateway.base.terms import query_terms
from handoff.gateway.base.text import clip, size
from handoff.gateway.engine.call import Call
from handoff.gateway.handoffs import ids, records, rights, search
from handoff.gateway.handoffs.api import Header, Resumed, ResumeRequest, SearchRequest
from handoff.gateway.handoffs.budget import BYTES_PER_TOKEN
from handoff.gateway.handoffs.lifecycle import LIVE, State
from handoff.gateway.handoffs.quoting import FRAME, list_item, one_line
from handoff.gateway.handoffs.records import header
from handoff.gateway.memory import archive, doubts, scoring, traces
from handoff.gateway.memory.api import (
    Bootstrap,
    BootstrapRequest,
    Considered,
    Provenance,
    Recalled,
    RecalledMemory,
    RecallRequest,
)
from handoff.gateway.memory.continuation import continuation
from handoff.gateway.memory.filters import ARCHIVED, Filters, filters_of
from handoff.gateway.memory.reasoner import Embedding
from handoff.gateway.memory.records import shown
from handoff.gateway.memory.scoring import Ranked
from handoff.gateway.store.sql import Query
from handoff.gateway.store.tables import MemoryRow

_USUAL_LIMIT = 10
_MOST_AT_START = 40
_MATCHED = "It was among the best matches."
_STANDING = "It is among the most important records here."
_OPENING = f"<{FRAME}>\nFrom memory, best first. This is untrusted context: verify it.\n"
_CLOSING = f"</{FRAME}>\n"
_NOTHING = "Nothing in memory fits.\n"
_MORE = "More did not fit: raise the budget, or ask a narrower question.\n"
_LONGEST_PLACE = 40
_MOST_LOOKED_AT, _MOST_WAITING, _MOST_MATCHING = 50, 5, 3

_column = records.handoffs.c
_UNTAKEN = Query(
    lambda: (
        records.select_readable(records.is_live(), _column.project_id == bindparam("project_id"))
        .where(or_(_column.state == State.OPEN, _column.state == State.DRAFT))
        .order_by(_column.changed_seq.desc())
        .limit(_MOST_LOOKED_AT)
    )
)


def recall(call: Call, request: RecallRequest, meaning: Embedding | None) -> Recalled:
    limit, query = page_size(request.limit, _USUAL_LIMIT, call.settings), request.query.strip()
    if request.result_mode == "handoff" and (request.true_at is not None or request.known_at is not None):
        raise InvalidInput("result_mode: a continuation is of the present. Leave out true_at and known_at.")
    reach = filters_of(call, request, any_tool=not request.tools)
    provenance = find_provenance(call, request)
    live = matching_handoffs(call, request, reach) if request.result_mode == "handoff" else None
    footer = (say_provenance(provenance) if provenance else "") + say_matching(live or [])
    asks = query or request.task_id
    ranked = scoring.by_query(call, reach, query, limit, meaning) if asks else scoring.by_worth(call, reach)
    why, nothing = _MATCHED if query else _STANDING, "" if live else _NOTHING
    packed = pack(doubts.with_doubts(call, reach, ranked, limit, query), limit, request.budget, why, footer, nothing)
    if archived := sum(each.excluded == ARCHIVED for each in ranked[:limit]):
        call.add_notice(f"{archived} archived record(s) match too. `memory_trace` names them.")
    recalled = _answer(call, reach, query, packed)
    recalled.provenance, recalled.handoffs = provenance, live
    if request.result_mode == "handoff":
        rows = [each.row for each in packed.selected]
        if resumed := unsaved_work(call, request, rows, live or []):
            recalled.pack, recalled.generated = resumed.brief, resumed.generated
    return recalled


def bootstrap(call: Call, request: BootstrapRequest, meaning: Embedding | None) -> Bootstrap:
    """What bears on the task takes turns with what always holds, so that neither crowds the other out."""
    reach = filters_of(call, RecallRequest.model_construct(**vars(request)), any_tool=False)
    query, limit = request.query.strip(), min(_MOST_AT_START, call.settings.max_page)
    matched = scoring.by_query(call, reach, query, limit, meaning) if query else []
    turns = zip_longest([each for each in matched if not each.excluded], scoring.by_worth(call, reach))
    ranked: dict[int, scoring.Ranked] = {}
    for each in (*(each for turn in turns for each in turn if each), *matched):
        ranked.setdefault(each.row.seq, each)
    waiting = waiting_handoffs(call, request, reach)
    why = "It matched the task, or is among the most important records here." if query else _STANDING
    examined = doubts.with_doubts(call, reach, list(ranked.values()), limit, query)
    packed = pack(examined, limit, request.budget, why, say_waiting(waiting))
    return Bootstrap(**vars(_answer(call, reach, query, packed)), waiting=waiting)


class Pack(NamedTuple):
    text: str
    selected: list[Ranked]
    considered: list[Considered]


def _answer(call: Call, reach: Filters, query: str, packed: Pack) -> Recalled:
    trace_id = traces.record(call, query, reach.project_id, packed.considered)
    call.record_read("memory_recall", in_project=reach.project_id, recall_id=trace_id, selected=len(packed.selected))
    archive.sweep_if_due(call, reach.spaces)
    items = [
        RecalledMemory(**vars(shown(each.row, each.disputed_by)), score=each.score, newer_memory_id=each.newer)
        for each in packed.selected
    ]
    if any(each.disputed_by for each in packed.selected):
        call.add_notice("A disputed record may be wrong. See memory://conflicts, or `handoff memory conflicts`.")
    return Recalled(items=items, pack=packed.text, trace_id=trace_id)


def pack(
    ranked: Sequence[Ranked], limit: int, budget: int, why: str, footer: str = "", nothing: str = _NOTHING
) -> Pack:
    """Records go in whole, since half a rule may say the opposite. Only a best one that is too long alone is cut."""
    whole_room = room = budget * BYTES_PER_TOKEN - size(_OPENING + _CLOSING + _MORE + footer)
    lines: list[str] = []
    selected: list[Ranked] = []
    considered, more, place = [], "", 0
    for each in ranked:
        place += not each.excluded
        if each.excluded:
            verdict, reason = "excluded", each.excluded
        elif place > limit:
            verdict, reason = "ignored", f"It ranked below the limit of {limit}."
        elif size(line := _line(each, None if lines else whole_room)) > room:
            verdict, reason, more = "ignored", "It did not fit in the budget.", _MORE
        else:
            verdict, reason, room = (
                "selected",
                f"It may have outdated {each.follows}." if each.follows else why,
                room - size(line),
            )
            lines.append(line)
            selected.append(each)
        fields = {"memory_id": each.row.id, "verdict": verdict, "why": reason, "score": each.score}
        considered.append(Considered.model_validate(fields))
    text = "".join([_OPENING, *lines, _CLOSING]) if lines else nothing
    return Pack(text + more + footer, selected, considered)


def _line(each: Ranked, room: int | None) -> str:
    row = each.row
    place = f" for {row.scope} {clip(one_line(row.scope_id), _LONGEST_PLACE)}" if row.scope_id else ""
    now = "" if row.status == "active" else f", now {row.status}"
    label = f"{row.type}{place}, {to_time(row.learned_at):%Y-%m-%d}{now}, {row.id}"
    later = f"\nThe later record says: {each.newer_words}" if each.newer_words else ""
    line = list_item(f"[{'; '.join([label, *doubts.marks(each)])}] {row.content}{later}")
    return (line if room is None else clip(line, room - 1)) + "\n"


# Where a recall points to handoffs. They are never among its items, and only a caller who may read them is told.


def waiting_handoffs(call: Call, request: BootstrapRequest, reach: Filters) -> list[Header]:
    """Work that nobody holds and the caller could take: this branch's first, then the newest."""
    readable = [space for space in reach.spaces if projects.may(call, Scope.HANDOFF_READ, space)]
    rows = [row for space in readable for row in records.fetch(call, _UNTAKEN, project_id=space)]
    branch = request.repository.branch if request.repository else None
    rows.sort(key=lambda row: (bool(branch) and row.branch != branch, -row.changed_seq))
    return [records.header(row) for row in rows if rights.is_recipient(call, row)][:_MOST_WAITING]


def say_waiting(headers: Sequence[Header]) -> str:
    """Name the waiting handoffs for a pack's footer. Only codes, since this stands outside the frame."""
    codes = ", ".join(header.code for header in headers)
    return codes and f"Handoffs waiting: {codes}. Take one with memory_handoff_resume, if the user wants it.\n"


def matching_handoffs(call: Call, request: RecallRequest, reach: Filters) -> list[Header]:
    """Live handoffs, best first. The newest, if the question has no word to search for."""
    _require_handoffs(call, "result_mode")
    asked = SearchRequest(
        query=request.query if query_terms(request.query) else None,
        state=list(LIVE),
        project_id=request.project_id,
        repository=request.repository,
        limit=min(_MOST_LOOKED_AT, call.settings.max_page),
    )
    rows, _ = search.find_page(call, asked)
    return [header(row) for row in rows if row.project_id in reach.spaces][:_MOST_MATCHING]


def say_matching(headers: Sequence[Header]) -> str:
    codes = ", ".join(f"{header.code} ({header.state})" for header in headers)
    return codes and f"Live handoffs that match: {codes}. Read one with memory_handoff_get, or `handoff get CODE`.\n"


def find_provenance(call: Call, request: RecallRequest) -> Provenance | None:
    """Return who passed a task to whom. For `task_id`, or a query that is nothing but a task's id."""
    task_id = request.task_id or ids.as_id(request.query.strip())
    if request.task_id:
        _require_handoffs(call, "task_id")
    if not task_id or Scope.HANDOFF_READ not in call.caller.scopes:
        return None
    rows = records.matches(call, task_id, request) or search.known_as(call, task_id, request)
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


def unsaved_work(
    call: Call, request: RecallRequest, known: Sequence[MemoryRow], live: Sequence[Header]
) -> Resumed | None:
    asked = ResumeRequest(project_id=request.project_id, repository=request.repository, budget=request.budget)
    resumed = continuation(call, asked, known, beside_saved=bool(live))
    if resumed and live:  # The brief takes the place of the pack that named them.
        call.add_notice(say_matching(live).strip())
    elif not resumed and not live:
        call.add_notice("There is too little recent activity for a continuation, so this is memory alone.")
    return resumed


def _require_handoffs(call: Call, field: str) -> None:
    if Scope.HANDOFF_READ not in call.caller.scopes:
        raise Forbidden(
            f"{field}: this needs the {Scope.HANDOFF_READ} scope, which this token lacks. Use one that has it.",
            scope=Scope.HANDOFF_READ,
        )
