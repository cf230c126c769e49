"""Reading JSON that came from outside, and refusing what no store or protocol could hold."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from handoff.gateway.base.errors import InvalidInput, TooLarge
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.settings import Settings

_SLICE = 64 * 1024
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def too_many_values(limit: int) -> TooLarge:
    return TooLarge(
        f"The request holds more than {limit:,} values (max_values). Send large data as a file or a URL.",
        limit="max_values",
    )


def check_values_in_text(source: str | bytes, limit: int) -> None:
    """Refuse JSON that holds too many values, without parsing it: a value takes far more memory than its text."""
    if len(source) <= limit:
        return
    text = source if isinstance(source, str) else source.decode(json.detect_encoding(source), "replace")
    if _separators(text) <= limit:
        return
    text, count, in_string, last = text.replace("\\\\", "").replace('\\"', ""), 0, False, ""
    for start in range(0, len(text), _SLICE):  # In slices, to stop early and to let other threads run.
        pieces = text[start : start + _SLICE].split('"')
        outside = "0".join(pieces[in_string::2])
        joined = last + outside
        count += _separators(outside) - joined.count("[]") - joined.count("{}")
        in_string ^= len(pieces) % 2 == 0
        last = "" if in_string else outside[-1:]
        if count - (last in ("[", "{")) > limit:
            raise too_many_values(limit)


def _separators(text: str) -> int:
    """Each member of a list or an object follows one of these."""
    return text.count(",") + text.count("[") + text.count("{")


def check_values(value: dict[str, Any], limit: int) -> None:
    """The same for JSON that is parsed already. It looks at no more than `limit` values."""
    room = limit
    unseen: list[Any] = [value]
    while unseen:
        members = unseen.pop()
        if (room := room - len(members)) < 0:
            raise too_many_values(limit)
        members = members.values() if isinstance(members, dict) else members
        unseen += [member for member in members if isinstance(member, (dict, list))]


def parse_json(source: str | bytes) -> Any:
    try:
        text = source if isinstance(source, str) else source.decode(json.detect_encoding(source), "surrogatepass")
        return _DECODER.decode(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"The JSON is broken at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}. "
            "Fix it and send it again.",
            line=error.lineno,
        ) from None
    except UnicodeDecodeError as error:
        raise InvalidInput(f"The JSON is not UTF-8 text (see byte {error.start}). Encode it as UTF-8.") from None
    except RecursionError:
        raise TooLarge("The JSON is nested too deeply (see max_nesting). Flatten it.", limit="max_nesting") from None
    except ValueError:
        raise InvalidInput("The JSON holds a number with thousands of digits. Send it as a string.") from None


def _without_loss(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for name, value in pairs:
            if fields[name] != value:
                field = field_path([name])
                raise InvalidInput(f"The JSON gives {field} twice, with different values. Give it once.", field=field)
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_without_loss)
dump_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def strings_in(value: Any) -> Iterator[str]:
    """Yield every string among a JSON value's values, however deep."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def field_path(steps: Iterable[str | int]) -> str:
    """Name a field for an error, as in `facts[2].text`. The names are the caller's own text, so they are made safe to
    repeat."""
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step[:200]}" for step in steps).removeprefix(".")
    return "".join(char if char.isprintable() else "?" for char in redact_text(path)[:120])


def screen(value: Any, max_nesting: int, path: tuple[str | int, ...] = ()) -> None:
    if isinstance(value, str):
        if ("\x00" in value or not value.isascii()) and (found := _UNSTORABLE.search(value)):
            what = "a NUL byte" if found[0] == "\x00" else "half of a surrogate pair, which is not a character"
            raise _unusable(path, f"holds {what}, at position {found.start()}. Remove it")
    elif isinstance(value, dict | list):
        if len(path) >= max_nesting:
            raise TooLarge(
                f"{field_path(path[:2])} is nested more than {max_nesting} levels deep (max_nesting). Flatten it.",
                field=field_path(path[:2]),
                limit="max_nesting",
            )
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            for part in (key, item):
                if not (type(part) is str and part.isascii() and "\x00" not in part):
                    screen(part, max_nesting, (*path, key))
    elif isinstance(value, float) and not math.isfinite(value):
        raise _unusable(path, "is not a finite number. Send it as a string")


def _unusable(path: tuple[str | int, ...], problem: str) -> InvalidInput:
    return InvalidInput(f"{field_path(path)} {problem}.", field=field_path(path))


def decode_nested(value: Any) -> Any:
    """Return the list or object that a string of JSON holds, as some clients send them so. Else return the value."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        try:
            check_values_in_text(value, Settings.max_values)  # A model's `coerce` has no settings.
            return parse_json(value)
        except InvalidInput:
            pass
    return value


def as_list(value: Any) -> Any:
    """Return a list, one item, or either as a string of JSON, as a list. What is none of these is left as it is."""
    decoded = decode_nested(value)
    if isinstance(decoded, list) and (decoded is value or all(isinstance(item, str | dict) for item in decoded)):
        return decoded
    if isinstance(value, str | dict):
        return [decoded if isinstance(decoded, dict) else value]
    return value
