"""A packet as a form's fields, and back. What the form does not show, or nobody touched, stays exactly as it was."""

import re
from collections.abc import Mapping
from itertools import count, takewhile
from typing import Any

from handoff.gateway.handoffs.packet import Packet

TEXTS = ("goal", "name", "done_when", "summary", "status", "target_agent", "assignee", "visibility")
LISTS = ("next_steps", "constraints", "completed", "open_questions")
TABLES = {
    "facts": ("text", "trust", "evidence"),
    "decisions": ("text", "rationale"),
    "rejected": ("text", "rationale"),
    "blockers": ("text", "unblock"),
    "changed_files": ("path", "intent"),
    "commands_run": ("command", "result", "summary"),
    "validation": ("check", "result"),
    "notes": ("text", "title"),
}
"""Each table's columns. Emptying the first removes a row."""
MOST_ROWS = 80
"""Of each table, so that the page stays usable. Later items are kept."""

_GOES_ON = "\n  "
_DESCRIBED_BY = {"evidence": ("evidence_files",), "path": ("sha256", "committed")}
"""What a save recorded about a column's value, and is untrue of another."""

Fields = Mapping[str, str]


def fields_of(packet: Packet) -> dict[str, str]:
    fields = {name: _as_sent(getattr(packet, name)) for name in TEXTS}
    for name in LISTS:
        fields[name] = "\n".join(_as_lines(item) for item in getattr(packet, name))
    for name, columns in TABLES.items():
        for index, item in enumerate(getattr(packet, name)[:MOST_ROWS]):
            fields |= {f"{name}-{index}-{column}": _as_sent(getattr(item, column)) for column in columns}
    return fields


def row_count(fields: Fields, table: str) -> int:
    return len(list(takewhile(lambda index: f"{table}-{index}-{TABLES[table][0]}" in fields, count())))


def changes(before: Packet, typed: Fields) -> dict[str, Any]:
    """The packet's fields that were edited, as arguments."""
    shown = fields_of(before)
    edited = {name: value for name, value in typed.items() if value != shown.get(name, "")}
    changed: dict[str, Any] = {name: edited[name].strip() for name in TEXTS if name in edited}
    for name in edited.keys() & LISTS:
        known = {_as_lines(item): item for item in getattr(before, name)}
        items = [item for item in re.split(r"\n(?!  )", edited[name]) if item.strip()]
        changed[name] = [known.get(item, item.replace(_GOES_ON, "\n").strip()) for item in items]
    for name in TABLES:
        stored = [item.model_dump() for item in getattr(before, name)]
        if (rows := _rows(name, stored, row_count(typed, name), edited)) != stored:
            changed[name] = rows
    return changed


def differences(before: Packet, after: Packet) -> dict[str, list[str]]:
    """For each of the form's fields that differs, what it holds afterwards, as lines to read."""
    lines = {}
    for name in (*TEXTS, *LISTS, *TABLES):
        if (value := getattr(after, name)) == getattr(before, name):
            continue
        if name in TABLES:
            value = [" · ".join(filter(None, (getattr(item, column) for column in TABLES[name]))) for item in value]
        lines[name] = value if isinstance(value, list) else [value] if value else []
    return lines


def _rows(table: str, stored: list[dict[str, Any]], typed_rows: int, edited: Fields) -> list[dict[str, Any]]:
    shown, columns = stored[:MOST_ROWS], TABLES[table]
    kept, added = [], []
    for index in range(max(typed_rows, len(shown))):
        keys = {column: f"{table}-{index}-{column}" for column in columns}
        edits = {column: _trimmed(edited[key], table, column) for column, key in keys.items() if key in edited}
        if index >= len(shown):
            if any(value for column, value in edits.items() if column != "trust"):
                added.append(edits)  # Without its first column it is refused, not dropped.
        elif edits.get(columns[0], True):
            outdated = {name for column in edits for name in _DESCRIBED_BY.get(column, ())}
            kept.append({name: value for name, value in shown[index].items() if name not in outdated} | edits)
    return kept + stored[MOST_ROWS:] + added


def _trimmed(text: str, table: str, column: str) -> str | None:
    may_be_code = (table, column) == ("notes", "text")
    return (text.rstrip().lstrip("\n") if may_be_code else text.strip()) or None


def _as_sent(text: str | None) -> str:
    return re.sub(r"\r\n?", "\n", text or "")


def _as_lines(item: str) -> str:
    return _as_sent(item).strip().replace("\n", _GOES_ON)
