"""A Claude Code or Codex log as numbered events. It shares no code with the product's readers."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch")
_SUMMARY = "This session is being continued"


class Event(NamedTuple):
    line: int
    """In the log, from 1. A tool call stands at the line of its result."""
    kind: Literal["user", "harness", "agent", "tool", "summary"]
    text: str
    tool: str = ""
    output: str = ""
    failed: bool = False

    @property
    def is_edit(self) -> bool:
        return self.tool in _EDITORS


def session_id(log: Path) -> str | None:
    with log.open("rb") as lines:
        for row in map(_parsed, lines):
            if found := row["payload"].get("id") if row.get("type") == "session_meta" else row.get("sessionId"):
                return str(found)
    return None


def events(lines: list[bytes]) -> list[Event]:
    calls: dict[str, tuple[str, str]] = {}
    rows = enumerate(map(_parsed, lines), 1)
    return [event for line, row in rows for event in (_codex if "payload" in row else _claude)(line, row, calls)]


def _claude(line: int, row: dict[str, Any], calls: dict[str, tuple[str, str]]) -> Iterator[Event]:
    if row.get("isSidechain"):
        return
    if queued := _text(row.get("attachment", {}).get("prompt")):
        yield Event(line, "user", queued)
    content = row["message"].get("content") or [] if row.get("type") in ("user", "assistant") else []
    blocks: list[Any] = [{"type": "text", "text": content}] if isinstance(content, str) else content
    for block in blocks:
        text = _text(block)
        if block.get("type") == "tool_use":
            calls[block["id"]] = block["name"], _arguments(block["input"])
        elif call := calls.pop(block.get("tool_use_id", ""), None):
            yield Event(line, "tool", call[1], call[0], text, bool(block.get("is_error")))
        elif block.get("type") != "text" or not text.strip():
            continue
        elif row["type"] == "assistant":
            yield Event(line, "agent", text)
        else:
            yield Event(
                line, "summary" if text.startswith(_SUMMARY) else "harness" if row.get("isMeta") else "user", text
            )


def _codex(line: int, row: dict[str, Any], calls: dict[str, tuple[str, str]]) -> Iterator[Event]:
    item = row["payload"]
    kind = item.get("type") or ""
    if kind in ("user_message", "agent_message"):
        yield Event(line, "user" if kind == "user_message" else "agent", item["message"])
    elif kind in ("function_call", "custom_tool_call"):
        given = item.get("arguments") or item.get("input") or ""
        calls[item["call_id"]] = item["name"], _arguments(_parsed(given.encode())) or given
    elif kind.endswith("_call_output") and (call := calls.pop(item["call_id"], None)):
        output = _text(item.get("output"))
        failed = re.search(r"(?:exited with code|Exit code:) [1-9]", output[:300])
        yield Event(line, "tool", call[1], call[0], output.partition("\nOutput:\n")[2] or output, bool(failed))


def _arguments(given: dict[str, Any]) -> str:
    main = next((given[name] for name in ("command", "cmd", "plan") if isinstance(given.get(name), str)), None)
    return main or " ".join(value if isinstance(value, str) else json.dumps(value) for value in given.values())


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        row = json.loads(line)
    except ValueError:
        return {}
    return row if isinstance(row, dict) else {}


def _text(content: Any) -> str:
    if isinstance(content, dict):
        return _text(content.get("text") or content.get("content"))
    return "\n".join(map(_text, content)) if isinstance(content, list) else content or ""
