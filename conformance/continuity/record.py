"""Reads a Claude Code log into what was true at each cut. It shares no code with the product's reader."""

import hashlib
import json
import posixpath
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_SUMMARY = "This session is being continued"
_TEST = re.compile(r"(?:^|&& |; )(?:\w+=\S+ )*((?:go|cargo|npm|yarn|make|\w+ run) test\S*|pytest)", re.MULTILINE)
_RULE = re.compile(r"(?i)(?<!\bi )(?<!\bwe )\b(don't|do not)\b|\b(never|always|must|make sure|should not|shouldn't)\b")
_NOT_RUN = ("doesn't want to proceed", "<tool_use_error>", "[Request interrupted")
_HERE_DOCUMENT = re.compile(r"(?ms)<< ?['\"]?(\w+)['\"]?(.*?$).*?^\1$")
_FILE = re.compile(r"(?!.*/\.git/)[\w./-]+\.\w+")
_FRACTIONS = (1 / 3, 2 / 3, 1)


@dataclass
class Truth:
    prompts: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """The user's words that are no prompt: typed after a slash command, or while the agent worked."""
    files: set[str] = field(default_factory=set)
    verdicts: dict[str, bool] = field(default_factory=dict)
    """Whether each test command passed when it last ran, oldest first."""
    failures: dict[str, None] = field(default_factory=dict)
    plan: dict[str, tuple[str, str]] = field(default_factory=dict)
    transcript: str = ""

    @property
    def requests(self) -> list[str]:
        return [prompt for prompt in self.prompts if len(prompt) >= 40] or self.prompts

    @property
    def rules(self) -> list[str]:
        prose = (re.sub(r"(?s)```.*?```", "", prompt) for prompt in self.prompts)
        sentences = (part.strip() for text in prose for part in re.split(r"(?<=[.!?])\s|\n", text))
        return list(dict.fromkeys(s for s in sentences if _RULE.search(s) and len(s) <= 300 and not s.endswith("?")))

    def items(self, *statuses: str) -> list[str]:
        return [text for wanted in statuses for text, status in self.plan.values() if status == wanted]


class Cut(NamedTuple):
    lines: int
    truth: Truth
    summary: str | None
    """The harness's own, where the cut is at a compaction."""


class Call(NamedTuple):
    tool: str
    given: dict[str, Any]
    cwd: str
    by_subagent: bool


def runner(command: str) -> str | None:
    found = _TEST.search(command)
    return found[1] if found else None


def session_id(log: Path) -> str | None:
    with log.open("rb") as lines:
        return next((str(record["sessionId"]) for record in map(_parsed, lines) if record.get("sessionId")), None)


def half(session: str) -> str:
    return "held-out" if hashlib.sha256(session.encode()).digest()[0] % 2 else "tuning"


def cuts(lines: list[bytes]) -> Iterator[Cut]:
    """After a third, two thirds and all of the tool calls, and before each compaction, if there is work to carry."""
    records = [_parsed(line) for line in lines]
    results = [n for n, record in enumerate(records) if any(b.get("type") == "tool_result" for b in _blocks(record))]
    chosen = {results[max(round(len(results) * part) - 1, 0)] for part in _FRACTIONS} if results else set()
    truth, calls = Truth(), dict[str, Call]()
    top = next((record["cwd"] for record in records if record.get("cwd")), "")
    for number, row in enumerate(records):
        summary, record = None, _by_subagent(row) or row
        if isinstance(queued := row.get("attachment", {}).get("prompt"), str):
            truth.asides.append(queued)
        for block in _blocks(record):
            text = _text(block)
            if record["type"] == "user" and text.startswith(_SUMMARY):
                summary = text
                continue
            if block.get("type") == "tool_use":
                calls[block["id"]] = Call(block["name"], block["input"], row.get("cwd", top), record is not row)
                text = "\n".join(map(str, [block["name"], *block["input"].values()]))
            elif call := calls.pop(block.get("tool_use_id", ""), None):
                _finish(truth, call, text, bool(block.get("is_error")), top)
            elif record["type"] == "user" and block.get("type") == "text":
                truth.prompts += [text.strip()] if _is_typed(record, text) else []
                truth.asides += re.findall(r"(?s)<command-args>(.+?)</command-args>", text)
            if record is row:
                truth.transcript = f"{truth.transcript}\n{text}"[-20_000:]
        if (summary or number in chosen) and (truth.files or truth.items("in_progress", "pending")):
            yield Cut(number if summary else number + 1, deepcopy(truth), summary)


def _finish(truth: Truth, call: Call, output: str, failed: bool, top: str) -> None:
    tool, given = call.tool, call.given
    if tool == "Bash" and not any(mark in output[:200] for mark in _NOT_RUN):
        command = given.get("command", "")
        if not failed or runner(command):
            truth.files.update(path for path in _shell_writes(command, call.cwd) if path.startswith(f"{top}/"))
        if runner(command) and not given.get("run_in_background"):
            failed = failed or bool(re.search(r"(?m)^(--- )?FAIL|\b[1-9]\d* failed", output))
            truth.verdicts.pop(command, None)
            truth.verdicts[command] = not failed
        truth.failures.pop(command, None)
        if failed:
            truth.failures[command] = None
    elif failed:
        return
    elif tool in _EDITORS:
        truth.files.add(given.get("file_path") or given.get("notebook_path", ""))
    elif tool == "TodoWrite" and not call.by_subagent:
        truth.plan = {todo["content"]: (todo["content"], todo["status"]) for todo in given["todos"]}
    elif tool == "TaskCreate" and (number := re.search(r"#(\d+)", output)):
        truth.plan[number[1]] = (given["subject"], "pending")
    elif tool == "TaskUpdate" and (known := truth.plan.get(key := str(given.get("taskId")))):
        truth.plan[key] = (given.get("subject", known[0]), given.get("status", known[1]))


def _shell_writes(script: str, cwd: str) -> Iterator[str]:
    """The files that a script names to edit in place, write, copy to, move or remove."""
    lexer = shlex.shlex(
        _HERE_DOCUMENT.sub(r"\2", script).replace("\\\n", " "), posix=True, punctuation_chars=";&|()>\n"
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t", True, ""
    commands: list[list[str]] = [[]]
    with suppress(ValueError):  # An open quote, as in a comment.
        for word in lexer:
            if word and not word.strip(";&|()\n"):
                commands.append([])
            else:
                commands[-1].append(word)
    for words in filter(None, commands):
        program, *rest = words[1:] if words[0] == "git" and words[1:] else words
        named = [after for word, after in pairwise(words) if word in (">", ">>")]
        if program == "cd" and rest:
            cwd = posixpath.join(cwd, rest[0])
        elif program == "sed" and any(word.startswith("-i") for word in rest):
            named += [word for word in rest if word and not word.startswith("-")][1:]
        elif program in ("mv", "rm", "tee"):
            named += rest
        elif program == "cp":
            named += rest[-1:]
        paths = (posixpath.normpath(posixpath.join(cwd, word)) for word in named)
        yield from (path for path in paths if _FILE.fullmatch(path))


def _by_subagent(row: dict[str, Any]) -> dict[str, Any] | None:
    inner = row["data"].get("message") if row.get("type") == "progress" else None
    return inner | {"isSidechain": True} if isinstance(inner, dict) else None


def _is_typed(record: dict[str, Any], text: str) -> bool:
    by_harness = record.get("isMeta") or record.get("isSidechain") or text.lstrip().startswith(("<", "[Request inter"))
    return bool(text.strip()) and not by_harness


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except ValueError:
        return {}
    return record if isinstance(record, dict) else {}


def _blocks(record: dict[str, Any]) -> list[dict[str, Any]]:
    if record.get("type") not in ("user", "assistant"):
        return []
    content = record.get("message", {}).get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _text(block: dict[str, Any]) -> str:
    content = block.get("text") or block.get("content") or ""
    return content if isinstance(content, str) else "\n".join(map(_text, content))
