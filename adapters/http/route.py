"""Where one operation lives."""

import re
from typing import Any, NamedTuple

from handoff.gateway.operation import Operation


class Route(NamedTuple):
    method: str
    path: str
    operation: Operation[Any, Any]
    status: int = 200

    @property
    def path_fields(self) -> list[str]:
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def has_body(self) -> bool:
        return self.method in ("POST", "PATCH", "PUT")
