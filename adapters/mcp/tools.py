"""What a tool is: an operation, with the words and arguments that a model is shown."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import mcp_types as types
from pydantic_core import to_jsonable_python

from handoff.adapters.mcp.files import link_files
from handoff.adapters.mcp.schemas import Schema, input_schema, output_schema
from handoff.gateway.errors import HandoffError
from handoff.gateway.handoffs.replies import Handoff, Reply
from handoff.gateway.json_input import dump_json
from handoff.gateway.operation import Operation
from handoff.gateway.request import Request

Dispatch = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]
"""Carries out an operation as the caller of the request at hand."""

# Gemini CLI adds this to every tool for its own scheduler, and then forwards it.
_CLIENTS_OWN_ARGUMENT = "wait_for_previous"


@dataclass(frozen=True)
class Tool:
    name: str
    title: str
    operation: Operation[Any, Any]
    description: str
    arguments: Mapping[str, str]
    """The request's fields that a model is shown, with their descriptions. The others work too."""
    other_requests: tuple[type[Request], ...] = ()
    """For a tool that stands for several operations: where the rest of its arguments come from."""
    selector: Mapping[str, Schema] = field(default_factory=dict)
    """For such a tool: the argument by which the dispatcher picks the operation."""
    always_loaded: bool = False
    """Claude Code hides any other tool until the model searches for it."""
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Where a model should be shown only some of an argument's values."""
    returns: tuple[str, ...] = ()
    """The reply's fields that the output schema names, if not all."""
    destructive: bool = False

    @cached_property
    def definition(self) -> types.Tool:
        schema = input_schema((self.operation.request, *self.other_requests), self.arguments)
        for name, values in self.choices.items():
            schema["properties"][name]["enum"] = list(values)
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=schema | {"properties": {**self.selector, **schema["properties"]}},
            output_schema=output_schema(self.operation.reply, self.returns),
            _meta={"anthropic/alwaysLoad": True} if self.always_loaded else None,
            annotations=types.ToolAnnotations(
                read_only_hint=not self.operation.writes,
                idempotent_hint=not self.operation.writes,
                destructive_hint=self.destructive,
                open_world_hint=False,
            ),
        )

    async def call(self, dispatch: Dispatch, arguments: Mapping[str, Any]) -> types.CallToolResult:
        given = {name: value for name, value in arguments.items() if name != _CLIENTS_OWN_ARGUMENT}
        try:
            return _result(await dispatch(self.operation, given))
        except HandoffError as error:
            text = types.TextContent(text=f"{error.code}: {error.message}")
            return types.CallToolResult(content=[text], structured_content=error_data(error), is_error=True)


def error_data(error: HandoffError) -> dict[str, Any]:
    return {"code": error.code, "message": error.message, **to_jsonable_python(error.details)}


def _result(reply: Reply) -> types.CallToolResult:
    """Clients show a model either the text or the structured part, so each says everything."""
    links = link_files(reply) if isinstance(reply, Handoff) else []
    structured = reply.model_dump(mode="json", exclude_none=True)
    prose = next((name for name in ("brief", "pack") if name in structured), "")
    rest = {name: value for name, value in structured.items() if name != prose}
    if prose == "pack":  # It states the items within the budget, which whole records would break.
        rest["items"] = [item["memory_id"] for item in rest["items"]]
        rest.pop("generated", None)  # The pack is its brief.
    text = dump_json(rest) + (f"\n\n{structured[prose]}" if prose else "")
    return types.CallToolResult(content=[types.TextContent(text=text), *links], structured_content=structured)
