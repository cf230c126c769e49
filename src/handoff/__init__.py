"""Handoff carries unfinished work from one agent to the next. These are the public names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Where git makes no symbolic links, as on Windows, each link in a checkout is a plain file.
if os.path.isfile(os.path.join(__path__[0], "gateway")):
    __path__.append(os.path.dirname(os.path.dirname(__path__[0])))

from handoff.gateway.base import errors
from handoff.gateway.base.errors import HandoffError

if TYPE_CHECKING:
    from handoff.adapters.client.client import Client
    from handoff.adapters.client.job import Job
    from handoff.adapters.client.worker import Worker
    from handoff.gateway.actions.api import Claimed
    from handoff.gateway.handoffs.api import Created, Handoff, Header, Page, Receipt, Resumed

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
    return getattr(import_module(_MODULES.get(name, "handoff.gateway.handoffs.api")), name)


_MODULES = {
    "Claimed": "handoff.gateway.actions.api",
    "Client": "handoff.adapters.client.client",
    "Job": "handoff.adapters.client.job",
    "Worker": "handoff.adapters.client.worker",
}
