"""Cursor: `projects/<folder>/agent-transcripts/<id>.jsonl`, or `<id>/<id>.jsonl` there.

It logs what was said and which tools were called, but no results, no times and no folder.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from handoff.adapters.harnesses.hooks.words import between
from handoff.adapters.harnesses.logs.records import Tally, mapping, mappings, read_records, string, texts
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder
from handoff.gateway.sessions.observation import Observation

_LOGS = "agent-transcripts"


def logs(root: Path) -> Iterator[Path]:
    for folder in (Path.home() / ".cursor/projects").glob(f"*/{_LOGS}"):
        if _slug(folder.parent.name).startswith(_slug(root)):
            yield from chain(folder.glob("*.jsonl"), folder.glob("*/*.jsonl"))


def sessions(log: Path) -> Iterator[LoggedSession]:
    for record in islice(read_records(log, Tally()), 5):
        if record.get("role") in ("user", "assistant") and "content" in mapping(record.get("message")):
            named = next((_slug(above.parent.name) for above in log.parents if above.name == _LOGS), "")
            found = (folder for start in (Path.cwd(), *Path.cwd().parents) for folder in _folders(named, start))
            yield LoggedSession.in_file("cursor", log, log.stem, str(next(found, "") if named else ""))
            return


def _slug(path: Path | str) -> str:
    """A path as Cursor names its project, with a dash after each word."""
    return "".join(f"{word.lower()}-" for word in re.findall(r"[A-Za-z0-9]+", str(path)))


def _folders(named: str, start: Path) -> Iterator[Path]:
    """A dash may stand for any character, so only the disk can tell which folder has this name."""
    if (slug := _slug(start)) == named:
        yield start
    elif named.startswith(slug):
        with suppress(OSError):
            for inner in start.iterdir():
                yield from _folders(named, inner) if _slug(inner.name) else ()


def read(recorder: Recorder) -> Iterator[Observation]:
    recorder.set_time(recorder.session.updated_at.isoformat())
    for record in read_records(recorder.session.log, recorder.tally):
        content = mapping(record.get("message")).get("content")
        text = "\n".join(texts(content))
        if record.get("role") == "user":  # Around the query are the time, open files and attachments.
            yield from recorder.prompt(between(text, "user_query") if "<user_query>" in text else text)
        elif record.get("role") == "assistant":
            yield from recorder.reply(text.replace("[REDACTED]", ""))  # Where its reasoning was
            for call in mappings(content):
                if call.get("type") == "tool_use":
                    yield from recorder.tool(string(call.get("name")), call.get("input"), "", None)
        elif record.get("type") != "turn_ended":
            recorder.tally.skip("unknown")
        elif record.get("status") == "success":
            yield from recorder.turn_ended()
        else:
            yield from recorder.error(string(record.get("error")))
