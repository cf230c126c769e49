"""The CLI and the stdio server run on the caller's machine, so they can say which one it is."""

import platform
from collections.abc import Mapping
from typing import Any

_ASK_ABOUT_THE_HOST = ("memory_recall", "continuity_bootstrap")
_TAKE_A_SCOPE = ("memory_remember", "memory_resolve_conflict")


def with_host(operation: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A host that the caller names stands."""
    field = None
    if operation in _ASK_ABOUT_THE_HOST:
        field = "host"
    elif operation in _TAKE_A_SCOPE and arguments.get("scope") == "host":
        field = "scope_id"
    return {**arguments, field: arguments.get(field) or platform.node() or None} if field else dict(arguments)
