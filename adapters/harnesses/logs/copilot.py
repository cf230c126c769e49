"""Copilot CLI: `session-state/<id>/events.jsonl`, with the to-do list in a database beside it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from handoff.adapters.harnesses.hooks.steps import TYPED
from handoff.adapters.harnesses.logs.records import Record, Tally, database, mapping, read_records, string
from handoff.adapters.harnesses.logs.session import LoggedSession, Recorder, home
from handoff.gateway.base.errors import InvalidInput
from handoff.gateway.sessions.observation import Observation

# What comes before the dot in an event's type.
_FAMILIES = (
    "abort", "agent", "assistant", "auto_mode_switch", "capabilities", "command", "commands", "elicitation",
    "exit_plan_mode", "external_tool", "hook", "human_response", "mcp", "mcp_app", "model", "pending_messages",
    "permission", "prompt_cache_break", "sampling", "sandbox", "session", "session_limits_exhausted", "skill",
    "subagent", "system", "tool", "tool_search", "ui", "user", "user_input", "workflow",
)  # fmt: skip
_TODOS = "SELECT title, status FROM todos ORDER BY rowid LIMIT 50"


def logs(root: Path) -> Iterator[Path]:
    return (home("COPILOT_HOME", ".copilot") / "session-state").glob("*/events.jsonl")


def sessions(log: Path) -> Iterator[LoggedSession]:
    for record in islice(read_records(log, Tally()), 5):
        if record.get("type") == "session.start" and (data := mapping(record.get("data"))):
            context = mapping(data.get("context"))
            yield LoggedSession.in_file(
                "copilot", log, string(data.get("sessionId")), string(context.get("cwd")), context.get("branch")
            )
            return


def read(recorder: Recorder) -> Iterator[Observation]:
    todos = cache(lambda: _todos(recorder.session.log.with_name("session.db")))
    for record in read_records(recorder.session.log, recorder.tally):
        kind, data = string(record.get("type")), mapping(record.get("data"))
        recorder.set_time(record.get("timestamp"))
        recorder.by_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        call_id = string(data.get("toolCallId"))
        if kind.partition(".")[0] not in _FAMILIES:
            recorder.tally.skip("unknown")
        elif kind in ("tool.execution_start", "tool.user_requested"):
            recorder.begin(call_id, string(data.get("toolName")), data.get("arguments"))
        elif kind == "tool.execution_complete" and (call := recorder.end(call_id)):
            name, arguments = call
            # The log has only the SQL that changed the list, so each change stands for the list as it is now.
            if name == "sql" and "todos" in string(mapping(arguments).get("query")).lower() and todos():
                yield from recorder.tool("update_plan", {"plan": todos()}, "", False)
            else:
                name = TYPED if data.get("isUserRequested") else name
                result = data.get("result") or data.get("error")
                yield from recorder.tool(name, arguments, result, data.get("success") is False or None)
        elif not recorder.by_subagent:
            yield from _said(recorder, kind, data)
    recorder.by_subagent = False


def _said(recorder: Recorder, kind: str, data: Record) -> Iterator[Observation]:
    if kind == "user.message":  # Skills, other agents and autopilot also speak as the user.
        if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
            yield from recorder.prompt(string(data.get("content")))
    elif kind == "assistant.message" and (text := string(data.get("content"))):
        yield from recorder.reply(text)
        if not data.get("toolRequests"):
            yield from recorder.turn_ended()
    elif kind == "session.compaction_complete":
        yield from recorder.summary(string(data.get("summaryContent")))
    elif kind == "session.error":
        yield from recorder.error(string(data.get("message")))


def _todos(path: Path) -> list[Record]:
    """A log that was copied elsewhere has no database, and is still worth reading."""
    with suppress(InvalidInput), database(path, "Copilot") as connection:
        return [{"title": title, "status": status} for title, status in connection.execute(_TODOS)]
    return []
