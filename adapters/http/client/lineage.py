from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.lineage import operations as ops
from handoff.gateway.lineage.models import Diff, Trace


class LineageCalls(Transport):
    def trace(self, handoff_id: str, **fields: Any) -> Trace:
        return self._about(ops.TRACE, handoff_id, fields)

    def diff(self, handoff_id: str, **fields: Any) -> Diff:
        return self._about(ops.DIFF, handoff_id, fields)
