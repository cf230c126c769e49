"""A toolset is all that the server offers on one subject, so that a client pays only for what it uses."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import mcp_types as types

from handoff.adapters.mcp import memory, prompts, resources
from handoff.adapters.mcp.files import HANDOFFS_URI
from handoff.adapters.mcp.handoff_tools import HANDOFF_TOOLS
from handoff.adapters.mcp.memory import MEMORY_TOOLS
from handoff.adapters.mcp.tools import Dispatch, Tool
from handoff.gateway.base.errors import Forbidden, Misconfigured, NotFound


class Toolset(NamedTuple):
    instructions: str
    tools: Sequence[Tool]
    prompts: Mapping[str, prompts.Prompt]
    uri_prefix: str
    templates: Sequence[types.ResourceTemplate]
    list_resources: Callable[[Dispatch, str | None], Awaitable[types.ListResourcesResult]]
    read_resource: Callable[[Dispatch, str], Awaitable[types.ReadResourceResult]]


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
}


def configured(names: Collection[str]) -> frozenset[str]:
    chosen = frozenset(name.lower() for name in names)
    if not chosen or not chosen <= TOOLSETS.keys():
        raise Misconfigured(f"toolsets must be one or more of {', '.join(TOOLSETS)}, with commas between.")
    return chosen


async def list_resources(
    toolsets: Sequence[Toolset], dispatch: Dispatch, cursor: str | None
) -> types.ListResourcesResult:
    """List every toolset's resources. Only handoffs fill more than a page. A token that may not read them still gets
    the rest."""
    pages = []
    for toolset in toolsets:
        try:
            pages.append(await toolset.list_resources(dispatch, cursor))
        except Forbidden:
            if len(toolsets) == 1:
                raise
    listed = [resource for page in pages for resource in page.resources]
    return types.ListResourcesResult(resources=listed, next_cursor=pages[0].next_cursor)


async def read_resource(toolsets: Sequence[Toolset], dispatch: Dispatch, uri: str) -> types.ReadResourceResult:
    for toolset in toolsets:
        if uri.startswith(toolset.uri_prefix):
            return await toolset.read_resource(dispatch, uri)
    prefixes = " or ".join(toolset.uri_prefix for toolset in toolsets)
    raise NotFound(f"That is not one of this server's resources. Their URIs start with {prefixes}.")
