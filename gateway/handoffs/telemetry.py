"""What a handoff's moves add to traces and metrics, such as spans for the time that it waited and was held.

A period's start is stored with the row. The move that ends it sends its span, once that move has committed.
"""

from functools import partial
from typing import TYPE_CHECKING, Any

from handoff.gateway.base.models import SECOND
from handoff.gateway.handoffs.lifecycle import HELD, Action, State
from handoff.gateway.store.log import Batch
from handoff.gateway.store.tables import HandoffRow
from handoff.gateway.telemetry import metrics
from handoff.gateway.telemetry.context import SAMPLED, Span, parse
from handoff.gateway.telemetry.spans import attributes_of, new_span_id, outlet, stored_context, transition

if TYPE_CHECKING:
    from handoff.gateway.engine.call import Call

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
            "handoff.called_by": before.called_by,
            "gen_ai.usage.input_tokens": before.input_tokens,
            "gen_ai.usage.output_tokens": before.output_tokens,
        }
        send(f"invoke_agent {agent or ''}".strip(), before.held_span, stored.span_id, before.held_since, holder)
    return changes


def send_period(batch: Batch, row: HandoffRow, name: str, since: int, attributes: dict[str, Any]) -> None:
    """Add a span that ends now to the handoff's trace, once the batch has committed."""
    stored = stored_context(row)
    if stored and stored.flags & SAMPLED and (destination := outlet()):
        about = attributes_of(row) | {"handoff.called_by": row.called_by or row.author} | attributes
        span = Span(name, stored.at(new_span_id()), stored.span_id, since * 1000, max(batch.now, since) * 1000, about)
        batch.after_commit.append(partial(destination.send, span))


def _holding(row: HandoffRow) -> tuple[str | None, ...] | None:
    return (row.holder, row.holder_key, row.lease) if row.state in HELD else None


def onward_context(call: "Call", row: "HandoffRow") -> dict[str, str]:
    """`traceparent` and `tracestate` for whoever now holds the row or is told of it. Empty if it is in no trace."""
    from handoff.gateway.telemetry.spans import outlet

    stored = parse(row.traceparent, row.tracestate)
    if not stored:
        return {}
    # A gateway that sends no spans must not give out a parent that will never arrive.
    return (stored.at(row.held_span) if row.held_span and outlet() else stored).headers


def move_committed(
    action: str, from_state: str | None, to_state: str, row: HandoffRow, now: int, undelivered: bool = False
) -> None:
    """Count a move in the metrics. `from_state` is None for a new handoff."""
    if from_state == to_state:
        return
    metrics.record(metrics.TRANSITIONS, 1, str(to_state))
    age = max(0, now - row.created_at) / SECOND
    if action == Action.RESUME and not (row.lapses or undelivered):
        metrics.record(metrics.TIME_TO_ACCEPT, age)
    elif action == Action.COMPLETE:
        metrics.record(metrics.TIME_TO_COMPLETE, age)
    elif action == Action.EXPIRE:
        metrics.record(metrics.EXPIRIES, 1)
    elif action in (Action.LAPSE, Action.GIVE_UP):
        metrics.record(metrics.LAPSES, 1)
