"""The MCP server that both transports run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from handoff.adapters.mcp import prompts, resources
from handoff.adapters.mcp.agent_tools import AGENT_TOOLS
from handoff.adapters.mcp.graph_tools import GRAPH_TOOLS
from handoff.adapters.mcp.handoff_tools import HANDOFF_TOOLS
from handoff.adapters.mcp.telemetry import censor_sdk_logs, continue_trace, note_tool
from handoff.adapters.mcp.tools import Dispatch, error_data
from handoff.gateway.access.agents import addresses
from handoff.gateway.errors import Conflict, HandoffError, InvalidInput, NotFound
from handoff.gateway.intake import admit
from handoff.gateway.redaction import redact_text
from handoff.gateway.request import Request
from handoff.gateway.settings import Settings

Context = ServerRequestContext[Any, Any]

TOOLS = {tool.name: tool for tool in (*HANDOFF_TOOLS, *AGENT_TOOLS, *GRAPH_TOOLS)}


def build_server(dispatch_for: Callable[[Context], Dispatch]) -> Server[Any]:
    async def list_tools(ctx: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.definition for tool in TOOLS.values()])

    async def call_tool(ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        with _as_protocol_error():
            if params.name not in TOOLS:
                raise InvalidInput(f"There is no such tool. Use one of: {', '.join(TOOLS)}.", field="name")
        note_tool(params.name)
        return await TOOLS[params.name].call(dispatch_for(ctx), params.arguments or {})

    async def list_prompts(ctx: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=prompts.PROMPTS)

    async def get_prompt(ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_error():
            return prompts.get_prompt(params.name, params.arguments or {})

    async def list_templates(ctx: Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=resources.TEMPLATES)

    async def list_resources(ctx: Context, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
        with _as_protocol_error():
            return await resources.list_resources(dispatch_for(ctx), params.cursor if params else None)

    async def read_resource(ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        with _as_protocol_error(uri=redact_text(params.uri)):
            return await resources.read_resource(dispatch_for(ctx), params.uri)

    server: Server[Any] = Server(
        "handoff",
        title="Handoff",
        version=version("handoff-gateway"),
        instructions=prompts.INSTRUCTIONS,
        # No argument travels in a header. Unless told so, the SDK lists the tools before each call to find out.
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_list_resource_templates=list_templates,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )
    server.middleware = [continue_trace]
    censor_sdk_logs()
    return server


def client_agent(ctx: Context, settings: Settings) -> str | None:
    """The client's everyday name: `codex` for `codex-mcp-client`. A name that no request could claim is ignored."""
    if client := ctx.session.client_params:
        with suppress(InvalidInput):
            name = admit(Request, {"agent": client.client_info.name}, settings).request.agent
            return next(iter(addresses(name)), None)
    return None


@contextmanager
def _as_protocol_error(**about: str) -> Iterator[None]:
    try:
        yield
    except HandoffError as error:
        # An unknown resource is invalid params too (SEP-2164).
        code = types.INVALID_PARAMS if isinstance(error, InvalidInput | NotFound | Conflict) else types.INTERNAL_ERROR
        raise MCPError(code, f"{error.code}: {error.message}", error_data(error) | about) from None
