"""What a tool is: an operation, with the words and the JSON Schemas that a model is shown."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import mcp_types as types
from pydantic import BaseModel, JsonValue
from pydantic_core import to_jsonable_python

from handoff.adapters.mcp.files import link_files
from handoff.adapters.mcp.padding import without_padding
from handoff.gateway.base.errors import HandoffError
from handoff.gateway.base.json_input import dump_json
from handoff.gateway.base.models import Reply, Request
from handoff.gateway.base.operation import Operation
from handoff.gateway.handoffs.api import Handoff

# Gemini CLI adds this to every tool for its own scheduler, and then forwards it.
_CLIENTS_OWN_ARGUMENT = "wait_for_previous"
# Few replies have these, and each output schema would repeat them.
_SELDOM = ("awaits_approval", "parent_handoff_id", "priority", "parts", "answerers", "state_tag")
Schema = dict[str, Any]

# Times, choices and any JSON are offered as strings.
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}

Dispatch = Callable[[Operation[Any, Any], Mapping[str, Any]], Awaitable[Any]]
"""Carries out an operation as the caller of the request at hand."""


class Exchange(NamedTuple):
    """The request at hand, as a tool sees it."""

    dispatch: Dispatch
    report: Callable[[float, float | None, str], Awaitable[None]]
    """Sends a progress notification, if the client asked for them."""
    shows_both_parts: bool
    """Whether the client would show its model both the text and the structured part of a result."""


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
    """Arguments with a schema of their own, such as that by which the dispatcher picks the operation."""
    always_loaded: bool = False
    """Claude Code hides any other tool until the model searches for it."""
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Where a model should be shown only some of an argument's values."""
    returns: tuple[str, ...] = ()
    """The reply's fields that the output schema names, if not all."""
    destructive: bool = False
    """It can replace or end what is stored."""
    open_world: bool = False
    signs_of_padding: tuple[str, ...] = ()
    """For a tool in which a blank clears a field: the arguments that nobody leaves blank on purpose."""

    @cached_property
    def definition(self) -> types.Tool:
        schema = input_schema((self.operation.request, *self.other_requests), self.arguments)
        for name, values in self.choices.items():
            schema["properties"][name]["enum"] = list(values)
        return types.Tool(
            name=self.name,
            title=self.title,
            description=self.description,
            input_schema=schema | {"properties": {**self.selector, **schema["properties"]} | dict(self.selector)},
            output_schema=self.output_schema(),
            _meta={"anthropic/alwaysLoad": True} if self.always_loaded else None,
            annotations=types.ToolAnnotations(
                read_only_hint=not self.operation.writes,
                idempotent_hint=not self.operation.writes,
                destructive_hint=self.destructive,
                open_world_hint=self.open_world,
            ),
        )

    def output_schema(self) -> Schema:
        return output_schema(self.operation.reply, self.returns)

    async def call(self, exchange: Exchange, arguments: Mapping[str, Any]) -> types.CallToolResult:
        given = {name: value for name, value in arguments.items() if name != _CLIENTS_OWN_ARGUMENT}
        given, is_padded = without_padding(given, self.definition.input_schema, self.signs_of_padding)
        try:
            reply = await self.reply(exchange, given)
        except HandoffError as error:
            text = types.TextContent(text=f"{error.code}: {error.message}")
            return types.CallToolResult(content=[text], structured_content=error_data(error), is_error=True)
        if is_padded:
            advice = " To clear a field, leave out the arguments that you do not use." if self.signs_of_padding else ""
            reply.notices.append(f"Blank arguments were ignored.{advice}")
        return self.result(exchange, reply)

    async def reply(self, exchange: Exchange, arguments: dict[str, Any]) -> Any:
        return await exchange.dispatch(self.operation, arguments)

    def result(self, exchange: Exchange, reply: Any) -> types.CallToolResult:
        return _result(reply)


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


# JSON Schemas from the request and reply models, flat enough for every vendor's model. Some model APIs refuse `$ref`
# and combinators, and some clients strip bounds and defaults. So a schema here has only types, choices and
# descriptions, and the dispatcher does the checking. They are read from the models' fields: pydantic's own schemas
# would need flattening, and building them slows the start of the stdio server.


def input_schema(models: tuple[type[BaseModel], ...], arguments: Mapping[str, str]) -> Schema:
    """The named fields of the models, each with its description if it has one. The first model has the last word."""
    fields = {name: field for model in reversed(models) for name, field in model.model_fields.items()}
    properties = {
        name: _in_full(fields[name].annotation) | ({"description": text} if text else {})
        for name, text in arguments.items()
    }
    return {"type": "object", "properties": properties} | _required(models[0])


def output_schema(model: type[BaseModel], only: tuple[str, ...] = ()) -> Schema:
    """A reply's fields and their types. None is required: some clients hold an error's content to this schema too."""
    kinds: dict[str, Any] = {name: model.model_fields[name].annotation for name in only or model.model_fields}
    properties = {
        name: _in_outline(kind) for name, kind in kinds.items() if kind is not JsonValue and name not in _SELDOM
    }
    return {"type": "object", "properties": properties}


def _in_outline(annotation: Any) -> Schema:
    kind = _bare(annotation)
    if get_origin(kind) is list:
        return {"type": "array", "items": _in_outline(get_args(kind)[0])}
    return {"type": "object" if _is_a(BaseModel, kind) else _TYPES.get(get_origin(kind) or kind, "string")}


def _in_full(annotation: Any) -> Schema:
    kind, schema = _bare(annotation), _in_outline(annotation)
    if get_origin(kind) is list:
        return schema | {"items": _in_full(get_args(kind)[0])}
    if get_origin(kind) is Literal:
        return schema | {"enum": list(get_args(kind))}
    if _is_a(Enum, kind):
        return schema | {"enum": [member.value for member in kind]}
    if _is_a(BaseModel, kind):
        properties = {name: _in_full(field.annotation) for name, field in kind.model_fields.items()}
        return schema | {"properties": properties} | _required(kind)
    return schema


def _required(model: type[BaseModel]) -> Schema:
    names = [name for name, field in model.model_fields.items() if field.is_required()]
    return {"required": names} if names else {}


def _bare(kind: Any) -> Any:
    """Without its constraints, and without None."""
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind = get_args(kind)[0]
    return kind


def _is_a(base: type, kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, base)
