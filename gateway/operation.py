"""What declares an operation. Each family of operations has an `operations.py` of these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar

from handoff.gateway.access.caller import Scope
from handoff.gateway.handoffs.replies import Reply
from handoff.gateway.request import Request

Asked = TypeVar("Asked", bound=Request)
Replied = TypeVar("Replied", bound=Reply)


class Runs(Enum):
    WRITE = auto()
    READ = auto()
    SCAN = auto()
    """A read whose time can grow with the store. It never runs on the event loop's thread."""
    READ_FIRST = auto()
    """A write that often finds nothing to do, and so starts as a read until it asks for `call.writing()`."""


@dataclass(frozen=True, eq=False)
class Operation(Generic[Asked, Replied]):
    name: str
    summary: str
    request: type[Asked]
    reply: type[Replied]
    scope: Scope
    handler: str
    """`module:function` under `handoff.gateway`. Only named, so that a client need not import the store."""
    runs: Runs = Runs.WRITE

    @property
    def writes(self) -> bool:
        return self.runs in (Runs.WRITE, Runs.READ_FIRST)

    @cached_property
    def run(self) -> Callable[[Any, Asked], Replied]:
        function: Callable[[Any, Asked], Replied] = resolve_name(f"handoff.gateway.{self.handler}")
        return function
