"""MCP, through the official client over Streamable HTTP."""

from typing import Any

import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from conformance.doors.door import TIMEOUT, Door, Json, Nonconforming
from handoff import HandoffError

_OWN_TOOL = ("create", "get", "search", "resume", "update", "explain", "gather")
_MEMORY_TOOLS = ["continuity_bootstrap", "memory_recall", "memory_remember", "memory_reflect", "memory_update"]
_MEMORY_TOOLS += ["memory_forget", "memory_trace", "memory_resolve_conflict", "memory_feedback"]


def tool_call(operation: str, arguments: Json) -> tuple[str, Json]:
    """Whatever has no tool of its own is an action of `update`."""
    if operation == "agent_list":
        return "memory_agent_list", arguments
    if operation in (*_MEMORY_TOOLS, "agent_call"):
        return operation, arguments
    if operation == "list":
        operation = "search"
    elif operation == "peek":
        operation, arguments = "resume", arguments | {"peek": True}
    elif operation not in _OWN_TOOL:
        operation, arguments = "update", arguments | {"action": operation}
    return f"memory_handoff_{operation}", arguments


class McpDoor(Door):
    name = "mcp"

    async def _connect(self) -> None:
        self.http = await self._resources.enter_async_context(
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {self.token}"}, timeout=TIMEOUT)
        )
        transport = streamable_http_client(f"{self.url}/mcp", http_client=self.http, keep_open_on_network_error=True)
        self.client = await self._resources.enter_async_context(Client(transport, cache=None))

    async def call(self, operation: str, /, **arguments: Any) -> Json:
        try:
            result = await self.client.call_tool(*tool_call(operation, arguments))
        except MCPError as failure:  # A missing scope is HTTP 403, and so no tool's result.
            refusal = failure.error.data
            if not isinstance(refusal, dict) or "scope" not in refusal:
                raise
            raise HandoffError.from_code(refusal.pop("code"), refusal.pop("message"), **refusal) from None
        text = "\n".join(block.text for block in result.content if block.type == "text")
        reply = result.structured_content
        if not isinstance(reply, dict) or not text:
            raise Nonconforming(f"The result of {operation} lacks its text or its structured part: {result}")
        if result.is_error:
            raise HandoffError.from_code(reply.pop("code"), reply.pop("message"), **reply)
        return reply
