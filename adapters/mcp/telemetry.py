"""Keeps content out of the SDK's spans and logs, which quote requests and exceptions."""

import logging
import re
import traceback
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from opentelemetry import context, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

_SDK_LOGGERS = ("mcp.server.", "mcp.shared.")
_PLACEHOLDER = re.compile(r"%[rsd]")


async def continue_trace(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Stands in for the SDK's span middleware: the operation's own span joins the trace that `_meta` names."""
    traceparent = (ctx.meta or {}).get("traceparent")
    parent = TraceContextTextMapPropagator().extract({"traceparent": str(traceparent)})
    if not trace.get_current_span(parent).get_span_context().is_valid:
        return await call_next(ctx)
    token = context.attach(parent)
    try:
        return await call_next(ctx)
    finally:
        context.detach(token)


def censor_sdk_logs() -> None:
    # A filter applies only to the logger that it is on, not to those below it.
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_SDK_LOGGERS):
            logging.getLogger(name).addFilter(_without_values)


def _without_values(record: logging.LogRecord) -> bool:
    """Keeps what happened and where."""
    if record.args:
        record.msg, record.args = _PLACEHOLDER.sub("...", str(record.msg)), None
    if record.exc_info:
        _, error, frames = record.exc_info
        record.exc_info, record.exc_text = None, f"{type(error).__name__} in:\n{''.join(traceback.format_tb(frames))}"
    return True
