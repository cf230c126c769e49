"""Handoff carries unfinished work from one agent to the next. These are the public names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from handoff.gateway import errors
from handoff.gateway.errors import HandoffError

if TYPE_CHECKING:
    from handoff.adapters.http.client import Client
    from handoff.adapters.workers.job import Job
    from handoff.adapters.workers.worker import Worker
    from handoff.gateway.handoffs.replies import Created, Handoff, Header, Page, Receipt, Resumed
    from handoff.gateway.workers.models import Claimed

__all__ = [
    "Claimed",
    "Client",
    "Created",
    "Handoff",
    "HandoffError",
    "Header",
    "Job",
    "Page",
    "Receipt",
    "Resumed",
    "Worker",
    "errors",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command line starts without pydantic and httpx.
    if name not in __all__:
        raise AttributeError(f"module 'handoff' has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "handoff.gateway.handoffs.replies")), name)


_MODULES = {
    "Claimed": "handoff.gateway.workers.models",
    "Client": "handoff.adapters.http.client",
    "Job": "handoff.adapters.workers.job",
    "Worker": "handoff.adapters.workers.worker",
}
