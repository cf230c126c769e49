"""A toolset is all that the server offers on one subject, so that a client pays only for what it uses."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import mcp_types as types

from handoff.adapters.mcp import calls, memory, prompts, resources
from handoff.adapters.mcp.files import HANDOFFS_URI
from handoff.adapters.mcp.handoff_tools import HANDOFF_TOOLS
from handoff.adapters.mcp.memory import MEMORY_TOOLS
from handoff.adapters.mcp.tools import Dispatch, Exchange, Tool
from handoff.gateway.base.errors import HandoffError, InvalidInput, Misconfigured, NotFound


class Toolset(NamedTuple):
    instructions: str
    tools: Sequence[Tool]
    prompts: Mapping[str, prompts.Prompt]
    uri_prefix: str
    templates: Sequence[types.ResourceTemplate]
    list_resources: Callable[[Dispatch, str | None], Awaitable[types.ListResourcesResult]] | None
    read_resource: Callable[[Dispatch, str], Awaitable[types.ReadResourceResult]]
    callers_tools: Callable[[Exchange], Awaitable[list[Tool]]] | None = None
    """Gives the tools that depend on who asks."""


TOOLSETS = {
    "handoff": Toolset(
        prompts.INSTRUCTIONS,
        HANDOFF_TOOLS,
        prompts.PROMPTS,
        HANDOFFS_URI,
        resources.TEMPLATES,
        resources.list_resources,
        resources.read_resource,
    ),
    "memory": Toolset(
        memory.INSTRUCTIONS,
        MEMORY_TOOLS,
        memory.PROMPTS,
        memory.SCHEME,
        memory.TEMPLATES,
        memory.list_resources,
        memory.read_resource,
    ),
    # Its answers link to files, which are resources of handoffs.
    "agents": Toolset(calls.INSTRUCTIONS, (), {}, HANDOFFS_URI, (), None, resources.read_resource, calls.agent_tools),
}


def configured(names: Collection[str]) -> frozenset[str]:
    chosen = frozenset(name.lower() for name in names)
    if not chosen or not chosen <= TOOLSETS.keys():
        raise Misconfigured(f"toolsets must be one or more of {', '.join(TOOLSETS)}, with commas between.")
    return chosen


async def list_resources(
    toolsets: Sequence[Toolset], dispatch: Dispatch, cursor: str | None
) -> types.ListResourcesResult:
    """List every toolset's resources. Only handoffs fill more than a page.

    What cannot be read is left out: Gemini CLI would drop all of a server's tools for the session after an error here.
    """
    pages = []
    for toolset in toolsets:
        try:
            if toolset.list_resources:
                pages.append(await toolset.list_resources(dispatch, cursor))
        except InvalidInput:
            if cursor:
                raise
        except HandoffError:
            pass
    listed = [resource for page in pages for resource in page.resources]
    return types.ListResourcesResult(resources=listed, next_cursor=pages[0].next_cursor if pages else None)


async def read_resource(toolsets: Sequence[Toolset], dispatch: Dispatch, uri: str) -> types.ReadResourceResult:
    for toolset in toolsets:
        if uri.startswith(toolset.uri_prefix):
            return await toolset.read_resource(dispatch, uri)
    prefixes = " or ".join(dict.fromkeys(toolset.uri_prefix for toolset in toolsets))
    raise NotFound(f"That is not one of this server's resources. Their URIs start with {prefixes}.")
