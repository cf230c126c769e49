from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.audit import operations as ops
from handoff.gateway.audit.models import AuditPage, Verdict


class AuditCalls(Transport):
    def audit(self, handoff_id: str | None = None, **fields: Any) -> AuditPage:
        return self._about(ops.AUDIT, handoff_id, fields)

    def audit_verify(self, handoff_id: str | None = None, **fields: Any) -> Verdict:
        return self._about(ops.AUDIT_VERIFY, handoff_id, fields)
