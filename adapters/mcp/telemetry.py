"""MCP's trace context and attributes, in place of the SDK's spans and logs, which quote requests and exceptions."""

import logging
import re
import traceback
from typing import Any

from mcp.server.context import CallNext, HandlerResult, ServerRequestContext

from handoff.gateway.telemetry.context import calling_from, note_door, plain_id

_SDK_LOGGERS = ("mcp.server.", "mcp.shared.")
_PLACEHOLDER = re.compile(r"%[rsd]")


async def continue_trace(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    """Stands in for the SDK's span middleware: the operation's own span is described as MCP's conventions ask."""
    meta = ctx.meta or {}
    attributes = {
        "mcp.method.name": ctx.method,  # Only a known method reaches an operation, and so a span.
        "mcp.protocol.version": plain_id(ctx.protocol_version),
        "jsonrpc.request.id": plain_id(ctx.request_id),
        "network.transport": "pipe" if ctx.request is None else "tcp",
    }
    with calling_from(meta.get("traceparent"), meta.get("tracestate")):
        note_door(ctx.method, **attributes)
        return await call_next(ctx)


def note_tool(name: str) -> None:
    note_door(f"tools/call {name}", **{"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name})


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
