"""From a hook's payload to the record that is spooled."""

import os
import time
from typing import Any

from handoff.adapters.harnesses.catalog import HARNESSES
from handoff.adapters.harnesses.hooks.dialects import field, text_field
from handoff.adapters.harnesses.hooks.policy import Policy, digest
from handoff.adapters.harnesses.hooks.steps import Place, clip, tool_step
from handoff.adapters.harnesses.hooks.words import prompt_steps, reply_step, summary_step

_TOOL_EVENTS = ("before_tool", "after_tool", "tool_failure", "file_edit", "shell")
_SAME_EVENT_SECONDS = 5


def record_of(harness: str, event: str, payload: dict[str, Any], cwd: str, policy: Policy) -> dict[str, Any] | None:
    root, branch = _repository(cwd)
    session = session_of(payload)
    if not session or policy.excludes_project(root, cwd):
        return None
    if event in _TOOL_EVENTS:
        steps = _tool_steps(event, payload, Place(cwd, root), policy)
        arguments = field(payload, "arguments")
        has_ended = event == "after_tool" and not (isinstance(arguments, dict) and arguments.get("run_in_background"))
        if harness in ("claude-code", "kimi") and has_ended:  # They report a failure as another event.
            steps = [step | {"failed": bool(step["failed"])} for step in steps]
    else:
        steps = [kept for step in _other_steps(event, payload, policy) if (kept := policy.permitted(step, cwd, root))]
    now = time.time()
    shared = {"session_id": session, "agent": policy.agent or harness, "at": now}
    shared["by_subagent"] = bool(field(payload, "subagent"))
    observations = []
    for step in steps:
        identity = text_field(payload, "call") or os.urandom(16).hex()
        if HARNESSES[harness].dialect.borrows_hooks and not field(payload, "call"):
            identity = digest(payload, field(payload, "moment") or now // _SAME_EVENT_SECONDS)
        observations.append(step | shared | {"observation_id": digest(session, step["kind"], identity)})
    if not observations:
        return None
    record = {"root": root, "branch": branch, "project": policy.project, "observations": observations}
    log = "" if shared["by_subagent"] else text_field(payload, "log")
    return record | {"log": {"harness": harness, "path": log, "cwd": cwd}} if log else record


def session_of(payload: dict[str, Any]) -> str:
    session = text_field(payload, "session").strip()
    return session if len(session) <= 200 and session.isprintable() else digest(session)


def _tool_steps(event: str, payload: dict[str, Any], place: Place, policy: Policy) -> list[dict[str, Any]]:
    name, arguments, result = text_field(payload, "tool"), field(payload, "arguments"), field(payload, "result")
    if event in ("file_edit", "shell"):  # Cursor has events of their own for these, with the arguments at the top.
        name, arguments = "edit" if event == "file_edit" else "shell", payload
    failed = True if event == "tool_failure" else None
    step = tool_step(name, arguments, field(payload, "error") or result if failed else result, failed, place)
    if not (step := step and policy.permitted(step, *place)):
        return []
    return [step | {"kind": "before_tool", "plan": []} if event == "before_tool" else step]


def _other_steps(event: str, payload: dict[str, Any], policy: Policy) -> list[dict[str, Any]]:
    if event == "prompt":
        return prompt_steps(field(payload, "prompt"))
    if event == "stop_failure":
        why = dict.fromkeys(filter(None, (text_field(payload, "error"), text_field(payload, "detail"))))
        return [{"kind": "stop", "failed": True, "text": clip(": ".join(why))}]
    if event == "stop" and payload.get("reason") in ("shutdown", "channel_closed"):  # Grok's, which ends no turn.
        return []
    steps: list[dict[str, Any]] = []
    if event in ("stop", "assistant") and policy.assistant and (answer := text_field(payload, "answer")):
        steps.append(reply_step(answer))
    if event == "after_compaction" and policy.assistant and (summary := text_field(payload, "summary")):
        steps.append(summary_step(summary))
    if event != "assistant":
        steps.append({"kind": event, "text": clip(text_field(payload, "reason"), 300)})
    return steps


def _repository(cwd: str) -> tuple[str, str | None]:
    """The top folder and the branch as they are now, read without starting git. Outside a repository, `cwd`."""
    root = cwd
    while not os.path.exists(git := os.path.join(root, ".git")):
        if root == os.path.dirname(root):
            return cwd, None
        root = os.path.dirname(root)
    if os.path.isfile(git):  # A worktree or a submodule
        git = os.path.join(root, _line(git).removeprefix("gitdir: "))
    branch = _line(os.path.join(git, "HEAD")).partition("ref: refs/heads/")[2]
    return root, None if branch in ("", ".invalid") else branch[-255:]  # A reftable keeps its head elsewhere.


def _line(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.readline().strip()
    except OSError:
        return ""
