"""Which sessions are used, and where each is cut. A hash of its id decides, so that nobody picks."""

import hashlib
import random
from pathlib import Path
from typing import NamedTuple

from conformance.continuity.events import Event, events, session_id

HALVES = ("held-out", "tuning")


class Cut(NamedTuple):
    session: str
    lines: list[bytes]
    """The log, as far as the product sees it."""
    before: list[Event]
    after: list[Event]

    @property
    def summary(self) -> str | None:
        """The harness's own, where the cut is at a compaction."""
        return next((event.text for event in self.after[:1] if event.kind == "summary"), None)


def digest(session: str) -> bytes:
    return hashlib.sha256(session.encode()).digest()


def half(session: str) -> str:
    return "held-out" if digest(session)[0] % 2 else "tuning"


def longest_logs(path: Path) -> dict[str, Path]:
    """One for each session, since a collection may hold a session at several lengths."""
    logs = sorted([path] if path.is_file() else path.rglob("*.jsonl"), key=lambda log: (log.stat().st_size, log))
    return {session: log for log in logs if (session := session_id(log))}


def cut_at(session: str, log: Path, line: int) -> Cut:
    lines = log.read_bytes().splitlines(keepends=True)
    seen = events(lines)
    return Cut(session, lines[:line], [e for e in seen if e.line <= line], [e for e in seen if e.line > line])


def place_to_cut(session: str, log: Path) -> int | None:
    """At a compaction, before the first edit, after the end, or anywhere. None if no tool was used."""
    lines = log.read_bytes().splitlines()
    seen, chance = events(lines), random.Random(digest(session))
    first_tool = next((event.line for event in seen if event.kind == "tool"), None)
    if first_tool is None:
        return None
    anywhere = [event.line for event in seen if event.line >= first_tool]
    first_edit = next((event.line for event in seen if event.is_edit), len(lines))
    compactions = [event.line - 1 for event in seen if event.kind == "summary" and event.line > first_tool]
    if compactions and chance.random() < 0.6:
        return chance.choice(compactions)
    early = [line for line in anywhere if line < first_edit] or anywhere
    return chance.choice(chance.choices([early, [len(lines)], anywhere], weights=[15, 20, 65])[0])
