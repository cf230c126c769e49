"""Gemini CLI: `tmp/<project>/chats/session-*.jsonl`, or from older releases one JSON document."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from handoff.adapters.harnesses.logs.records import (
    Record,
    Tally,
    mapping,
    mappings,
    opened,
    read_document,
    read_records,
    string,
    texts,
)
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.sessions.observation import Observation


def logs(root: Path) -> Iterator[Path]:
    for project in (home("GEMINI_CLI_HOME", "") / ".gemini" / "tmp").glob("*"):
        if (folder := _folder(project)) and Path(folder).is_relative_to(root):
            yield from project.glob("chats/session-*.json*")


def sessions(log: Path) -> Iterator[LoggedSession]:
    opening = _records(log, Tally())
    header, first = next(opening, {}), next(opening, {})
    if string(header.get("sessionId")) and "projectHash" in header:
        # For a log that was moved, only the opening message says where it comes from.
        told = re.search(r"Workspace Directories:\W*?- (.+)", "\n".join(texts(first.get("content"))))
        cwd = _folder(log.parent.parent) or (told[1].strip() if told else "")
        yield LoggedSession.in_file("gemini", log, header["sessionId"], "" if header.get("kind") == "subagent" else cwd)


def _folder(project: Path) -> str:
    with suppress(OSError):
        return os.fsdecode((project / ".project_root").read_bytes()).strip()
    # Older releases name the project by a hash of its path.
    folders = map(str, (Path.cwd(), *Path.cwd().parents))
    return next((path for path in folders if hashlib.sha256(os.fsencode(path)).hexdigest() == project.name), "")


def _records(log: Path, tally: Tally) -> Iterator[Record]:
    with opened(log) as file:
        is_indented = re.match(r"\s*\{\s*\n", file.read(100))
    return read_document(log, tally) if is_indented else read_records(log, tally)


def read(recorder: Recorder) -> Iterator[Observation]:
    seen: deque[str] = deque(maxlen=4096)

    def is_new(key: object) -> bool:
        """A message is written again each time that it gains something."""
        if (new := key not in seen) and isinstance(key, str):
            seen.append(key)
        return new

    for record in _records(recorder.session.log, recorder.tally):
        if "sessionId" in record or "$set" in record or "$rewindTo" in record:
            messages = mappings(mapping(record.get("$set", record)).get("messages"))
        else:
            messages = [record]
        for message in messages:
            recorder.set_time(message.get("timestamp"))
            kind, text = message.get("type"), "\n".join(texts(message.get("displayContent") or message.get("content")))
            if kind not in ("user", "gemini", "error", "info", "warning"):
                recorder.tally.skip("unknown")
            elif text and is_new(message.get("id")):
                yield from _said(recorder, kind, text)
            for call in mappings(message.get("toolCalls")):
                if call.get("status") in ("success", "error") and is_new(call.get("id")):
                    yield from _called(recorder, call)


def _said(recorder: Recorder, kind: str, text: str) -> Iterator[Observation]:
    if kind == "user":
        yield from recorder.prompt(text)
    elif kind == "gemini":
        yield from recorder.reply(text)
    elif kind == "error":
        yield from recorder.error(text)


def _called(recorder: Recorder, call: Record) -> Iterator[Observation]:
    answers = [mapping(part.get("functionResponse")).get("response") for part in mappings(call.get("result"))]
    result = next(filter(None, answers), call.get("resultDisplay"))
    yield from recorder.tool(string(call.get("name")), call.get("args"), result, call["status"] == "error")
