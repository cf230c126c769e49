"""What the doors share in tracing: context from the environment, and which of a client's ids a span may hold."""

import os

from handoff.gateway.telemetry.context import current_door, parse

TRACE_FIELDS = ("traceparent", "tracestate")


def outgoing_context() -> dict[str, str]:
    """Headers that name the trace which this code runs in, or else the one that this process was started in."""
    caller = current_door().caller or parse(os.environ.get("TRACEPARENT"), os.environ.get("TRACESTATE"))
    return caller.headers if caller else {}
