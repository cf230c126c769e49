"""For an operation that waits on something slow, such as a language model, between its transactions."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from handoff.gateway.memory.reasoning.provider import Reasoner


@dataclass(frozen=True)
class Steps:
    """What the dispatcher gives to a function `async (steps, request) -> reply`, once the request is admitted."""

    run: Callable[..., Awaitable[Any]]
    """`run(handler, runs, *more)` calls `handler(call, request, *more)` in one transaction of the caller's."""
    handle: Callable[..., Awaitable[Any]]
    """`handle(*more)` does so with the operation's own handler."""
    model: Reasoner | None
    rules: Reasoner
    notices: list[str]
