from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.memory.conflicts import operations as conflicts
from handoff.gateway.memory.keeping import operations as keeping
from handoff.gateway.memory.reasoning import operations as reasoning
from handoff.gateway.memory.recall import operations as recall
from handoff.gateway.memory.records import Saved
from handoff.gateway.memory.traces import operations as traces


class MemoryCalls(Transport):
    def memory_remember(self, content: str, **fields: Any) -> Saved:
        return self.call(keeping.MEMORY_REMEMBER, {"content": content, **fields})

    def memory_get(self, memory_id: str, **fields: Any) -> keeping.Shown:
        return self.call(keeping.MEMORY_GET, {"memory_id": memory_id, **fields})

    def memory_list(self, **fields: Any) -> keeping.Memories:
        return self.call(keeping.MEMORY_LIST, fields)

    def memory_update(self, memory_id: str, **fields: Any) -> Saved:
        return self.call(keeping.MEMORY_UPDATE, {"memory_id": memory_id, **fields})

    def memory_review(self, memory_id: str, decision: str, **fields: Any) -> Saved:
        return self.call(keeping.MEMORY_REVIEW, {"memory_id": memory_id, "decision": decision, **fields})

    def memory_forget(self, memory_id: str, **fields: Any) -> keeping.Forgotten:
        return self.call(keeping.MEMORY_FORGET, {"memory_id": memory_id, **fields})

    def memory_recall(self, query: str = "", **fields: Any) -> recall.Recalled:
        return self.call(recall.MEMORY_RECALL, {"query": query, **fields})

    def continuity_bootstrap(self, query: str = "", **fields: Any) -> recall.Bootstrap:
        return self.call(recall.CONTINUITY_BOOTSTRAP, {"query": query, **fields})

    def memory_reflect(self, **fields: Any) -> reasoning.Reflected:
        return self.call(reasoning.MEMORY_REFLECT, fields)

    def memory_conflicts(self, **fields: Any) -> conflicts.Conflicts:
        return self.call(conflicts.MEMORY_CONFLICTS, fields)

    def memory_resolve_conflict(self, conflict_id: str, resolution: str, **fields: Any) -> conflicts.Resolved:
        arguments = {"conflict_id": conflict_id, "resolution": resolution, **fields}
        return self.call(conflicts.MEMORY_RESOLVE_CONFLICT, arguments)

    def memory_trace(self, trace_id: str, **fields: Any) -> traces.Explained:
        return self.call(traces.MEMORY_TRACE, {"trace_id": trace_id, **fields})

    def memory_traces(self, **fields: Any) -> traces.Traces:
        return self.call(traces.MEMORY_TRACES, fields)

    def memory_feedback(self, trace_id: str, helpful: bool, **fields: Any) -> traces.Noted:
        return self.call(traces.MEMORY_FEEDBACK, {"trace_id": trace_id, "helpful": helpful, **fields})

    def memory_cases(self, **fields: Any) -> traces.Cases:
        return self.call(traces.MEMORY_CASES, fields)
