"""A model's fields as rows: the types and limits of its JSON Schema, with what the source says that each means."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel

from handoff.gateway.handoffs.packet import Packet
from tools.reference import docstrings
from tools.reference.markup import Row, codes, paragraphs, prose, table

Schema = dict[str, Any]
Kind = type[BaseModel]

HEADINGS = ("Name", "Type", "Default", "Meaning")
_TYPES = {"string": "text", "boolean": "true or false"}


def rows(model: Kind) -> dict[str, Row]:
    schema, definitions = _schema(model)
    return {
        name: (
            f"`{name}`",
            type_of(field, definitions),
            "required" if name in schema.get("required", ()) else _default(field),
            meaning(model, name),
        )
        for name, field in schema["properties"].items()
    }


def meaning(model: Kind, name: str) -> str:
    field = _schema(model)[0]["properties"].get(name, {})
    described = next((one["description"] for one in (field, *field.get("anyOf", ())) if "description" in one), "")
    return prose(f"{described} {docstrings.of_attribute(model, name)}")


def introduction(model: Kind) -> Iterator[str]:
    yield f"### {model.__name__} object"  # An operation may have the same name.
    yield from paragraphs(model.__doc__)


def link_to(name: str) -> str:
    return f"[{name}]({'fields.md' if name in _parts_of_packets() else ''}#{name.lower()}-object)"


def section(model: Kind) -> Iterator[str]:
    yield from introduction(model)
    yield table(HEADINGS, [*rows(model).values()])


def within(models: Iterable[Kind]) -> list[Kind]:
    """Return the models that are in these ones' fields, at any depth, by name."""
    found: set[Kind] = set()
    waiting: list[Any] = [kind for model in models for kind in _annotations(model)]
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if isinstance(kind, type) and issubclass(kind, BaseModel) and kind not in found:
            found.add(kind)
            waiting += _annotations(kind)
    return sorted(found, key=lambda model: (model.__name__, model.__module__))


def type_of(schema: Schema, definitions: Schema) -> str:
    if name := schema.get("$ref", "").rpartition("/")[2]:
        if "properties" not in definitions[name]:
            return type_of(definitions[name], definitions)
        return link_to(name)
    if choices := schema.get("anyOf"):
        return " or ".join(dict.fromkeys(type_of(one, definitions) for one in choices if one.get("type") != "null"))
    if "enum" in schema or "const" in schema:
        return codes(schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return f"list of {type_of(schema.get('items', {}), definitions)}"
    if schema.get("format") == "date-time":
        return "time"
    kind: str = schema.get("type", "any JSON")
    if "minimum" in schema and schema.get("maximum", 2**31) < 2**31 - 1:  # Larger bounds only fit a column.
        return f"{kind}, {schema['minimum']:,} to {schema['maximum']:,}"
    return _TYPES.get(kind, kind)


def _default(field: Schema) -> str:
    value = field.get("default")
    return "" if value in (None, "", []) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _annotations(model: Kind) -> list[Any]:
    return [model.model_fields[name].annotation for name in _schema(model)[0]["properties"]]


@cache
def _schema(model: Kind) -> tuple[Schema, Schema]:
    schema = model.model_json_schema(by_alias=False)
    definitions = schema.get("$defs", {})
    return definitions[model.__name__] if "$ref" in schema else schema, definitions


@cache
def _parts_of_packets() -> set[str]:
    return {model.__name__ for model in within([Packet])}
