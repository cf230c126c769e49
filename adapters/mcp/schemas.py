"""JSON Schemas from the request and reply models, flat enough for every vendor's model.

Some model APIs refuse `$ref` and combinators, and some clients strip bounds and defaults. So a schema here has only
types, choices and descriptions, and the dispatcher does the checking. They are read from the models' fields:
pydantic's own schemas would need flattening, and building them slows the start of the stdio server.
"""

from collections.abc import Mapping
from enum import Enum
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, JsonValue

Schema = dict[str, Any]

# Times, choices and any JSON are offered as strings.
_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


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
    properties = {name: _in_outline(kind) for name, kind in kinds.items() if kind is not JsonValue}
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
