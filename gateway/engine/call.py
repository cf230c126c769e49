"""What a handler is given: the transaction, the caller, and ways to tell the dispatcher what happened."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Concatenate, Literal, ParamSpec, Protocol, Self, TypeVar, get_args

from handoff.gateway.base.caller import Caller
from handoff.gateway.base.confirmation import Confirmable
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.operation import Runs
from handoff.gateway.base.settings import Settings
from handoff.gateway.store.keys import Key
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.telemetry.spans import OperationSpan, stored_context

ReadAction = Literal[
    "read", "search", "list", "trace", "link_read", "refused",
    "memory_get", "memory_list", "memory_recall", "memory_trace", "memory_traces", "memory_conflicts", "memory_cases",
]  # fmt: skip
READ_ACTIONS: frozenset[ReadAction] = frozenset(get_args(ReadAction))
"""The events that change nothing. They are logged a moment after their reply."""
STREAM = "stream"
"""The event of one more group of a stream's pieces. It orders and announces them, and trails leave it out."""


class NeedsWriting(Exception):
    """Raised by a read that finds it has something to commit. The dispatcher runs it again as a write."""


class Finisher(Protocol):
    def finish(self, write: "Write") -> None: ...


Finishing = TypeVar("Finishing", bound=Finisher)
Value = TypeVar("Value")
More = ParamSpec("More")


@dataclass(slots=True)
class Effects:
    """What a handler has asked for besides its reply. Only the dispatcher reads it."""

    notices: list[str] = field(default_factory=list)
    finishers: dict[type, Any] = field(default_factory=dict)
    reads: list[dict[str, Any]] = field(default_factory=list)
    deferred_writes: list[Callable[["Write"], None]] = field(default_factory=list)
    if_unwritten: str = "The store cannot be written just now, so no trace of this was kept."
    blocking_work: list[Callable[[], None]] = field(default_factory=list)
    handoff: HandoffRow | None = None
    topics: tuple[str, ...] = ()
    wake_at: int | None = None


class Call:
    """One run of a handler, in a read transaction."""

    def __init__(
        self, tx: Transaction, caller: Caller, settings: Settings, key: Key, trace: OperationSpan | None
    ) -> None:
        self.tx, self.caller, self.settings, self.key, self.trace = tx, caller, settings, key, trace
        self.effects = Effects()
        self.prepared: Any = None
        """What the operation's `prepares` function gave, if it has one."""
        self._cached: dict[Callable[[Call], Any], Any] = {}

    def add_notice(self, *notices: str, first: bool = False) -> None:
        """Tell the caller something beside the reply."""
        place = 0 if first else len(self.effects.notices)
        self.effects.notices[place:place] = notices

    def announce(self, request: Confirmable, effects: Iterable[str] = (), *, evident: Iterable[str] = ()) -> None:
        """Have harmful effects confirmed, or else give them as notices. A refusal undoes what the handler has written.

        What is `evident` from a program's own request or reply is only confirmed.
        """
        said = list(dict.fromkeys(effects))
        request.confirm(*evident, *said)
        if request.confirmed_effects is None:
            self.add_notice(*said)

    def record_read(
        self, action: ReadAction, row: HandoffRow | None = None, *, in_project: str | None = None, **detail: Any
    ) -> None:
        """Log a read in the audit trail: that of the row's project, or of `in_project`."""
        place = {"at": self.tx.now} | ({"project_id": in_project} if in_project else {})
        self.effects.reads.append(event_columns(self.caller, self.trace, action, row, detail) | place)

    def defer(self, work: Callable[["Write"], None], *, if_unwritten: str | None = None) -> None:
        """Run `work` before the reply, in a transaction of its own, so that this one need not hold the write lock.
        `if_unwritten` is the notice for a store that cannot be written by then."""
        self.effects.if_unwritten = if_unwritten or self.effects.if_unwritten
        self.effects.deferred_writes.append(work)

    def defer_blocking(self, work: Callable[[], None]) -> None:
        """Run `work` after those transactions, in a thread of its own and outside any."""
        self.effects.blocking_work.append(work)

    @property
    def handoff(self) -> HandoffRow | None:
        return self.effects.handoff

    def about(self, row: HandoffRow | None) -> None:
        """Name the handoff that the call is about, for its span and for the record of a refusal."""
        self.effects.handoff = row

    @property
    def will_wait(self) -> bool:
        return bool(self.effects.topics)

    def wait_for(self, *topics: str, until: int | None = None) -> None:
        """If the caller asked to wait, run again after a change in one of the feed's topics, or at the time `until`."""
        self.effects.topics, self.effects.wake_at = topics, until

    def cached(self, load: Callable[["Call"], Value]) -> Value:
        """Return what `load` gives for this call, which it works out once."""
        if load not in self._cached:
            self._cached[load] = load(self)
        value: Value = self._cached[load]
        return value

    def uncache(self, load: Callable[["Call"], Any]) -> None:
        self._cached.pop(load, None)

    def acting_as(self, caller: Caller, *, shares_notices: bool = False) -> Self:
        """Return a call in the same transaction with another's rights."""
        acting = type(self)(self.tx, caller, self.settings, self.key, self.trace)
        acting.effects = Effects(self.effects.notices if shares_notices else [], self.effects.finishers)
        return acting

    def writing(self) -> "Write":
        """Return this call as a write. If it began as a read, the dispatcher starts it again as one."""
        raise NeedsWriting


class Write(Call):
    """One run of a handler, under the store's write lock."""

    tx: Batch

    def record(self, action: str, row: HandoffRow | None, detail: dict[str, Any], **columns: Any) -> int:
        """Append an event to the log, and return its number."""
        return self.tx.append(**event_columns(self.caller, self.trace, action, row, detail) | columns)

    def at_end(self, kind: type[Finishing]) -> Finishing:
        """Return the operation's one instance of `kind`, whose `finish` runs after the handler and may refuse it."""
        if kind not in self.effects.finishers:
            self.effects.finishers[kind] = kind()
        finisher: Finishing = self.effects.finishers[kind]
        return finisher

    def writing(self) -> "Write":
        return self


def event_columns(
    caller: Caller, trace: OperationSpan | None, action: str, row: HandoffRow | None, detail: dict[str, Any]
) -> dict[str, Any]:
    """Return the columns of an event by this caller."""
    detail = {name: value for name, value in detail.items() if value is not None}
    event: dict[str, Any] = {"action": action, "detail": dump_json(detail) if detail else None}
    if caller.subject:
        event |= {"subject": caller.subject, "agent": caller.agent, "door": caller.door}
    if ids := trace.ids(row) if trace else row and stored_context(row):
        event |= {"trace_id": ids.trace_id, "span_id": ids.span_id}
    if row:
        event |= {"project_id": row.project_id, "handoff_id": row.id, "chain_id": row.chain_id, "version": row.version}
    return event


class AsyncContext(Protocol):
    """What an orchestrator is given in place of a call, as it runs between transactions."""

    notices: list[str]

    async def run(
        self, step: Callable[Concatenate[Any, Any, More], Value], runs: Runs, /, *more: More.args, **named: More.kwargs
    ) -> Value:
        """Call `step(call, request, *more)` in one transaction of the caller's."""

    def shared(self, make: Callable[[Any], Value]) -> Value:
        """Return the gateway's one instance of a service."""
