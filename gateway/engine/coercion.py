"""Models write requests, so near misses are reshaped before validation, and nothing is dropped in silence.

The rules here follow from a field's type. A model adds its own with `coerce` and `coerce_argument`.
"""

import math
import re
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.json_input import as_list, decode_nested, dump_json, field_path
from handoff.gateway.base.models import Model, Request

_TEXT_ALIASES = ("text", "description", "content", "step", "task", "question", "decision", "option", "fact", "name")
_MAIN_ALIASES = {"path": ("file", "filename", "name"), "ref": ("url", "path", "file"), "command": ("cmd",)}
_ITEM_ALIASES = {"reason": "rationale", "why": "rationale"}
_WORD_ALIASES = {"in_progress": "active", "completed": "complete", "done": "complete", "canceled": "cancelled"}
_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|[ -]")

Path = tuple[str | int, ...]


class _Shape(NamedTuple):
    is_list: bool
    item: Any


def coerce(
    model: type[Request], arguments: Mapping[str, Any], max_items: float = math.inf
) -> tuple[dict[str, Any], list[str]]:
    """The arguments in the model's own shape, and notices for the caller. What cannot be reshaped is left as is."""
    shapes = _shapes(model)
    to_ignore = model.ignored_arguments()
    fields: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    ignored, items = [], 0
    arguments = _unwrapped(arguments)
    for given, value in {**arguments, **model.implied_arguments(arguments)}.items():
        if value is None:
            continue
        name, value = model.coerce_argument(given if given in shapes else _snake_case(given), value)
        name = name if name in shapes else model.aliases.get(name, name)
        if name not in shapes:
            if to_ignore is None:
                known = ", ".join(known for known in shapes if known != "repository")
                raise InvalidInput(
                    f"{field_path([given])} is not an argument here. Use: {known}.", field=field_path([given])
                )
            if name in to_ignore:
                ignored.append(name)
            elif value != []:
                unknown[given] = value
            continue
        if value == "" and not (shapes[name].is_list or shapes[name].item is str or name == "result"):
            continue  # Models that must fill in every field leave it empty to say nothing.
        earlier = fields.get(name)
        if (
            shapes[name].is_list
            and isinstance(value := as_list(value), list)
            and (items := items + len(value)) > max_items
        ):
            raise TooLarge(
                f"{name}: the request's lists hold more than {max_items:,} items (max_items). "
                "Send fewer at a time, or cite long material by its path or URL.",
                field=name,
                limit="max_items",
            )
        value = _fit(value, shapes[name], (name,), unknown)
        if shapes[name].is_list and isinstance(earlier, list) and isinstance(value, list):
            earlier.extend(value)  # In place: a name has endless spellings, and a copy for each would be quadratic.
        elif earlier in (None, "", value):
            fields[name] = value
        elif to_ignore is not None:
            unknown[given] = value
        else:
            raise InvalidInput(f"{name} was given twice, with different values. Give it once.", field=name)

    notices = [f"Ignored, as they cannot be set here: {', '.join(ignored)}."] if ignored else []
    if unknown and isinstance(extra := fields.get("extra", {}), dict):
        fields["extra"] = extra | unknown
        names = ", ".join(field_path([name]) for name in list(unknown)[:10])
        notices.append(f"Unknown fields were kept under extra: {names}{', ...' if len(unknown) > 10 else ''}.")
    return fields, notices


@cache
def _shapes(model: type[Model]) -> dict[str, _Shape]:
    shapes = {}
    for name, field in model.model_fields.items():
        kind = _bare(field.annotation)
        is_list = get_origin(kind) is list
        shapes[name] = _Shape(is_list, _bare(get_args(kind)[0]) if is_list else kind)
    return shapes


def _bare(kind: Any) -> Any:
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind = get_args(kind)[0]
    return kind


def _snake_case(name: str) -> str:
    return _WORD_BREAK.sub("_", name.strip()).lower()


def _unwrapped(arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    packet = decode_nested(arguments.get("packet"))
    return {**packet, **arguments, "packet": None} if isinstance(packet, dict) else arguments


def _fit(value: Any, shape: _Shape, path: Path, unknown: dict[str, Any]) -> Any:
    if not shape.is_list:
        return _fit_item(value, shape.item, path, unknown)
    items = as_list(value)
    if not isinstance(items, list):
        return items
    if hasattr(shape.item, "expand"):  # An enum may have a word for several of its members.
        items = [word for item in items for word in shape.item.expand(item)]
    fitted = (
        _fit_item(item, shape.item, (*path, index), unknown) for index, item in enumerate(items) if not _is_blank(item)
    )
    return [item for item in fitted if not _is_blank(item)]  # {"text": ""} is blank too, once it is unwrapped.


def _is_blank(item: Any) -> bool:
    return item is None or (isinstance(item, str) and not item.strip())


def _fit_item(value: Any, kind: Any, path: Path, unknown: dict[str, Any]) -> Any:
    if kind is str:
        in_list = isinstance(path[-1], int)
        return (
            _fit_object(value, {"text": None}, path, unknown).get("text", value)
            if in_list and isinstance(value, dict)
            else value
        )
    if get_origin(kind) is dict:
        return decode_nested(value)
    if isinstance(value, str) and (get_origin(kind) is Literal or (isinstance(kind, type) and issubclass(kind, Enum))):
        word = value if value in get_args(kind) else _snake_case(value)
        return word if word in (get_args(kind) or [member.value for member in kind]) else _WORD_ALIASES.get(word, word)
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        return value
    shapes = _shapes(kind)

    def as_usual(value: Any) -> Any:
        # JSON with none of the item's fields, such as a pasted config file, is the item's text.
        decoded, known = decode_nested(value), (shapes, _TEXT_ALIASES, *_MAIN_ALIASES.values())
        if isinstance(decoded, dict) and any(name in names for name in decoded for names in known):
            value = decoded
        if isinstance(value, str):
            value = {next(iter(shapes)): value}
        return _fit_object(value, shapes, path, unknown) if isinstance(value, dict) else value

    return kind.coerce(value, as_usual)


def _fit_object(
    value: dict[str, Any], shapes: Mapping[str, _Shape | None], path: Path, unknown: dict[str, Any]
) -> dict[str, Any]:
    main = next(iter(shapes))
    stand_ins = (*_MAIN_ALIASES.get(main, ()), *_TEXT_ALIASES)
    aliases = _ITEM_ALIASES | {next((name for name in stand_ins if name in value), main): main}
    item: dict[str, Any] = {}
    for given, member in value.items():
        name = aliases[given] if given not in shapes and given in aliases and aliases[given] not in value else given
        if member is None:
            continue
        if name not in shapes or name in item:
            unknown[f"{field_path(path)}.{given}"] = member
        elif name == "result" and isinstance(member, bool | int | float):
            item[name] = dump_json(member)  # An exit code, or pass and fail as true and false.
        else:
            shape = shapes[name]
            item[name] = _fit(member, shape, (*path, name), unknown) if shape else member
    return item
