"""Codex: `sessions/Y/M/D/rollout-*.jsonl[.zst]`. It logs most steps twice: as the model saw them, and as an event.

Until September 2025 a log had a header, and then only what the model saw, with no envelope.
"""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from handoff.adapters.harnesses.hooks.steps import TYPED
from handoff.adapters.harnesses.logs.records import Record, Tally, mapping, opened, read_records, string, texts
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.sessions.observation import Observation

_BOOKKEEPING = re.compile(r"session_meta|turn_context|world_state|token_usage.*|inter_agent.*")
_EARLY_HEADER = {"id", "timestamp", "instructions", "git"}
_ITEMS = re.compile(
    r"(User|Agent)Message|CommandExecution|FileChange|Plan|Reasoning|ContextCompaction|WebSearch|HookPrompt"
    r"|Image\w+|\w+ToolCall|\w+ReviewMode|(agent_)?message|reasoning|compaction|ghost_snapshot|additional_tools"
    r"|\w+_(call|output)"
)
_FOLDER = re.compile(r"\A\s*<environment_context>.*?(?:<cwd>|Current working directory: )([^\n<]+)", re.DOTALL)
_LONGEST_PLAN = 20_000
_ATTACHED_PLAN = re.compile(r"Read the approved plan at ([^\0]+[/\\]approved-plan\.md) and implement it\.")
_STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`"""
_PLAN_TOKEN = re.compile(rf"""["']?\b(step|status)["']?\s*:\s*({_QUOTED})|{_QUOTED}|([]}}])""")


def logs(root: Path) -> Iterator[Path]:
    for log in (home("CODEX_HOME", ".codex") / "sessions").rglob("rollout-*.jsonl*"):
        # While Codex packs or unpacks a log both are there, and the plain one is whole.
        if log.suffix == ".jsonl" or (log.suffix == ".zst" and not log.with_suffix("").exists()):
            yield log


def sessions(log: Path) -> Iterator[LoggedSession]:
    for record in islice(read_records(log, Tally()), 5):
        meta = mapping(record.get("payload"))
        if record.get("type") in ("session_meta", "turn_context", "response_item", "event_msg") and meta:
            # A subagent's log is part of its parent's work, so it belongs to no folder.
            cwd = "" if "subagent" in mapping(meta.get("source")) else string(meta.get("cwd"))
            yield LoggedSession.in_file(
                "codex", log, string(meta.get("id")), cwd, mapping(meta.get("git")).get("branch")
            )
            return
        if _is_early_header(record):
            opening = islice(read_records(log, Tally()), 10)
            told = next(filter(None, (_FOLDER.match(_user_text(each)) for each in opening)), None)
            yield LoggedSession.in_file("codex", log, record["id"], told[1].strip() if told else "")
            return


def _is_early_header(record: Record) -> bool:
    return bool(string(record.get("id"))) and "timestamp" in record and record.keys() <= _EARLY_HEADER


def _user_text(item: Record) -> str:
    return "\n".join(texts(item.get("content"))) if item.get("role") == "user" else ""


def _enveloped(records: Iterator[Record]) -> Iterator[Record]:
    """Give an early log's records today's shape."""
    is_early = False
    for record in records:
        if _is_early_header(record):
            is_early = True
            yield {"type": "session_meta", "timestamp": record["timestamp"]}
        elif not is_early or "payload" in record:  # A newer Codex may have resumed it.
            yield record
        elif text := _user_text(record):
            yield {"type": "event_msg", "payload": {"type": "user_message", "message": text}}
        elif "record_type" not in record:
            yield {"type": "response_item", "payload": record}


def read(recorder: Recorder) -> Iterator[Observation]:
    reported: deque[str] = deque(maxlen=64)
    said = proposed = ""
    for record in _enveloped(read_records(recorder.session.log, recorder.tally, recorder.session.start)):
        kind, payload = string(record.get("type")), mapping(record.get("payload"))
        recorder.set_time(record.get("timestamp"))
        item = mapping(payload.get("item")) if payload.get("type") == "item_completed" else None
        if (item := payload if kind == "response_item" else item) and not _ITEMS.fullmatch(string(item.get("type"))):
            recorder.tally.skip("unknown")
        elif kind == "event_msg":
            if prompt := _prompt(payload):
                if prompt != said:
                    yield from recorder.prompt(prompt)
                    if plan := _approved(prompt, proposed):
                        yield from recorder.plan(plan)
                said, proposed = prompt, ""
            else:
                proposed = string(item.get("text")) if item and item.get("type") == "Plan" else proposed
                said = "" if payload.get("type") == "task_complete" else said
                yield from _event(recorder, payload, reported)
        elif kind == "response_item":
            yield from _response(recorder, payload, reported)
        elif kind == "compacted":
            yield from recorder.summary(string(payload.get("message")))
        elif not _BOOKKEEPING.fullmatch(kind):
            recorder.tally.skip("unknown")


def _prompt(event: Record) -> str:
    item = mapping(event.get("item")) if event.get("type") == "item_completed" else {}
    if event.get("type") == "user_message":
        text = string(event.get("message"))
    else:
        text = "\n".join(texts(item.get("content"))) if item.get("type") == "UserMessage" else ""
    return text.rpartition("## My request for Codex:")[2]  # The IDE extension lists the open tabs first.


def _approved(prompt: str, proposed: str) -> str:
    """Codex puts one of two prompts in the user's mouth when they accept a plan. A fresh session gets it as a file."""
    if attached := _ATTACHED_PLAN.fullmatch(prompt):
        with suppress(InvalidInput), opened(Path(attached[1])) as file:
            return file.read(_LONGEST_PLAN)
    return proposed if prompt == "Implement the plan." else ""


def _event(recorder: Recorder, event: Record, reported: deque[str]) -> Iterator[Observation]:
    """In code mode the model only runs a script, and events alone tell of the tools that it called."""
    kind = event.get("type")
    item = mapping(event.get("item")) if kind == "item_completed" else event
    call_id = string(item.get("call_id") or item.get("id"))
    if item.get("type") in ("CommandExecution", "exec_command_end") and item.get("command"):
        reported.append(call_id)
        result = {name: item.get(name) for name in ("aggregated_output", "exit_code")}
        tool = TYPED if item.get("source") == "user_shell" else "shell"
        yield from recorder.tool(tool, item, result, item.get("status") in ("failed", "declined") or None)
    elif item.get("type") in ("FileChange", "patch_apply_end") and mapping(item.get("changes")):
        reported.append(call_id)
        failed = item.get("success") is False or item.get("status") in ("failed", "declined")
        for path, change in item["changes"].items():
            for named in filter(None, (path, string(mapping(change).get("move_path")))):
                yield from recorder.tool("apply_patch", {"path": named}, item.get("stderr"), failed)
    elif kind == "plan_update":
        yield from recorder.tool("update_plan", event, "", False)
    elif kind == "error" or (kind == "task_complete" and event.get("error")):
        yield from recorder.error(string(mapping(event.get("error", event)).get("message")))
    elif (kind == "task_complete" and event.get("last_agent_message")) or item.get("phase") == "final_answer":
        yield from recorder.turn_ended()


def _response(recorder: Recorder, item: Record, reported: deque[str]) -> Iterator[Observation]:
    kind, call_id = item.get("type"), string(item.get("call_id"))
    if kind == "message" and item.get("role") == "assistant":
        yield from recorder.reply("\n".join(texts(item.get("content"))))
    elif kind in ("function_call", "custom_tool_call"):
        server = space if (space := string(item.get("namespace"))).startswith("mcp__") else ""
        name = f"{server.rstrip('_')}__{string(item.get('name'))}" if server else string(item.get("name"))
        recorder.begin(call_id, name, item.get("arguments", item.get("input")))
    elif kind == "local_shell_call":
        recorder.begin(call_id, "shell", item.get("action"))
    elif kind in ("function_call_output", "custom_tool_call_output") and (call := recorder.end(call_id)):
        yield from () if call_id in reported else _finished(recorder, *call, "\n".join(texts(item.get("output"))))


def _finished(recorder: Recorder, name: str, arguments: object, output: str) -> Iterator[Observation]:
    # A slow command returns at once, and its end is the answer to a later poll.
    if name == "write_stdin" and (polled := re.search(r'"session_id":\s*(\d+)', string(arguments))):
        name, arguments = recorder.end(f"process {polled[1]}") or (name, arguments)
    if name == "exec" and output.startswith("Script completed") and (plan := _scripted_plan(string(arguments))):
        yield from recorder.tool("update_plan", {"plan": plan}, "", False)
    elif running := _STILL_RUNNING.search(output[:300]):
        recorder.begin(f"process {running[1]}", name, arguments)
    else:
        refused = name == "apply_patch" and output.startswith(("apply_patch verification failed", "patch rejected"))
        yield from recorder.tool(name, arguments, output, refused or None)


def _scripted_plan(script: str) -> list[dict[str, str]]:
    """No event tells of a plan that a script set, so it is read from the JavaScript, where that spells it out."""
    _, called, rest = script.rpartition("tools.update_plan(")
    items: list[dict[str, str]] = [{}]
    for token in _PLAN_TOKEN.finditer(rest[:_LONGEST_PLAN] if called else ""):
        if token[1]:
            items[-1][token[1]] = re.sub(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", _unescaped, token[2][1:-1])
        elif token[3] == "}":
            items.append({})
        elif token[3] == "]":
            break
    return [item for item in items if "step" in item]


def _unescaped(escape: re.Match[str]) -> str:
    if escape[1] is None:
        return bytes.fromhex(escape[0].replace("\\u", "")).decode("utf-16-be", "replace")
    return " " if escape[1] in "nrt" else escape[1]
