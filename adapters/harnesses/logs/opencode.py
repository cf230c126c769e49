"""opencode: one SQLite file for all sessions, with each message's parts as JSON."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from handoff.adapters.harnesses.logs.records import LONGEST_RECORD, Record, database, mapping, opened, parse, string
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.sessions.observation import Observation

_SESSIONS = """
    SELECT id, directory,
        max(time_updated, coalesce((SELECT max(time_created) FROM message WHERE session_id = s.id), 0))
    FROM session s WHERE parent_id IS NULL
"""
_MESSAGES = "SELECT rowid, id, time_created FROM message WHERE session_id = ? ORDER BY time_created, id"
_PARTS = "SELECT rowid FROM part WHERE message_id = ? ORDER BY id"
_BOOKKEEPING = (
    "text", "tool", "reasoning", "step-start", "step-finish", "snapshot", "patch", "file", "agent", "subtask", "retry",
    "compaction",
)  # fmt: skip


def logs(root: Path) -> Iterator[Path]:
    folder = home("XDG_DATA_HOME", ".local/share") / "opencode"
    named = os.environ.get("OPENCODE_DB")
    return filter(Path.is_file, [folder / named] if named else folder.glob("opencode*.db"))


def sessions(log: Path) -> Iterator[LoggedSession]:
    with opened(log) as file:
        if file.buffer.read(16) != b"SQLite format 3\0":
            return
    with database(log, "opencode") as connection:
        for session_id, cwd, changed in connection.execute(_SESSIONS).fetchall():
            yield LoggedSession("opencode", session_id, log, datetime.fromtimestamp(changed / 1000, UTC), cwd)


def read(recorder: Recorder) -> Iterator[Observation]:
    with database(recorder.session.log, "opencode") as connection:

        def load(table: str, row: int) -> Record | None:
            # A blob tells its length without being read.
            with connection.blobopen(table, "data", row, readonly=True) as data:
                if len(data) <= LONGEST_RECORD:
                    return parse(data.read().decode(errors="replace"), recorder.tally)
            recorder.tally.skip("huge")
            return None

        messages = connection.execute(_MESSAGES, [recorder.session.session_id]).fetchall()
        for done, (row, message_id, created) in enumerate(messages, 1):
            recorder.set_time(created)
            message = load("message", row) or {}
            for (part_row,) in connection.execute(_PARTS, [message_id]).fetchall():
                if (part := load("part", part_row)) is not None:
                    yield from _part(recorder, message.get("role"), part)
            error = mapping(mapping(message.get("error")).get("data"))
            yield from recorder.error(string(error.get("message")))
            if message.get("finish") == "stop" and not error:
                yield from recorder.turn_ended()
            recorder.tally.on_progress(done / len(messages))


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes round an argument that has spaces."""
    inner = prompt[1:-1]
    return inner.replace('\\"', '"') if prompt == f'"{inner}"' and '"' not in inner.replace('\\"', "") else prompt


def _part(recorder: Recorder, role: object, part: Record) -> Iterator[Observation]:
    kind, state = part.get("type"), mapping(part.get("state"))
    if kind == "text" and not part.get("synthetic") and not part.get("ignored"):
        if role == "user":
            yield from recorder.prompt(_unquoted(string(part.get("text"))))
        elif role == "assistant":
            yield from recorder.reply(string(part.get("text")))
    elif kind == "tool" and state.get("status") in ("completed", "error"):
        yield from recorder.tool(string(part.get("tool")), state.get("input"), state, state["status"] == "error")
    elif kind not in _BOOKKEEPING:
        recorder.tally.skip("unknown")
