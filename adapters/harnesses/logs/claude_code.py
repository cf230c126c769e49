"""Claude Code: `projects/<folder>/<session>.jsonl`, a row for each block of a message."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from handoff.adapters.harnesses.logs.records import Record, Tally, mapping, mappings, read_records, string, texts
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.sessions.observation import Observation

_LONGEST_FOLDER_NAME = 200
_OPENING_RECORDS = 200
_BOOKKEEPING = re.compile(
    r"system|summary|progress|attachment|queue-operation|last-prompt|tag|pr-link|saved_hook_context"
    r"|call-started|tools-used|atis-latch"
    r"|(.*-)?(mode|title|snapshot|state)|(api|agent|file-history)-.*"
)


def logs(root: Path) -> Iterator[Path]:
    # Claude Code counts UTF-16 units, so an emoji becomes two dashes.
    name = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", str(root))
    for log in (home("CLAUDE_CONFIG_DIR", ".claude") / "projects").glob(f"{name[:_LONGEST_FOLDER_NAME]}*/*.jsonl"):
        if not log.name.startswith("agent-"):
            yield log


def sessions(log: Path) -> Iterator[LoggedSession]:
    for record in islice(read_records(log, Tally()), _OPENING_RECORDS):
        if record.get("type") in ("user", "assistant") and "content" in mapping(record.get("message")):
            # A continued session's file opens with rows copied from the earlier one.
            own_id = log.stem if re.fullmatch(r"[0-9a-f-]{36}", log.stem) else string(record.get("sessionId"))
            yield LoggedSession.in_file("claude-code", log, own_id, string(record.get("cwd")))
            return


def read(recorder: Recorder) -> Iterator[Observation]:
    for record in read_records(recorder.session.log, recorder.tally):
        if record.get("type") == "progress" and (step := mapping(mapping(record.get("data")).get("message"))):
            record = step | {"isSidechain": True}  # A subagent's row, copied into its parent's log.
        kind, content = string(record.get("type")), mapping(record.get("message")).get("content")
        recorder.set_time(record.get("timestamp"))
        recorder.by_subagent = record.get("isSidechain") is True
        if kind == "user" and isinstance(content, str | list):
            yield from _user(recorder, record, content)
        elif kind == "assistant" and isinstance(content, str | list):
            yield from _assistant(recorder, record, content)
        elif (attached := mapping(record.get("attachment"))).get("type") == "queued_command":
            yield from recorder.prompt("\n".join(texts(attached.get("prompt"))))  # Typed while the agent worked.
        elif not _BOOKKEEPING.fullmatch(kind):
            recorder.tally.skip("unknown")


def _user(recorder: Recorder, record: Record, content: object) -> Iterator[Observation]:
    results = [block for block in mappings(content) if block.get("type") == "tool_result"]
    for block in results:
        if call := recorder.end(string(block.get("tool_use_id"))):
            name, arguments = call
            result = "\n".join(texts(block.get("content")))
            yield from recorder.tool(name, arguments, result, block.get("is_error") is True)
    words = "\n".join(texts(content))
    if words and not (record.get("isMeta") or record.get("isCompactSummary")):
        yield from recorder.prompt(words)


def _assistant(recorder: Recorder, record: Record, content: object) -> Iterator[Observation]:
    text = "\n".join(texts(content))
    if record.get("isApiErrorMessage"):
        yield from recorder.error(text)
    elif record["message"].get("model") != "<synthetic>":
        yield from recorder.reply(text)
        if text and record["message"].get("stop_reason") == "end_turn":
            yield from recorder.turn_ended()
    for block in mappings(content):
        if block.get("type") == "tool_use":
            recorder.begin(string(block.get("id")), string(block.get("name")), mapping(block.get("input")))
