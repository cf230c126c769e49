"""The MCP server that both transports run."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from handoff.adapters.mcp import prompts, toolsets
from handoff.adapters.mcp.telemetry import censor_sdk_logs, continue_trace, note_tool
from handoff.adapters.mcp.tools import Dispatch, Exchange, Tool, error_data
from handoff.gateway.base.agent_names import addresses
from handoff.gateway.base.errors import Conflict, HandoffError, InvalidInput, NotFound
from handoff.gateway.base.models import Request
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings
from handoff.gateway.engine.validation import validate_and_redact

Context = ServerRequestContext[Any, Any]

_CODEX_TURN = "x-codex-turn-metadata"
"""In the `_meta` of Codex's calls. Unlike its name, this also comes over HTTP."""


def build_server(dispatch_for: Callable[[Context], Dispatch], names: Collection[str]) -> Server[Any]:
    offered = [toolset for name, toolset in toolsets.TOOLSETS.items() if name in names]
    tools = {tool.name: tool for toolset in offered for tool in toolset.tools}
    offered_prompts = {name: prompt for toolset in offered for name, prompt in toolset.prompts.items()}

    def exchange_of(ctx: Context) -> Exchange:
        shows_both_parts = _CODEX_TURN in (ctx.meta or {}) or client_name(ctx) == "copilot-cli"
        return Exchange(dispatch_for(ctx), ctx.session.report_progress, shows_both_parts)

    async def callers_tools(ctx: Context) -> dict[str, Tool]:
        lists = [await toolset.callers_tools(exchange_of(ctx)) for toolset in offered if toolset.callers_tools]
        return tools | {tool.name: tool for listed in lists for tool in listed}

    async def list_tools(ctx: Context, params: object) -> types.ListToolsResult:
        listed = tools
        with suppress(HandoffError):  # A gateway that is down now must not cost the session its other tools.
            listed = await callers_tools(ctx)
        return types.ListToolsResult(tools=[tool.definition for tool in listed.values()])

    async def call_tool(ctx: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        with _as_protocol_error():
            known = tools if params.name in tools else await callers_tools(ctx)
            if params.name not in known:
                raise InvalidInput(f"There is no such tool. Use one of: {', '.join(known)}.", field="name")
        note_tool(params.name)
        return await known[params.name].call(exchange_of(ctx), params.arguments or {})

    async def list_prompts(ctx: Context, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=prompts.listed(offered_prompts))

    async def get_prompt(ctx: Context, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        with _as_protocol_error():
            return prompts.get_prompt(offered_prompts, params.name, params.arguments or {})

    async def list_templates(ctx: Context, params: object) -> types.ListResourceTemplatesResult:
        templates = [template for toolset in offered for template in toolset.templates]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def list_resources(ctx: Context, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
        with _as_protocol_error():
            return await toolsets.list_resources(offered, dispatch_for(ctx), params.cursor if params else None)

    async def read_resource(ctx: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        with _as_protocol_error(uri=redact_text(params.uri)):
            return await toolsets.read_resource(offered, dispatch_for(ctx), params.uri)

    server: Server[Any] = Server(
        "handoff",
        title="Handoff",
        version=version("handoff-gateway"),
        instructions="\n\n".join(toolset.instructions for toolset in offered),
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


def client_name(ctx: Context) -> str | None:
    client = ctx.session.client_params
    return client.client_info.name if client else None


def agent_named(settings: Settings, name: str | None) -> str | None:
    """A client's everyday name: `codex` for `codex-mcp-client`. A name that no request could claim is ignored."""
    with suppress(InvalidInput):
        return next(
            iter(addresses(name and validate_and_redact(Request, {"agent": name}, settings).request.agent)), None
        )
    return None


@contextmanager
def _as_protocol_error(**about: str) -> Iterator[None]:
    try:
        yield
    except HandoffError as error:
        # An unknown resource is invalid params too (SEP-2164).
        code = types.INVALID_PARAMS if isinstance(error, InvalidInput | NotFound | Conflict) else types.INTERNAL_ERROR
        raise MCPError(code, f"{error.code}: {error.message}", error_data(error) | about) from None
