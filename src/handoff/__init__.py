"""Handoff carries unfinished work from one agent to the next. These are the public names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from handoff.gateway import errors
from handoff.gateway.errors import HandoffError

if TYPE_CHECKING:
    from handoff.adapters.http.client import Client
    from handoff.gateway.handoffs.replies import Created, Handoff, Header, Page, Receipt, Resumed

__all__ = ["Client", "Created", "Handoff", "HandoffError", "Header", "Page", "Receipt", "Resumed", "errors"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without pydantic and httpx.
    if name not in __all__:
        raise AttributeError(f"module 'handoff' has no attribute {name!r}")
    return getattr(import_module("handoff.adapters.http.client" if name == "Client" else _REPLIES), name)


_REPLIES = "handoff.gateway.handoffs.replies"
