from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.graph import operations as ops
from handoff.gateway.graph.models import Explanation, GraphChanges


class GraphCalls(Transport):
    def explain(self, handoff_id: str | None = None, **fields: Any) -> Explanation:
        return self.call(ops.EXPLAIN, {"handoff_id": handoff_id, **fields})

    def graph_changes(self, cursor: str | None = None, **fields: Any) -> GraphChanges:
        return self.call(ops.GRAPH_CHANGES, {"cursor": cursor, **fields})
