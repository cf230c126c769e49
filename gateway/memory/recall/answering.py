"""`memory_recall` and `continuity_bootstrap`. Both rank in a read, and commit their trace and each use afterwards."""

from itertools import zip_longest

from handoff.gateway.call import Call
from handoff.gateway.errors import InvalidInput
from handoff.gateway.memory.reading import record_read, shown
from handoff.gateway.memory.reasoning.provider import Embedding
from handoff.gateway.memory.recall import archiving, pointers, ranking
from handoff.gateway.memory.recall.operations import Bootstrap, BootstrapRequest, Item, Recalled, RecallRequest
from handoff.gateway.memory.recall.packing import Pack, pack
from handoff.gateway.memory.recall.reach import ARCHIVED, Reach, reach_of
from handoff.gateway.memory.traces import recording
from handoff.gateway.paging import page_size

_USUAL_LIMIT = 10
_MOST_AT_START = 40
_MATCHED = "It was among the best matches."
_STANDING = "It is among the most important records here."


def recall(call: Call, request: RecallRequest, meaning: Embedding | None) -> Recalled:
    limit, query = page_size(request.limit, _USUAL_LIMIT, call.settings), request.query.strip()
    if request.result_mode == "handoff" and (request.true_at is not None or request.known_at is not None):
        raise InvalidInput("result_mode: a continuation is of the present. Leave out true_at and known_at.")
    reach = reach_of(call, request, any_tool=not request.tools)
    provenance = pointers.provenance(call, request)
    footer = pointers.say_provenance(provenance) if provenance else ""
    asks = query or request.task_id
    ranked = ranking.by_query(call, reach, query, limit, meaning) if asks else ranking.standing(call, reach)
    packed = pack(ranked, limit, request.budget, _MATCHED if query else _STANDING, footer)
    if archived := sum(each.excluded == ARCHIVED for each in ranked[:limit]):
        call.notices.append(f"{archived} archived record(s) match too. `memory_trace` names them.")
    recalled = _answer(call, reach, query, packed)
    recalled.provenance = provenance
    if request.result_mode == "handoff":
        rows = [each.row for each in packed.selected]
        if resumed := pointers.unsaved_work(call, request, rows):
            recalled.pack, recalled.generated = resumed.brief, resumed.generated
    return recalled


def bootstrap(call: Call, request: BootstrapRequest, meaning: Embedding | None) -> Bootstrap:
    """What bears on the task takes turns with what always holds, so that neither crowds the other out."""
    reach = reach_of(call, RecallRequest.model_construct(**vars(request)), any_tool=False)
    query, limit = request.query.strip(), min(_MOST_AT_START, call.settings.max_page)
    matched = ranking.by_query(call, reach, query, limit, meaning) if query else []
    turns = zip_longest([each for each in matched if not each.excluded], ranking.standing(call, reach))
    ranked: dict[int, ranking.Ranked] = {}
    for each in (*(each for turn in turns for each in turn if each), *matched):
        ranked.setdefault(each.row.seq, each)
    waiting = pointers.waiting(call, request, reach)
    why = "It matched the task, or is among the most important records here." if query else _STANDING
    packed = pack(list(ranked.values()), limit, request.budget, why, pointers.say_waiting(waiting))
    return Bootstrap(**vars(_answer(call, reach, query, packed)), waiting=waiting)


def _answer(call: Call, reach: Reach, query: str, packed: Pack) -> Recalled:
    trace_id = recording.record(call, query, reach.project_id, packed.considered)
    record_read(call, "memory_recall", reach.project_id, recall_id=trace_id, selected=len(packed.selected))
    archiving.sweep_if_due(call, reach.spaces)
    items = [Item(**vars(shown(each.row)), score=each.score) for each in packed.selected]
    return Recalled(items=items, pack=packed.text, trace_id=trace_id)
