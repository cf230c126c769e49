from collections.abc import Mapping
from typing import Any

from handoff.adapters.http.transport import Transport
from handoff.gateway.access import operations as ops
from handoff.gateway.access.models import (
    Identity,
    Linked,
    Members,
    NewProject,
    NewToken,
    Offboarded,
    Projects,
    Tokens,
    TokensRevoked,
)


class AccessCalls(Transport):
    def whoami(self) -> Identity:
        return self.call(ops.WHOAMI, {})

    def project_link(self, project_id: str, repository: Mapping[str, Any]) -> Linked:
        return self.call(ops.PROJECT_LINK, {"project_id": project_id, "repository": repository})

    def token_create(self, subject: str | None = None, **fields: Any) -> NewToken:
        return self.call(ops.TOKEN_CREATE, {"subject": subject, **fields})

    def token_list(self, **fields: Any) -> Tokens:
        return self.call(ops.TOKEN_LIST, fields)

    def token_revoke(self, token_id: str | None = None, **fields: Any) -> TokensRevoked:
        return self.call(ops.TOKEN_REVOKE, {"token_id": token_id, **fields})

    def project_create(self, name: str, **fields: Any) -> NewProject:
        return self.call(ops.PROJECT_CREATE, {"name": name, **fields})

    def project_list(self, **fields: Any) -> Projects:
        return self.call(ops.PROJECT_LIST, fields)

    def member_add(self, **fields: Any) -> Members:
        """`subject`, `email` and `group` each take one or a list."""
        return self.call(ops.MEMBER_ADD, fields)

    def member_list(self, **fields: Any) -> Members:
        return self.call(ops.MEMBER_LIST, fields)

    def member_remove(self, **fields: Any) -> Members:
        return self.call(ops.MEMBER_REMOVE, fields)

    def offboard(self, subject: str, **fields: Any) -> Offboarded:
        return self.call(ops.OFFBOARD, {"subject": subject, **fields})
