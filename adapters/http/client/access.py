from collections.abc import Mapping
from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.access import operations as ops
from handoff.gateway.access.models import Identity, Linked, NewToken


class AccessCalls(Transport):
    def whoami(self) -> Identity:
        return self.call(ops.WHOAMI, {})

    def project_link(self, project_id: str, repository: Mapping[str, Any]) -> Linked:
        return self.call(ops.PROJECT_LINK, {"project_id": project_id, "repository": repository})

    def token_create(self, subject: str, **fields: Any) -> NewToken:
        return self.call(ops.TOKEN_CREATE, {"subject": subject, **fields})
