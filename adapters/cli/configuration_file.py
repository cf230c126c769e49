"""The TOML file of `handoff apply`: reading it, fetching its secrets, finding the line of a mistake, writing one."""

import json
import math
import os
import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from handoff.adapters.cli.terminal import harmless
from handoff.gateway.admin.apply.api import KEEP, SECRET_KEYS
from handoff.gateway.base.errors import HandoffError, InvalidInput
from handoff.gateway.base.json_input import field_path
from handoff.gateway.base.redaction import redact_text

Keys = tuple[str | int, ...]

_LONGEST_SECRET_FILE = 32 * 1024
_DEEPEST = 16
_ENDINGS = ("", "]", "]}", "]}]", "]}}", '"""', "'''")
"""What may close a file that is cut off in the middle of a value."""
_ADVICE = {
    "Cannot overwrite": "The key is given twice",
    "Cannot declare": "The table is given twice",
    "Duplicate inline": "The key is given twice",
    "Invalid value": "This is no value. Text goes in straight quotes, and true and false are in lower case",
    "Expected '=' after": "A key is followed by =, and goes in quotes if it has more than letters, digits, - and _",
    "Unescaped '\\'": "A backslash starts an escape. Put a Windows path in single quotes",
    "Invalid hex value": "A backslash starts an escape. Put a Windows path in single quotes",
}


class ConfigurationFile:
    def __init__(self, content: bytes, name: str, folder: Path) -> None:
        """`folder` is where the paths of its secrets start."""
        self._name, self._folder = name, folder
        try:
            self._text = _decode(content)
        except UnicodeDecodeError as error:
            line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
            raise self._at(line, InvalidInput("This is not UTF-8 text. Save the file as UTF-8.")) from None

    def projects(self) -> Any:
        """Return what it declares, with each secret in place of its reference."""
        document = self._parse()
        with self.naming_lines():
            if stray := next((key for key in document if key != "projects"), None):
                raise _mistake((stray,), "there is no such key. Every heading starts with `projects.NAME`.")
            if not isinstance(document.get("projects"), dict):
                raise _mistake(("projects",), "the file declares none. Start with a heading such as [projects.web].")
            return self._resolved(document["projects"], ("projects",))

    @contextmanager
    def naming_lines(self) -> Iterator[None]:
        """Add the line to an error that has a `path` of keys."""
        try:
            yield
        except HandoffError as error:
            if "path" not in error.details:
                raise
            raise self._at(self._line_of(error.details["path"]), error) from None

    def _at(self, line: int, error: HandoffError) -> HandoffError:
        message = f"{self._name}, line {line}: {error.message}\nNothing was changed."
        return type(error)(message, **error.details | {"line": line})

    def _parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            problem, _, where = str(error).rpartition(" (at ")
            lines = self._text.rstrip().split("\n")
            line, column = map(int, re.findall(r"\d+", where) or (len(lines), len(lines[-1]) + 1))
            at_fault = self._text.split("\n")[line - 1][column - 1 :]
            raise self._at(line, InvalidInput(f"This is not valid TOML. {_explain(problem, at_fault)}.")) from None
        except (RecursionError, ValueError):
            raise InvalidInput(f"{self._name} holds a huge number, or is nested too deeply. Remove that.") from None

    def _resolved(self, value: Any, path: Keys) -> Any:
        if len(path) == 5 and path[4] in SECRET_KEYS.get(str(path[2]), ()):
            value = self._secret(value, path)
        if len(path) > _DEEPEST:
            raise _mistake(path, "this is nested too deeply.")
        if isinstance(value, dict):
            return {key: self._resolved(item, (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._resolved(item, (*path, index)) for index, item in enumerate(value)]
        if not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
            raise _mistake(path, "no key takes a date, a time, inf or nan. If it is text, put it in quotes.")
        if re.search("[\0\ud800-\udfff]", f"{path[-1]}{value}"):
            raise _mistake(path, "this holds a NUL, or a byte that is no character. Remove it.")
        return value

    def _secret(self, reference: Any, path: Keys) -> Any:
        """No message repeats the reference, unless it is plainly a name: it may be the secret itself."""
        match list(reference.items()) if isinstance(reference, dict) else None:
            case [("keep", True)] if path[2] == "agents":
                return KEEP
            case [("env", str(variable))]:
                secret = os.environ.get(variable, "")
                is_name = re.fullmatch(r"[A-Z_][A-Z\d_]{0,63}", variable) and redact_text(variable) == variable
                problem = f"{variable if is_name else 'the variable that it names'} is not set, or is empty."
            case [("file", str(name))] if "\0" not in name:
                secret, problem = self._read_secret(name, path), "the file that it names is empty."
            case _:
                raise _mistake(path, 'a secret is not written here. Give { env = "VARIABLE" } or { file = "PATH" }.')
        if not secret.strip():
            raise _mistake(path, problem)
        return secret.strip()

    def _read_secret(self, name: str, path: Keys) -> str:
        try:
            with open(self._folder / os.path.expanduser(name), "rb") as file:
                return _decode(file.read(_LONGEST_SECRET_FILE))
        except OSError as error:
            raise _mistake(path, f"the file that it names cannot be read: {error.strerror}.") from None
        except UnicodeDecodeError:
            raise _mistake(path, "the file that it names is not UTF-8 text.") from None

    def _line_of(self, path: Sequence[str | int]) -> int:
        """No TOML parser tells where a key was. So find the shortest beginning of the file that has it."""
        lines = self._text.split("\n")

        def depth_within(count: int) -> int:
            for end in range(count, 0, -1):
                for ending in _ENDINGS:
                    with suppress(tomllib.TOMLDecodeError):
                        return _depth(tomllib.loads("\n".join([*lines[:end], ending])), path)
            return 0

        return max(1, bisect_left(range(len(lines) + 1), depth_within(len(lines)), key=depth_within))


def _explain(problem: str, at_fault: str) -> str:
    """`at_fault` is the rest of the line, from where the parser stopped."""
    if at_fault.startswith("```"):
        return "Take out the lines of backticks around it"
    if at_fault.startswith("\r"):
        return "Save the file with LF or CRLF line ends"
    if not at_fault[:1].isprintable():
        return f"It has the invisible character U+{ord(at_fault[0]):04X}. Type the line again"
    advice = (advice for start, advice in _ADVICE.items() if problem.startswith(start))
    return next(advice, redact_text(problem[:200]))


def _decode(content: bytes) -> str:
    return content.decode(json.detect_encoding(content))


def _depth(value: Any, path: Sequence[str | int]) -> int:
    """Return how many of the path's steps the value has."""
    for depth, step in enumerate(path):
        if step not in (value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()):
            return depth
        value = value[step]
    return len(path)


def _mistake(path: Keys, problem: str) -> InvalidInput:
    safe = [redact_text(step) if isinstance(step, str) else step for step in path]
    return InvalidInput(f"{field_path(path)}: {problem}", field=field_path(path), path=safe)


def as_toml(projects: Mapping[str, Any]) -> str:
    blocks = [] if projects else ["[projects]"]
    for name, parts in projects.items():
        top = f"projects.{_key(name)}"
        blocks += [] if parts else [f"[{top}]"]
        blocks += [_block(f"[{top}.members]", parts["members"])] if "members" in parts else []
        blocks += [_block(f"[{top}.agents.{_key(agent)}]", own) for agent, own in parts.get("agents", {}).items()]
        blocks += [_block(f"[[{top}.webhooks]]", own) for own in parts.get("webhooks", ())]
    return "\n\n".join(blocks)


def _block(heading: str, fields: Mapping[str, Any]) -> str:
    return "\n".join([heading, *(f"{_key(key)} = {as_value(value)}" for key, value in fields.items())])


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else as_value(name)


def as_value(value: Any) -> str:
    """Return a value as TOML, on one line, with escapes for whatever a terminal would not show."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {as_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(as_value, value))}]"
    text = json.dumps(value, ensure_ascii=False)
    return "".join(char if harmless(char) == char else f"\\U{ord(char):08X}" for char in text)
