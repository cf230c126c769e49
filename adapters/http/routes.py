"""Where each operation lives. The server, the OpenAPI document and the client all read this table."""

import re
from typing import Any, NamedTuple

from handoff.gateway import operations as ops

_ALL, _ONE = "/memory/handoffs", "/memory/handoffs/{handoff_id}"


class Route(NamedTuple):
    method: str
    path: str
    operation: ops.Operation[Any, Any]
    status: int = 200

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH", "PUT")


ROUTES = (
    Route("POST", _ALL, ops.CREATE, 201),
    Route("GET", _ALL, ops.LIST),
    Route("POST", f"{_ALL}/search", ops.SEARCH),
    Route("GET", _ONE, ops.GET),
    Route("PATCH", _ONE, ops.UPDATE),
    Route("DELETE", _ONE, ops.DELETE),
    *(Route("POST", f"{_ONE}/{each.name}", each) for each in (ops.RESUME, ops.PEEK, *ops.ACTIONS.values())),
    Route("POST", f"{_ALL}/resume", ops.RESUME),
    Route("POST", f"{_ALL}/peek", ops.PEEK),
    Route("GET", "/whoami", ops.WHOAMI),
    Route("GET", "/audit", ops.AUDIT),
    Route("POST", "/tokens", ops.TOKEN_CREATE, 201),
    Route("POST", "/projects/{project_id}/repositories", ops.PROJECT_LINK),
)
"""Where an operation has two routes, the one with more in its path comes first."""
