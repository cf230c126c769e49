from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.sharing import operations as ops
from handoff.gateway.sharing.models import Links, Shared


class SharingCalls(Transport):
    def share(self, handoff_id: str, **fields: Any) -> Shared:
        return self._about(ops.SHARE, handoff_id, fields).reached_by(self.url)

    def revoke(self, handoff_id: str, **fields: Any) -> Links:
        return self._about(ops.REVOKE, handoff_id, fields)

    def link_list(self, handoff_id: str | None = None, **fields: Any) -> Links:
        return self._about(ops.LINK_LIST, handoff_id, fields)
