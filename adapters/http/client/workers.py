from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.workers import operations as ops
from handoff.gateway.workers.models import Affected, Claimed


class WorkerCalls(Transport):
    def claim(self, *, wait: float | None = None, **fields: Any) -> Claimed:
        return self.call(ops.CLAIM, {"wait": wait, **fields})

    def bulk_cancel(self, **filters: Any) -> Affected:
        return self.call(ops.BULK_CANCEL, filters)

    def bulk_retry(self, **filters: Any) -> Affected:
        return self.call(ops.BULK_RETRY, filters)
