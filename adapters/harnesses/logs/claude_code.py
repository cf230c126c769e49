"""Claude Code: `projects/<folder>/<session>.jsonl`, a row for each block of a message."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from handoff.adapters.harnesses.hooks.words import between
from handoff.adapters.harnesses.logs.records import Record, Tally, mapping, mappings, read_records, string, texts
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.replies import announces_more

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
            yield LoggedSession.in_file("claude-code", log, own_id, string(record.get("cwd")), record.get("gitBranch"))
            return


def read(recorder: Recorder) -> Iterator[Observation]:
    typed, may_have_ended = "", False
    for record in read_records(recorder.session.log, recorder.tally, recorder.session.start):
        if record.get("type") == "progress" and (step := mapping(mapping(record.get("data")).get("message"))):
            record = step | {"isSidechain": True}  # A subagent's row, copied into its parent's log.
        kind, content = string(record.get("type")), mapping(record.get("message")).get("content")
        is_message, words = isinstance(content, str | list), "\n".join(texts(content))
        recorder.by_subagent = record.get("isSidechain") is True
        if not recorder.by_subagent:
            if may_have_ended and kind == "user" and words and not words.startswith("[Request interrupted"):
                yield from recorder.turn_ended()
            may_have_ended = _reads_like_an_ending(record, words) if is_message else may_have_ended
        recorder.set_time(record.get("timestamp"))
        if kind == "user" and words.startswith(("<bash-input>", "<bash-stdout>")):
            typed = between(words, "bash-input") or typed
            if "<bash-stdout>" in words:
                yield from recorder.typed(typed, f"{between(words, 'bash-stdout')}\n{between(words, 'bash-stderr')}")
        elif kind == "user" and is_message:
            yield from _user(recorder, record, content, words)
        elif kind == "assistant" and is_message:
            yield from _assistant(recorder, record, content, words)
        elif (attached := mapping(record.get("attachment"))).get("type") == "queued_command":
            yield from recorder.prompt("\n".join(texts(attached.get("prompt"))))  # Typed while the agent worked.
        elif not _BOOKKEEPING.fullmatch(kind):
            recorder.tally.skip("unknown")
    if may_have_ended:
        recorder.by_subagent = False
        yield from recorder.turn_ended()


def _reads_like_an_ending(record: Record, words: str) -> bool:
    """Older releases log no reason for stopping, so only the wording tells a last reply from one on the way."""
    is_unmarked = record.get("type") == "assistant" and not record["message"].get("stop_reason")
    calls_a_tool = any(block.get("type") == "tool_use" for block in mappings(record["message"].get("content")))
    is_a_reply = bool(words) and not (calls_a_tool or record.get("isApiErrorMessage"))
    return is_unmarked and is_a_reply and not announces_more(words)


def _user(recorder: Recorder, record: Record, content: object, words: str) -> Iterator[Observation]:
    results = [block for block in mappings(content) if block.get("type") == "tool_result"]
    for block in results:
        if call := recorder.end(string(block.get("tool_use_id"))):
            name, arguments = call
            result = "\n".join(texts(block.get("content")))
            yield from recorder.tool(name, arguments, result, block.get("is_error") is True)
    if record.get("isCompactSummary") or words.startswith("This session is being continued from"):
        yield from recorder.summary(words)
    elif words and not record.get("isMeta"):
        yield from recorder.prompt(words)


def _assistant(recorder: Recorder, record: Record, content: object, text: str) -> Iterator[Observation]:
    if record.get("isApiErrorMessage"):
        yield from recorder.error(text)
    elif record["message"].get("model") != "<synthetic>":
        yield from recorder.reply(text)
        if text and record["message"].get("stop_reason") == "end_turn":
            yield from recorder.turn_ended()
    for block in mappings(content):
        if block.get("type") == "tool_use":
            recorder.begin(string(block.get("id")), string(block.get("name")), mapping(block.get("input")))
