"""Some models fill every argument that they do not use with "", [] or 0. Taken as given, those erase fields."""

from collections.abc import Collection, Mapping
from typing import Any

_ANY_JSON = ("result", "data")


def without_padding(
    arguments: Mapping[str, Any], schema: Mapping[str, Any], signs: Collection[str]
) -> tuple[dict[str, Any], bool]:
    """Return the arguments that were meant, and whether the call was padded.

    It is if one of `signs` is blank. Where no blank can clear a field there are none, and any blank text shows it.
    """
    shown, required = schema["properties"], schema.get("required", ())
    blank = {name for name, value in arguments.items() if name not in required and _is_blank(name, value)}
    if not any(name in signs if signs else isinstance(arguments[name], str) for name in blank):
        return dict(arguments), False
    if arguments.get("data") in ([], {}, "[]", "{}"):  # It would turn a call that only waits into a message.
        blank.add("data")
    return {name: _trimmed(value, shown.get(name, {})) for name, value in arguments.items() if name not in blank}, True


def _is_blank(name: str, value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip() or (value == "[]" and name not in _ANY_JSON)
    return value is not None and name not in _ANY_JSON and _is_empty(value)


def _is_empty(value: Any) -> bool:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return all(
        not any(each.values()) if isinstance(each, dict) else not (each.strip() if isinstance(each, str) else each)
        for each in members
    )


def _trimmed(value: Any, schema: Mapping[str, Any]) -> Any:
    """The items of a list are padded too."""
    if isinstance(value, list) and "items" in schema:
        return [_trimmed(item, schema["items"]) for item in value if not (isinstance(item, dict) and _is_empty(item))]
    if isinstance(value, dict) and "properties" in schema:
        return {name: member for name, member in value.items() if member != ""}
    return value
