from handoff.adapters.http.route import Route
from handoff.gateway.memory.conflicts import operations as conflicts
from handoff.gateway.memory.keeping import operations as keeping
from handoff.gateway.memory.reasoning import operations as reasoning
from handoff.gateway.memory.recall import operations as recall
from handoff.gateway.memory.traces import operations as traces

_ALL, _ONE = "/memory/records", "/memory/records/{memory_id}"

ROUTES: tuple[Route, ...] = (
    Route("POST", _ALL, keeping.MEMORY_REMEMBER),
    Route("GET", _ALL, keeping.MEMORY_LIST),
    Route("GET", _ONE, keeping.MEMORY_GET),
    Route("PATCH", _ONE, keeping.MEMORY_UPDATE),
    Route("DELETE", _ONE, keeping.MEMORY_FORGET),
    Route("POST", f"{_ONE}/review", keeping.MEMORY_REVIEW),
    Route("POST", "/memory/recall", recall.MEMORY_RECALL),
    Route("POST", "/memory/bootstrap", recall.CONTINUITY_BOOTSTRAP),
    Route("POST", "/memory/reflect", reasoning.MEMORY_REFLECT),
    Route("GET", "/memory/conflicts", conflicts.MEMORY_CONFLICTS),
    Route("POST", "/memory/conflicts/{conflict_id}/resolve", conflicts.MEMORY_RESOLVE_CONFLICT),
    Route("GET", "/memory/traces", traces.MEMORY_TRACES),
    Route("GET", "/memory/traces/{trace_id}", traces.MEMORY_TRACE),
    Route("POST", "/memory/traces/{trace_id}/feedback", traces.MEMORY_FEEDBACK),
    Route("GET", "/memory/cases", traces.MEMORY_CASES),
)
