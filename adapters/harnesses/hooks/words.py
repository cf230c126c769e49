"""What is worth keeping of what was said: the user's own words, the agent's replies and the harness's summary."""

import json
import re
from typing import Any

from handoff.adapters.harnesses.hooks.steps import answers, approved_plan, clip, output_of

_PROMPT_LENGTH, _REPLY_LENGTH, _SUMMARY_PART = 4000, 2000, 1000
_WRAPPERS = (
    "system-reminder", "system_reminder", "hook_context", "hook_result", "session_context", "environment_context",
    "user_instructions", "INSTRUCTIONS", "permissions instructions", "turn_aborted", "subagent_notification", "skill",
    "local-command-stdout", "local-command-stderr", "local-command-caveat", "command-message", "task-notification",
    "bash-stdout", "bash-stderr", "ide_opened_file", "ide_selection", "user-prompt-submit-hook", "current_datetime",
    "reminder", "handoff-context", "handoff_context", "system_instruction", "system-instruction",
    "ide_diagnostics", "bash-input",
    "user_shell_command", "cross-session-message", "teammate-message", "agent-message", "codex_internal_context",
)  # fmt: skip
_NOT_THE_USER = (
    "# AGENTS.md instructions", "[Request interrupted", "Caveat: The messages below",
    "This session is being continued from", "Base directory for this skill", "[SYSTEM NOTIFICATION",
    "<task-notification", "<cross-session-message", "<teammate-message", "Stop hook feedback:",
    "Another Claude session sent a message",
)  # fmt: skip
# How Claude Code and Codex open a fresh session with the plan that the user approved in the last.
_PLAN_OPENING = re.compile(r"Implement the following plan:|A previous agent produced the plan below[^\n]*")
_PLAN_TRAILER = "If you need specific details from before exiting plan mode"
_ANSWER_TAG = "send_user_message_question_reply"
_SUMMARY_HEADING = re.compile(r"(?m)^(?:#+ )?(?:\d+\. )\**([A-Z][A-Za-z ]+?):?\**:?\**[ \t]*$")
_SUMMARY_PARTS = (
    "Primary Request and Intent",
    "Problem Solving",
    "Pending Tasks",
    "Current Work",
    "Optional Next Step",
)


def prompt_steps(raw: Any) -> list[dict[str, Any]]:
    """The fields of the observations for one prompt. None of it if a harness or another agent wrote it."""
    text = (raw if isinstance(raw, str) else output_of(raw)).strip()
    if text.startswith(f"<{_ANSWER_TAG}>"):
        return _answers(between(text, _ANSWER_TAG))
    if not (text := _users_words(text)):
        return []
    if not (opening := _PLAN_OPENING.match(text)):
        return [{"kind": "prompt", "text": clip(text, _PROMPT_LENGTH)}]
    plan = approved_plan(text[opening.end() :].partition(_PLAN_TRAILER)[0])
    return [{"kind": "prompt", "text": "Implement the plan."}, plan]


def reply_step(text: str) -> dict[str, Any]:
    return {"kind": "assistant", "text": clip(text.strip(), _REPLY_LENGTH)}


def summary_step(summary: str) -> dict[str, Any]:
    """Of Claude Code's numbered parts, only those about the task. The others list code and every message."""
    text = _without(summary, "system-reminder").partition("If you need specific details from before compaction")[0]
    text = re.sub(r"\A(?:This session is being continued|Another language model started).*?(?:Summary:|\n)", "", text)
    _, *split = _SUMMARY_HEADING.split(text.replace("\r\n", "\n"))
    found = dict(zip(split[::2], split[1::2], strict=True))
    parts = [
        f"{name}: {clip(' '.join(found[name].split()), _SUMMARY_PART)}" for name in _SUMMARY_PARTS if name in found
    ]
    return {"kind": "assistant", "holds": "summary", "text": "\n".join(parts) or clip(text.strip(), _PROMPT_LENGTH)}


def between(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def _users_words(text: str) -> str:
    # Claude Code's own commands open with their name. One that goes to the model opens with a message.
    if text.startswith(_NOT_THE_USER) or (text.startswith("<command-name>") and not between(text, "command-args")):
        return ""
    if "<" in text:
        for tag in _WRAPPERS:
            text = _without(text, tag)
        for tag in ("command-name", "command-args", "user_query"):
            text = text.replace(f"<{tag}>", "").replace(f"</{tag}>", "")
    return "" if (text := text.strip()).startswith(_NOT_THE_USER) else text


def _answers(listed: str) -> list[dict[str, Any]]:
    try:
        step = answers([(each["question"], each["answer"]) for each in json.loads(listed)])
    except (ValueError, KeyError, TypeError, RecursionError):
        return []
    return [step] if step else []


def _without(text: str, tag: str) -> str:
    kept, done = [], 0
    while (start := text.find(f"<{tag}", done)) >= 0 and (end := text.find(f"</{tag}>", start)) >= 0:
        kept.append(text[done:start])
        done = end + len(tag) + 3
    return "".join(kept) + text[done:]
