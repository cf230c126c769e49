"""Says what is wrong with a message that the SDK cannot parse. It would say "Parse error", or on stdio nothing."""

import mcp_types as types
from pydantic_core import from_json

from handoff.adapters.mcp.tools import error_data
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.base.json_input import parse_json, screen
from handoff.gateway.base.settings import Settings


def parse_error(raw: bytes, settings: Settings) -> types.JSONRPCError | None:
    """The reply to a message that cannot be parsed; None for any other."""
    try:
        from_json(raw)
    except ValueError:
        pass
    else:
        return None
    message, fault = None, InvalidInput("The message is not plain JSON. Send one JSON-RPC message, in UTF-8.")
    try:
        # This parser takes half a surrogate pair and deep nesting, so the field at fault can be named.
        message = parse_json(raw)
        screen(message, settings.max_nesting)
    except InvalidInput as found:
        fault = found
    error = types.ErrorData(code=types.PARSE_ERROR, message=f"{fault.code}: {fault.message}", data=error_data(fault))
    return types.JSONRPCError(jsonrpc="2.0", id=_request_id(message), error=error)


def _request_id(message: object) -> int | str | None:
    match message:
        case {"id": int(number)} if not isinstance(number, bool):
            return number
        case {"id": str(text)} if text.isprintable():
            return text
    return None
