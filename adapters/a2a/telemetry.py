"""An A2A request's trace context, and its spans' attributes by OpenTelemetry's conventions for A2A."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from handoff.adapters.a2a.context import CURRENT_VERSION, Context
from handoff.adapters.a2a.params import Json
from handoff.adapters.a2a.rendering import TASK_STATES
from handoff.gateway.handoffs.lifecycle import State
from handoff.gateway.telemetry.context import calling_from, note_door, parse, plain_id

_MOST_REFERENCES = 16
# A superseded task has its successor's state, which the span does not know.
_OWN_STATES = {state: name for state, name in TASK_STATES.items() if state is not State.SUPERSEDED}
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@contextmanager
def traced(method: str, params: Json, context: Context) -> Iterator[None]:
    """Put a request in its caller's trace. `params` are not yet validated. Metadata outranks headers, which a proxy on
    the way may have replaced."""
    message = _object(params.get("message"))
    carriers = (_object(params.get("metadata")), _object(message.get("metadata")), context.trace_context or {})
    carrier = next((each for each in carriers if each and parse(each.get("traceparent"))), {})
    references = message.get("referenceTaskIds")
    attributes = {
        "a2a.method.name": method,
        "a2a.protocol.version": "0.3" if context.legacy else CURRENT_VERSION,
        "a2a.tenant": context.agent and plain_id("/".join(context.agent)),
        "a2a.task.id": _uuid(message.get("taskId") or params.get("taskId") or params.get("id"))
        or (lambda handoff_id, state: handoff_id),
        "a2a.task.state": lambda handoff_id, state: _OWN_STATES.get(state),
        "a2a.message.id": plain_id(message.get("messageId") or message.get("message_id")),
        "a2a.message.reference_task_ids": isinstance(references, list)
        and tuple(filter(None, map(plain_id, references[:_MOST_REFERENCES]))),
    }
    with calling_from(carrier.get("traceparent"), carrier.get("tracestate")):
        note_door(method, **{name: value for name, value in attributes.items() if value})
        yield


def _uuid(reference: Any) -> str | None:
    """A task may also be asked for by its name, which is content."""
    return reference if isinstance(reference, str) and _UUID.fullmatch(reference) else None


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}
