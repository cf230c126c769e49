from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.sessions import operations as ops
from handoff.gateway.sessions.models import Greeting


class SessionCalls(Transport):
    def session_start(self, session_id: str | None = None, **fields: Any) -> Greeting:
        return self.call(ops.SESSION_START, {"session_id": session_id, **fields})
