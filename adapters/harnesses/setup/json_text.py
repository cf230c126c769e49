"""Edits JSON, with or without comments, by splicing the text: every byte outside the edit stays as it was."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]+|/\*.*?\*/)*(?://[^\r\n]*)?(?=[\r\n])")
_SCALAR = json.JSONDecoder()


@dataclass
class _Node:
    start: int
    end: int = 0
    value: Any = None
    children: dict[str | int, "_Node"] = field(default_factory=dict)
    member_start: int = 0
    """Where its key starts, in an object."""
    comma: int | None = None


class JsonText:
    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = indented[1] if indented else "  "
        if _skip(text, 0) == len(text):
            text += (self._newline if text.strip() and not text.endswith("\n") else "") + "{}" + self._newline
        self._load(text)

    @property
    def data(self) -> Any:
        return self._root.value

    def set(self, path: Sequence[str | int], value: Any) -> None:
        """Set a value. The parent must exist. An index just past the end of a list appends."""
        parent = self._find(path[:-1])
        if old := parent.children.get(path[-1]):
            self._splice((old.start, old.end, self._render(value, self._indent(old.member_start))))
            return
        key = f"{json.dumps(path[-1])}: " if isinstance(parent.value, dict) else ""
        last = max(parent.children.values(), key=lambda child: child.start, default=None)
        outer = self._indent(parent.start)
        if last is None:
            inside = self.text[parent.start + 1 : parent.end - 1]
            at = parent.start + 1 + len(inside.rstrip())
            member = self._newline + outer + self._step + key + self._render(value, outer + self._step)
            self._splice((at, at, member if "\n" in self.text[at : parent.end] else member + self._newline + outer))
            return
        at = last.end if last.comma is None else last.comma + 1
        before, after = (",", "") if last.comma is None else ("", ",")
        if "\n" not in self.text[parent.start : last.member_start]:
            self._splice((at, at, f"{before} {key}{json.dumps(value, ensure_ascii=False)}{after}"))
            return
        indent = self._indent(last.member_start)
        line_end = rest.end() if (rest := _REST_OF_LINE.match(self.text, at)) else at
        member = self._newline + indent + key + self._render(value, indent) + after
        self._splice((at, line_end, before + self.text[at:line_end] + member))

    def delete(self, path: Sequence[str | int]) -> None:
        parent, node = self._find(path[:-1]), self._find(path)
        start = len(self.text[: node.member_start].rstrip(" \t"))
        end = node.end if node.comma is None else node.comma + 1
        alone_on_its_lines = re.compile(r"[ \t]*[\r\n]").match(self.text, end)
        if self.text[start - 1] == "\n" and (alone_on_its_lines or "//" not in self._line_before(start)):
            start -= 2 if self.text[start - 2] == "\r" else 1
        cuts = [(start, end, "")]
        earlier = [child.comma for child in parent.children.values() if child.comma and child.start < node.start]
        if node.comma is None and earlier:
            cuts.append((max(earlier), max(earlier) + 1, ""))
        if not (self.text[parent.start + 1 : start] + self.text[end : parent.end - 1]).strip():
            cuts = [(parent.start + 1, parent.end - 1, "")]
        self._splice(*cuts)

    def _line_before(self, line_start: int) -> str:
        return self.text[self.text.rfind("\n", 0, line_start - 1) + 1 : line_start]

    def _load(self, text: str) -> None:
        self.text = text
        self._root = _parse(text, _skip(text, 0))
        if (end := _skip(text, self._root.end)) < len(text):
            raise json.JSONDecodeError("Extra data", text, end)

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, replacement in sorted(edits, reverse=True):
            text = text[:start] + replacement + text[end:]
        self._load(text)

    def _find(self, path: Sequence[str | int]) -> _Node:
        node = self._root
        for key in path:
            node = node.children[key]
        return node

    def _indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _render(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + indent)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _parse(text: str, start: int) -> _Node:
    closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
    if closer is None:
        value, end = _SCALAR.raw_decode(text, start)
        return _Node(start, end, value)
    node, position = _Node(start), _skip(text, start + 1)
    while not text.startswith(closer, position):
        member_start = position
        key: str | int = len(node.children)
        if closer == "}":
            if not text.startswith('"', position):
                raise json.JSONDecodeError("Expecting a name in double quotes", text, position)
            key, position = _SCALAR.raw_decode(text, position)
            if not text.startswith(":", position := _skip(text, position)):
                raise json.JSONDecodeError("Expecting ':'", text, position)
            position = _skip(text, position + 1)
        child = node.children[key] = _parse(text, position)
        child.member_start = member_start
        if text.startswith(",", position := _skip(text, child.end)):
            child.comma, position = position, _skip(text, position + 1)
        elif not text.startswith(closer, position):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, position)
    values = {key: child.value for key, child in node.children.items()}
    node.end, node.value = position + 1, values if closer == "}" else list(values.values())
    return node
