"""tools.md: what the MCP server offers, by toolset."""

from collections.abc import Iterator

from handoff.adapters.mcp import memory
from handoff.adapters.mcp.tools import Tool
from handoff.adapters.mcp.toolsets import TOOLSETS
from tools.reference import models
from tools.reference.markup import Row, codes, link, prose, table


def blocks() -> Iterator[str]:
    yield "# MCP tools"
    yield (
        "The `toolsets` [setting](settings.md) chooses which toolsets a server lists. The tables have the arguments "
        "that a model is shown. A tool also accepts the other arguments of its operation."
    )
    for name, toolset in TOOLSETS.items():
        yield f"## The {name} toolset"
        yield "The server tells the model:"
        yield "\n".join(
            f"> {prose(line)}" if line[:1] == "-" else f">\n> {prose(line)}"
            for line in toolset.instructions.splitlines()
        ).removeprefix(">\n")
        if toolset.callers_tools:
            yield "Its tools depend on the caller. See [Delegate work](../../guides/delegate.md)."
        for tool in toolset.tools:
            yield f"### {tool.name}"
            yield prose(tool.description)
            yield f"Operation: {link(tool.operation.name, 'routes.md')}."
            yield table(("Argument", "Type", "Meaning"), arguments(tool))
        prompts: list[Row] = [
            (f"`{word}`", codes(prompt.arguments), prose(prompt.description))
            for word, prompt in toolset.prompts.items()
        ]
        resources: list[Row] = [(f"`{one.uri_template}`", prose(one.description)) for one in toolset.templates]
        if toolset.uri_prefix == memory.SCHEME:
            resources += [(f"`{one.uri}`", prose(one.description)) for one in memory.RESOURCES]
        if prompts or resources:
            yield f"### Prompts and resources of {name}"
            yield table(("Prompt", "Optional arguments", "Meaning"), prompts)
            yield table(("Resource", "Meaning"), sorted(resources))


def arguments(tool: Tool) -> list[Row]:
    schema = tool.definition.input_schema
    return [
        (
            f"`{name}`" + (" (required)" if name in schema.get("required", ()) else ""),
            models.type_of(field, {}),
            prose(field.get("description")) or _meaning(tool, name),
        )
        for name, field in schema["properties"].items()
    ]


def _meaning(tool: Tool, name: str) -> str:
    """A model is told little, to spare its context. Where it is told nothing, the request's own words stand in."""
    for request in (tool.operation.request, *tool.other_requests):
        if name in request.model_fields:
            return models.meaning(request, name)
    return "The [operation](routes.md) to carry out instead." if "enum" in tool.selector[name] else ""
