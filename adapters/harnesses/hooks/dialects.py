"""How each harness words its hooks: the names of events and fields, and the reply that reaches its model."""

import json
from collections.abc import Mapping
from typing import Any

from handoff.adapters.harnesses.catalog import Dialect

_EVENTS = {
    "session_start": ("SessionStart",),
    "prompt": ("UserPromptSubmit", "BeforeAgent", "userPromptSubmitted", "beforeSubmitPrompt"),
    "before_tool": ("PreToolUse", "BeforeTool"),
    "after_tool": ("PostToolUse", "AfterTool"),
    "tool_failure": ("PostToolUseFailure",),
    "file_edit": ("afterFileEdit",),
    "shell": ("afterShellExecution",),
    "before_compaction": ("PreCompact", "PreCompress"),
    "after_compaction": ("PostCompact", "PostCompaction"),
    "notification": ("Notification",),
    "assistant": ("afterAgentResponse",),
    "stop": ("Stop", "AfterAgent", "agentStop"),
    "stop_failure": ("StopFailure", "errorOccurred"),
    "session_end": ("SessionEnd",),
}
_FIELDS = {
    "event": ("hook_event_name", "hookEventName"),
    "session": ("session_id", "sessionId", "sessionID", "conversation_id"),
    "cwd": ("cwd", "workspaceRoot", "workspace_roots"),
    "source": ("source",),
    "prompt": ("prompt", "user_prompt"),
    "tool": ("tool_name", "toolName"),
    "arguments": ("tool_input", "toolInput", "toolArgs"),
    "result": ("tool_response", "toolResult", "tool_result", "tool_output", "toolOutput", "output"),
    "call": ("tool_use_id", "toolUseId", "tool_call_id", "toolCallId"),
    "moment": ("generation_id", "timestamp"),
    "error": ("error", "error_message", "error_type"),
    "detail": ("error_details", "errorDetails", "last_assistant_message"),
    "answer": ("last_assistant_message", "lastAssistantMessage", "prompt_response", "text"),
    "reason": ("reason", "trigger", "message", "stopReason", "source"),
    "summary": ("compact_summary",),
    "log": ("transcript_path",),
    "subagent": ("agent_id", "agentId", "subagent_id", "subagentType"),
}


def harness_of(named: str, payload: Mapping[str, Any], environ: Mapping[str, str]) -> str:
    """The payload comes first: a hook that was set up for Claude Code or Cursor may be run by another harness."""
    if "cursor_version" in payload:
        return "cursor"
    if "hookEventName" in payload and "workspaceRoot" in payload:
        return "grok"
    if "kimi" in str(payload.get("client_type", "")):
        return "kimi"
    # Variables are also inherited by a Claude Code that another agent started, which its log's path gives away.
    if named == "claude-code" and "projects" not in str(payload.get("transcript_path")):
        for variable, harness in (("COPILOT_CLI", "copilot"), ("DEVIN_PROJECT_DIR", "devin")):
            if environ.get(variable):
                return harness
    return named


def event_of(name: str) -> str | None:
    plain = name.replace("_", "").replace("-", "").lower()
    return next((event for event, names in _EVENTS.items() if plain in map(str.lower, names)), None)


def field(payload: Mapping[str, Any], name: str) -> Any:
    return next((payload[key] for key in _FIELDS[name] if payload.get(key) not in (None, "")), None)


def text_field(payload: Mapping[str, Any], name: str) -> str:
    value = field(payload, name)
    if isinstance(value, list | dict) and value:
        value = value[0] if isinstance(value, list) else value.get("message")
    return str(value) if isinstance(value, str | int) else ""


def reply(dialect: Dialect, event_name: str, text: str | None) -> str:
    if not text:
        return dialect.silence
    if dialect.reply == "text":
        return text
    if dialect.reply == "nested":
        return json.dumps({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}})
    return json.dumps({dialect.reply: text})
