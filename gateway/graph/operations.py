from typing import Any

from handoff.gateway.operation import Operation

PUBLIC: tuple[Operation[Any, Any], ...] = ()
