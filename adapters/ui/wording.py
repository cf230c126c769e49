"""The gateway's messages name arguments and tools, for programs. A page says them with its own labels."""

import re
from collections.abc import Mapping
from functools import cache
from typing import get_args

from handoff.gateway.base.errors import HandoffError
from handoff.gateway.registry import OPERATIONS

_PATH = r"[a-z][a-z_]*(?:\[\d+\]|\.[a-z_]+)*"
_FAULT = re.compile(rf"(^|; )({_PATH}): ")
_NAME = re.compile(r"`([a-z_]+)`|(?<![\w`'\"“/.:=@-])([a-z]+(?:_[a-z]+)+)(?![\w`'\"”/=@-]|\.\w)")
_QUOTED = re.compile(r'(“[^”]*”|"[^"]*")')
_SENTENCE = re.compile(r'(?:“[^”]*”|"[^"]*"|.)+?(?:\. |$)', re.DOTALL)
_PHRASES = {
    r"(?:this field is required|string should have at least 1 character\b)": "fill this in",
    r"input should be a valid string": "fill this in",
    r"input should be a valid integer[^;.]*": "enter a whole number",
    r"input should be a (?:valid|finite) number[^;.]*": "enter a number",
    r"input should be a valid boolean[^;.]*": "choose yes or no",
    r"input should be greater than or equal to": "enter at least",
    r"input should be less than or equal to": "enter at most",
    r"(?:string|list|value) should have": "it can have",
    r" after validation": "",
    r"input should be '[^;.]*'": "choose one from the list",
    r"input should be": "it must be",
    r"give the next_cursor of[^;.]*": "the link is out of date",
}
_WORDS = {"cursor": "place in the list", "expires_at": "deadline", "target_agent": "agent", "scope_id": "name"}


def reword(error: HandoffError, labels: Mapping[str, str], rows: Mapping[str, list[int]]) -> HandoffError:
    """`labels` are the form's, by field name. `rows` has the numbers of each table's rows that are not blank."""
    path = str(error.details.get("field", ""))

    def labelled(found: re.Match[str]) -> str:
        if found[2] != path and re.split(r"\W", found[2])[0] not in {*labels, *_arguments()}:
            return found[0]
        return f"{'. ' if found[1] else ''}{_place(found[2], labels, rows)[1]}: "

    message = plain(_FAULT.sub(labelled, error.message), labels)
    where = {"field": _place(path, labels, rows)[0]} if path else {}
    return HandoffError.from_code(error.code, message, **error.details | where)


def plain(message: str, labels: Mapping[str, str]) -> str:
    """Advice to call a tool is left out, since a page has none. What is quoted is someone's own text, and stays."""

    def in_words(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if name in labels:
            return f"“{labels[name]}”"
        if name not in _arguments() and name not in _tools():
            return found[0]
        return _words(name).capitalize() if found.start() == 0 else _words(name)

    first, *others = _SENTENCE.findall(message) or [""]
    pieces = _QUOTED.split("".join([first, *(each for each in others if not _names_a_tool(each))]).strip())
    for at in range(0, len(pieces), 2):
        for phrase, words in _PHRASES.items():
            pieces[at] = re.sub(phrase, words, pieces[at])
        pieces[at] = _NAME.sub(in_words, pieces[at])
    return "".join(pieces)


def _place(path: str, labels: Mapping[str, str], rows: Mapping[str, list[int]]) -> tuple[str, str]:
    """Return the name and label of the field that a path such as `decisions[0].text` means."""
    steps = re.findall(r"\w+", path) or [""]
    if len(steps) > 1 and steps[1].isdigit() and int(steps[1]) < len(filled := rows.get(steps[0], [])):
        row = f"{steps[0]}-{filled[int(steps[1])]}-"
        cells = [name for name in labels if name.startswith(row)]
        if cells:
            name = next((cell for cell in cells if cell == row + steps[-1]), cells[0])
            return name, labels[name]
    item = "".join(f", item {int(step) + 1}" for step in steps if step.isdigit())
    for name in (path, "-".join(steps), "_".join(steps), steps[0], steps[-1]):
        if name in labels:
            return name, labels[name] + item
    return path, " ".join(_words(step) for step in steps if not step.isdigit()).capitalize() + item


def _words(name: str) -> str:
    return _WORDS.get(name) or name.removesuffix("_id").replace("_", " ")


def _names_a_tool(sentence: str) -> bool:
    names = re.findall(r"(?<=`)[a-z ]+(?=`)|\b[a-z]+_[a-z_]+", _QUOTED.sub("", sentence))
    return any(name.replace(" ", "_") in _tools() for name in names)


@cache
def _tools() -> frozenset[str]:
    return frozenset(each for name in OPERATIONS for each in (name, f"handoff_{name}", f"memory_handoff_{name}"))


@cache
def _arguments() -> frozenset[str]:
    """With the words that they choose among, such as `keep_both`."""
    fields = [each for operation in OPERATIONS.values() for each in operation.request.model_fields.items()]
    return frozenset(word for name, field in fields for word in (name, *_choices(field.annotation)))


def _choices(kind: object) -> list[str]:
    return [kind] if isinstance(kind, str) else [word for each in get_args(kind) for word in _choices(each)]
