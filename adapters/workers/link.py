"""How a worker reaches its gateway, and outlasts the gateway's absence."""

import logging
import random
import threading
from collections.abc import Mapping
from typing import Any, Protocol

from handoff.gateway.errors import RateLimited, Unavailable
from handoff.gateway.operation import Operation, Replied

logger = logging.getLogger("handoff.worker")

WAIT_SECONDS = 20
"""For each waiting call: shorter than the idle timeout of common proxies."""

_FIRST_PAUSE, _LONGEST_PAUSE = 0.1, 5


class Link(Protocol):
    """A `Client` is one."""

    def call(self, operation: Operation[Any, Replied], arguments: Mapping[str, Any]) -> Replied: ...


def persist(
    link: Link, operation: Operation[Any, Replied], arguments: Mapping[str, Any], until: threading.Event
) -> Replied:
    """Repeats the call while the gateway is away. Once `until` is set, the error is raised instead."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return link.call(operation, arguments)
        except (Unavailable, RateLimited) as absence:
            if pause == _FIRST_PAUSE and not until.is_set():
                logger.warning("%s Trying `%s` again until it answers.", absence.message, operation.name)
            if until.wait(pause * random.uniform(0.5, 1)):
                raise
            pause = min(2 * pause, _LONGEST_PAUSE)
