"""Spans for the time that work waited and the time that each agent held it.

A period's start is stored with the row. The move that ends it sends its span, once that move has committed.
"""

from functools import partial
from typing import Any

from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.store.log import Batch
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.tracing.context import SAMPLED
from handoff.gateway.tracing.operations import stored_context
from handoff.gateway.tracing.spans import Span, attributes_of, new_span_id, outlet, transition

_WAITS: dict[str, str] = {State.OPEN: "handoff.wait_for_agent", State.WAITING: "handoff.wait_for_answer"}
_BAD_ENDS = (Action.FAIL, Action.LAPSE, Action.GIVE_UP, Action.EXPIRE)
_BY_THE_CLOCK = (Action.LAPSE, Action.GIVE_UP, Action.EXPIRE)


def turn(batch: Batch, before: HandoffRow, after: HandoffRow, action: Action) -> dict[str, Any]:
    """Ends the periods that a move ends, and returns the columns that begin the next ones."""
    at = min(before.due_at or batch.now, batch.now) if action in _BY_THE_CLOCK else batch.now
    changes: dict[str, Any] = {}
    if after.state != before.state:
        changes["waiting_since"] = at if after.state in _WAITS else None
    if _holding(after) != _holding(before):
        held = after.state in HELD
        changes |= {"held_since": at if held else None, "held_span": new_span_id() if held else None}

    stored = stored_context(after) if changes else None
    if not (stored and stored.flags & SAMPLED and (destination := outlet())):
        return changes
    common = attributes_of(before) | {
        "handoff.ended_by": str(action),
        "handoff.transition": transition(before.state, after.state),
        "error.type": str(action) if action in _BAD_ENDS else None,
    }

    def send(name: str, span_id: str, parent_id: str, since: int, attributes: dict[str, Any]) -> None:
        span = Span(name, stored.at(span_id), parent_id, since * 1000, max(at, since) * 1000, common | attributes)
        batch.after_commit.append(partial(destination.send, span))

    if "waiting_since" in changes and before.waiting_since and before.state in _WAITS:
        send(_WAITS[before.state], new_span_id(), before.held_span or stored.span_id, before.waiting_since, {})
    if "held_span" in changes and before.held_span and before.held_since:
        agent = before.holder_agent
        holder = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.id": agent,
            "gen_ai.agent.name": agent,
            "enduser.id": before.holder,
        }
        send(f"invoke_agent {agent or ''}".strip(), before.held_span, stored.span_id, before.held_since, holder)
    return changes


def _holding(row: HandoffRow) -> tuple[str | None, ...] | None:
    return (row.holder, row.holder_key, row.lease) if row.state in HELD else None
