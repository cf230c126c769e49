"""What a handler is given: the transaction, the caller, and ways to tell the dispatcher what happened."""

from collections.abc import Callable
from typing import Any, Literal, get_args

from handoff.gateway.access.caller import Caller
from handoff.gateway.access.models import Project
from handoff.gateway.json_input import dump_json
from handoff.gateway.settings import Settings
from handoff.gateway.store.keys import Key
from handoff.gateway.store.log import Batch
from handoff.gateway.store.sql import Transaction
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.tracing.operations import OperationSpan, stored_context

Look = Literal[
    "read", "search", "list", "trace", "link_read", "refused",
    "memory_get", "memory_list", "memory_recall", "memory_trace", "memory_traces", "memory_conflicts", "memory_cases",
]  # fmt: skip
LOOKS: frozenset[Look] = frozenset(get_args(Look))
"""The events that change nothing. They are logged a moment after their reply."""
STREAM = "stream"
"""The event of one more group of a stream's pieces. It orders and announces them, and trails leave it out."""


class NeedsWriting(Exception):
    """Raised by a read that finds it has something to commit. The dispatcher runs it again as a write."""


class Call:
    def __init__(
        self, tx: Transaction, caller: Caller, settings: Settings, key: Key, trace: OperationSpan | None
    ) -> None:
        self.tx = tx
        self.caller = caller
        self.settings = settings
        self.key = key
        self.trace = trace
        self.notices: list[str] = []
        self.reads: list[dict[str, Any]] = []
        self.afterwards: list[Callable[[Write], None]] = []
        """A read's bookkeeping, committed before its reply. The read itself never holds the write lock."""
        self.handoff: HandoffRow | None = None
        """The handoff that the call turned out to be about, for its span and for the record of a refusal."""
        self.projects: list[Project] | None = None
        self.stored: list[tuple[HandoffRow, int, bool]] = []
        """For the quota: each handoff that grew, by how many bytes, and whether it is new."""
        self.awaited: tuple[str, ...] = ()
        """Set to topics of the feed when a patient caller would rather wait than have this reply."""
        self.awaited_until: int | None = None
        """A time at which to look again even if nothing has changed."""

    def record_read(self, action: Look, row: HandoffRow | None = None, **detail: Any) -> None:
        self.reads.append(describe(self.caller, self.trace, action, row, detail) | {"at": self.tx.now})

    def writing(self) -> "Write":
        raise NeedsWriting


class Write(Call):
    tx: Batch

    def record(self, action: str, row: HandoffRow | None, detail: dict[str, Any], **columns: Any) -> int:
        return self.tx.append(**describe(self.caller, self.trace, action, row, detail) | columns)

    def writing(self) -> "Write":
        return self


def describe(
    caller: Caller, trace: OperationSpan | None, action: str, row: HandoffRow | None, detail: dict[str, Any]
) -> dict[str, Any]:
    """An event's columns."""
    detail = {name: value for name, value in detail.items() if value is not None}
    event: dict[str, Any] = {"action": action, "detail": dump_json(detail) if detail else None}
    if caller.subject:
        event |= {"subject": caller.subject, "agent": caller.agent, "door": caller.door}
    if ids := trace.ids(row) if trace else row and stored_context(row):
        event |= {"trace_id": ids.trace_id, "span_id": ids.span_id}
    if row:
        event |= {"project_id": row.project_id, "handoff_id": row.id, "chain_id": row.chain_id, "version": row.version}
    return event
