"""Edits TOML and keeps its comments and layout, with the same methods as `JsonText`."""

import re
import tomllib
from collections.abc import Sequence
from typing import Any

import tomlkit
from tomlkit.items import AoT, Array, InlineTable


class TomlText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.data = tomllib.loads(text)
        self._crlf = "\r\n" in text and not re.search(r"(?<!\r)\n", text)

    def set(self, path: Sequence[str | int], value: Any) -> None:
        document, parent = self._open(path[:-1])
        if isinstance(parent, InlineTable | Array):
            value = _inline(value)
        if isinstance(parent, AoT | Array) and path[-1] == len(parent):
            parent.append(value)
        else:
            parent[path[-1]] = value
        self._save(document.as_string())

    def delete(self, path: Sequence[str | int]) -> None:
        document, parent = self._open(path[:-1])
        del parent[path[-1]]
        text = document.as_string()
        # The blank line that set a last table apart goes with it.
        self._save(text if self.text.endswith(("\n\n", "\n\r\n")) else re.sub(r"(\r?\n)\s*\Z", r"\1", text))

    def prepend(self, line: str) -> None:
        self.text = line + ("\r\n" if self._crlf else "\n") + self.text
        self.data = tomllib.loads(self.text)

    def drop(self, line: str) -> None:
        self.text = re.sub(rf"^{re.escape(line)}(\r?\n|\Z)", "", self.text, count=1, flags=re.MULTILINE)
        self.data = tomllib.loads(self.text)

    def _open(self, path: Sequence[str | int]) -> tuple[tomlkit.TOMLDocument, Any]:
        document = tomlkit.parse(self.text.replace("\r\n", "\n") if self._crlf else self.text)
        node: Any = document
        for key in path:
            node = node[key]
        return document, node

    def _save(self, text: str) -> None:
        self.data = tomllib.loads(text)
        self.text = text.replace("\n", "\r\n") if self._crlf else text


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table
