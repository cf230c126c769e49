"""What declares an operation. Each family of operations has an `api.py` of these."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

from handoff.gateway.base.caller import Scope
from handoff.gateway.base.models import Reply, Request

Asked = TypeVar("Asked", bound=Request)
Replied = TypeVar("Replied", bound=Reply)


class Runs(Enum):
    WRITE = auto()
    READ = auto()
    SCAN = auto()
    """A read whose time can grow with the store. It never runs on the event loop's thread."""
    READ_FIRST = auto()
    """A write that often finds nothing to do, and so starts as a read until it asks for `call.writing()`."""


class Traced(Enum):
    """Where an operation's span goes."""

    WITH_HANDOFF = auto()
    WITH_CALLER = auto()
    """In the caller's trace, with a link to the handoff's, which polling would bury and stretch."""
    ON_MOVES = auto()
    """Only where it moves a handoff. This suits polls, jobs and the steps of a stream."""


@dataclass(frozen=True, eq=False)
class Operation(Generic[Asked, Replied]):
    """A public operation, which has a route, a client method and a command. `handles` binds its handler."""

    name: str
    summary: str
    request: type[Asked]
    reply: type[Replied]
    scope: Scope
    runs: Runs = Runs.WRITE
    traced: Traced | None = None
    erases: bool = False
    """It wipes the store's files after its commit, so it runs to its end even if its caller leaves."""
    for_people: bool = False
    """No door for agents offers it."""

    @property
    def writes(self) -> bool:
        return self.runs in (Runs.WRITE, Runs.READ_FIRST)

    @property
    def tracing(self) -> Traced:
        return self.traced or (Traced.WITH_HANDOFF if self.writes else Traced.WITH_CALLER)


class InternalOperation(Operation[Asked, Replied]):
    """An operation that only adapters and jobs call. No caller can name it, and no release promises it."""

    @property
    def tracing(self) -> Traced:
        return self.traced or Traced.ON_MOVES
