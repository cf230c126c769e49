"""Finished spans, and where they go.

A span's trace is known only once its operation has found a handoff, and a period's span ends in another process than
it began in. So spans are described here when they are over, instead of being started through a tracer.
"""

import secrets
import sys
from typing import Any, NamedTuple, Protocol

from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.tracing.context import TraceIds
from handoff.gateway.tracing.ids import plain_id


class Span(NamedTuple):
    name: str
    ids: TraceIds
    parent_id: str | None
    start_ns: int
    end_ns: int
    attributes: dict[str, Any]
    """Those that are None are left out. `error.type` marks the span as failed."""
    serves_request: bool = False
    link: TraceIds | None = None


class Outlet(Protocol):
    def samples(self, trace_id: str, parent: TraceIds | None, name: str) -> bool: ...

    def send(self, span: Span) -> None: ...


outlets: list[Outlet] = []


def outlet() -> Outlet | None:
    """The one that `start_exporting` opened, or else the tracer provider of a program that embeds the gateway."""
    if outlets:
        return outlets[-1]
    if "opentelemetry.sdk.trace" not in sys.modules:
        return None
    from handoff.gateway.tracing.sdk import hosts_outlet

    return hosts_outlet()


def new_span_id() -> str:
    return secrets.token_hex(8)


def attributes_of(row: HandoffRow) -> dict[str, Any]:
    return {
        "handoff.id": row.id,
        "handoff.chain_id": row.chain_id,
        "handoff.project_id": row.project_id,
        "handoff.source_agent": row.token_agent or row.claimed_agent,
        "handoff.target_agent": row.target_agent,
        "gen_ai.conversation.id": plain_id(row.thread_id),
    }


def transition(before: str | None, after: str) -> str:
    return f"{before or 'new'}->{after}"
