"""What is worth keeping of a tool call, whichever harness, hook or log it came from.

Text is redacted before it is cut, since half a secret is no longer recognised.
"""

import json
import os
import re
from typing import Any, NamedTuple

from handoff.adapters.harnesses.hooks.shell_edits import written
from handoff.gateway.base.redaction import redact_text
from handoff.gateway.base.text import shorten
from handoff.gateway.sessions.rescue.wording import DECLINED_WITH

TYPED = "user_shell"
"""The tool of a command that the user ran."""

_PLAN_LENGTH, _TEXT_LENGTH, _COMMAND_LENGTH, _LINE_LENGTH = 7900, 800, 600, 240
_MOST_ITEMS, _MOST_LINES, _REACH = 50, 6, 8000

# Names are compared in lower case, without underscores and hyphens.
_EDITS = (
    "edit", "multiedit", "write", "notebookedit", "writefile", "replace", "create", "createfile", "editfile", "patch",
    "applypatch", "strreplace", "strreplaceeditor", "strreplacebasededittool", "strreplacefile", "searchreplace",
    "delete", "deletefile", "replacestringinfile", "multireplacestringinfile", "inserteditintofile",
)  # fmt: skip
_SHELLS = (
    "bash", "shell", "powershell", "exec", "execcommand", "shellcommand", "localshell", "runshellcommand",
    "runterminalcmd", "runterminalcommand", "runinterminal", "usershell",
)  # fmt: skip
_PLANS = ("todowrite", "writetodos", "updateplan", "updatetodo", "settodolist", "managetodolist", "todolist")
_QUESTIONS = ("askuserquestion", "askuser", "requestuserinput", "question")
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_OUTPUT_FIELDS = (
    "stdout", "stderr", "aggregated_output", "output", "llmContent", "textResultForLlm", "text_result_for_llm",
    "output_for_prompt", "content", "text", "error", "message",
)  # fmt: skip
_STATUSES = {
    **dict.fromkeys(("completed", "complete", "done", "x"), "completed"),
    **dict.fromkeys(("inprogress", "active", "doing"), "in_progress"),
    **dict.fromkeys(("cancelled", "canceled", "deleted", "dropped", "skipped"), "dropped"),
}
_SUMMARIES = (" passed", " failed", " passing", " failing", "test result:", "tests:", "tests run:", " examples, ")
_SUMMARY_STARTS = ("FAIL", "--- FAIL", "ok  ", "OK", "Ran ", "not ok", "# pass", "# fail", "BUILD ", "Success:")
_FINE = ("ok ", "ok\t", "test result: ok")
_ERRORS = ("error", "exception", "fatal", "panic", "not found", "denied", "no such", "assert")
_SHOWING = ("cat", "head", "tail", "less", "sed", "nl", "grep", "rg", "ls", "find", "env", "printenv", "git", "jq")
_ENVELOPE = (
    "Exit code", "Exit Code", "Process ", "Wall time", "Chunk ID", "Original token", "Error: (none)", "<exited",
    "exit: ",
)  # fmt: skip
_CODE = re.compile(r"(?ms)^[ \t]*(`{3,}+|~{3,}+)[^`\n]*$.*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)")
_MACHINE_WORDS = re.compile(
    r"(?i)exit|error|fail|fatal|denied|permission|not found|no such|timed out|interrupt|abort|killed|block|cannot"
    r"|invalid|unable|reject|approval|command"
)


class Place(NamedTuple):
    cwd: str
    """Where a tool's paths start."""
    root: str
    """Where an observation's paths start: the top of the repository."""


def tool_step(name: str, arguments: Any, result: Any, failed: bool | None, place: Place) -> dict[str, Any] | None:
    """The fields of an observation for one call. `failed` is None where only the result can tell."""
    if not isinstance(name, str) or not name.strip():
        return None
    plain, given, result = _plain(name.removeprefix("functions.")), _parsed(arguments), _parsed(result)
    fields = given if isinstance(given, dict) else {"input": given}
    output = output_of(result)
    command = _command(fields) if plain in _SHELLS else None
    if not failed and (told := _failed(result, output if command else "")) is not None:
        failed = told
    elif not failed and fields.get("run_in_background"):  # It has only begun.
        failed = None
    step: dict[str, Any] = {"kind": "tool", "tool": clip(" ".join(name.split()), 100), "failed": failed}
    patch = command or (_first(fields, "input", "patch", "patchText", "command") if "patch" in plain else "")
    named = _patched(patch) or [path for key in _PATH_FIELDS if isinstance(path := fields.get(key), str) and path]
    step["paths"] = _from_root(named, place)
    if (plain in _EDITS and fields.get("command") != "view") or (command and _patched(command)):
        step["kind"] = "tool" if named and all("/.claude/plans/" in path for path in named) else "edit"
    elif command:
        step |= {"kind": "command", "command": clip(command, _COMMAND_LENGTH)}
        if (paths := written(command)) is not None:
            inside = [path for path in _from_root(paths, place) if not (os.path.isabs(path) or path.startswith("../"))]
            if inside or not paths:  # A command that writes only elsewhere, such as to a scratch file, is no edit.
                step |= {"kind": "edit", "paths": inside}
    elif not failed and (plan := _plan(plain, fields, result, output)) is not None:
        return step | {"kind": "plan", "plan": plan}
    elif not failed and (agreed := _agreed(plain, fields, result, output)):
        return step | agreed
    if failed and isinstance(result, str) and (words := _objection(name, output)):
        return step | {"text": f"{DECLINED_WITH} {clip(words)}"}
    shows_files = command is not None and command.split()[0] in _SHOWING and "&&" not in command
    if failed or ("command" in step and not shows_files):
        step["text"] = _telling(output, bool(failed))
        if step["text"].startswith(DECLINED_WITH):  # A rescue would take the rest for the user's words.
            step["text"] = f"Output: {step['text']}"
    return step


def typed_step(command: str, output: str, place: Place) -> dict[str, Any] | None:
    """A command that the user ran in the harness, which logs no exit status."""
    failed = re.search(r"(?m)^(?:--- )?FAIL|\b(?:[Ee]rror|ERROR|fatal):|\b[1-9]\d* failed", output)
    return tool_step(TYPED, {"command": command}, output, bool(failed) or None, place)


def approved_plan(plan: str) -> dict[str, Any]:
    """Without its code, which is most of a plan's length and which the next agent writes anew."""
    prose = _CODE.sub("", plan[: 20 * _PLAN_LENGTH].replace("\r\n", "\n"))
    return {"kind": "tool", "holds": "plan", "text": clip(re.sub(r"\n\s*\n", "\n", prose).strip(), _PLAN_LENGTH)}


def answers(pairs: list[tuple[Any, Any]]) -> dict[str, Any] | None:
    lines = [f"{' '.join(str(question).split())} → {' '.join(str(answer).split())}" for question, answer in pairs]
    kept = "\n".join(clip(line) for line in lines[:_MOST_LINES])
    return {"kind": "tool", "holds": "answers", "text": kept} if kept else None


def clip(text: str, length: int = _TEXT_LENGTH) -> str:
    """Return a text as it is captured, redacted and storable. A long text keeps both ends: a request often follows what
    was pasted."""
    if len(text) > 2 * (length + _REACH):
        text = f"{text[: length + _REACH]}\n{text[-length - _REACH :]}"
    text = redact_text(text.replace("\0", "").encode(errors="replace").decode())
    return shorten(text, length, keep_end=True)


def _from_root(paths: list[str], place: Place) -> list[str]:
    return list(dict.fromkeys(_relative(os.path.join(place.cwd, path), place.root) for path in paths[:_MOST_ITEMS]))


def _relative(path: str, root: str) -> str:
    path = os.path.normpath(path.replace("\0", ""))
    if os.path.isabs(path):
        for resolve in (os.path.normpath, os.path.realpath):
            full, top = resolve(path), os.path.join(resolve(root), "")
            if os.path.normcase(full).startswith(os.path.normcase(top)):
                path = full[len(top) :]
                break
    return clip(path.replace(os.sep, "/"), 500)


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def _parsed(value: Any) -> Any:
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _first(fields: dict[str, Any], *names: str) -> str:
    return next((str(value) for name in names if (value := fields.get(name)) and isinstance(value, str | int)), "")


def _command(fields: dict[str, Any]) -> str | None:
    command = fields.get("command") or fields.get("cmd")
    if isinstance(command, list):
        words = [str(word) for word in command]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc", "-Command") else " ".join(words)
    return command.strip() or None if isinstance(command, str) else None


def _patched(patch: str) -> list[str]:
    if "*** Begin Patch" not in patch:
        return []
    marks = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
    return [line.partition(": ")[2].strip() for line in patch.splitlines() if line.startswith(marks)]


def output_of(result: Any, depth: int = 0) -> str:
    if isinstance(result, dict):
        result = [result.get(name) for name in _OUTPUT_FIELDS]
    if isinstance(result, list) and depth < 4:
        return "\n".join(dict.fromkeys(filter(None, (output_of(part, depth + 1) for part in result))))
    return result if isinstance(result, str) else ""


def _agreed(tool: str, fields: dict[str, Any], result: Any, output: str) -> dict[str, Any] | None:
    told = result if isinstance(result, dict) else {}
    if tool == "exitplanmode":  # The result comes first, since the user may have edited the plan.
        plan = _first(told, "plan") or re.split(r"## Approved Plan.*:\n", output + "## Approved Plan:\n")[1]
        return approved_plan(plan) if (plan := plan.strip() or _first(fields, "plan")) and result else None
    if tool not in _QUESTIONS or not isinstance(asked := fields.get("questions"), list):
        return None
    if not isinstance(given := told.get("answers"), dict):
        return answers(re.findall(r'(?s)"(?>(.+?)"=")(.*?)"(?=[.,]? |\.?$)', output[:_REACH]))
    wording = {_first(each, "id"): _first(each, "question") for each in asked if isinstance(each, dict)}  # Codex's
    chosen = (output_of(each.get("answers") if isinstance(each, dict) else each) for each in given.values())
    return answers([(wording.get(key) or key, answer) for key, answer in zip(given, chosen, strict=True)])


def _objection(tool: str, output: str) -> str:
    """What the user typed in place of allowing a call. Claude Code may give that alone, as the call's error."""
    if output.startswith("The user doesn't want to") and not tool.startswith("mcp__"):  # A server words its own errors.
        words = output.partition("the user said:")[2].strip()
        return "" if words.startswith("The user wants to clarify") else words
    is_prose = tool == "Bash" and re.fullmatch(r"[^\n:<>\[/`]{1,400}", output) and len(output.split()) > 3
    return output if is_prose and not _MACHINE_WORDS.search(output) else ""


def _failed(result: Any, output: str) -> bool | None:
    if isinstance(result, dict):
        for holder in (result, result.get("metadata")):
            for name in ("exit_code", "exitCode", "exit"):
                if isinstance(holder, dict) and isinstance(holder.get(name), int):
                    return bool(holder[name])
        if any(result.get(name) for name in ("error", "is_error", "isError", "interrupted")):
            return True
        if result.get("success") is False or result.get("resultType") in ("failure", "denied", "rejected"):
            return True
    edges = f"{output[:300]}\n{output[-300:]}"
    pattern = r"(?m)^(?:Exit [Cc]ode:?|Process exited with code|<.{0,40}with exit code) (-?\d+)"
    code = re.search(pattern, edges) if "xit" in edges else None
    return code[1] != "0" if code else None


def _telling(output: str, failed: bool) -> str:
    """A test summary, and of a failure its error lines, or else its last ones."""
    output = clip(output, 2 * _REACH) if "PRIVATE KEY" in output else output[-8 * _REACH :]
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    lines = [line.removeprefix("Output:").strip(" \t=") for line in output.splitlines()]
    lines = [line for line in lines if line and not line.startswith(_ENVELOPE)]
    telling = [line for line in lines if _is_summary(line) or (failed and any(w in line.lower() for w in _ERRORS))]
    if failed and all(line.startswith(_FINE) for line in telling):
        telling += [line for line in lines if not line.startswith(_FINE)][-3:]
    telling = list(dict.fromkeys(telling))
    worst = sorted(telling, key=lambda line: not line.startswith(_FINE))[-_MOST_LINES:]
    kept = sorted(worst, key=lambda line: line.startswith(_FINE))
    return "\n".join(clip(line, _LINE_LENGTH) for line in kept)


def _is_summary(line: str) -> bool:
    lower = line.lower()
    if line.startswith(("ERROR", "[ERROR]")) or (
        line[0].isdigit() and re.match(r"\d+ (?:issues?|problems?|pass|fail)\b", line)
    ):
        return True
    return line.startswith(_SUMMARY_STARTS) or (any(w in lower for w in _SUMMARIES) and any(map(str.isdigit, line)))


def _plan(tool: str, fields: dict[str, Any], result: Any, output: str) -> list[dict[str, Any]] | None:
    if tool == "taskcreate":
        task = result.get("task") if isinstance(result, dict) else None
        key = _first(task, "id") if isinstance(task, dict) else "".join(re.findall(r"#(\d+)", output)[:1])
        return [_item(fields, key or _first(fields, "subject"))]
    if tool == "taskupdate":
        key = _first(fields, "taskId", "id")
        return [_item(fields, key)] if key and fields.get("status") else None
    if tool not in _PLANS:
        return None
    items = fields.get("todos", fields.get("plan", fields.get("todoList")))
    if isinstance(result, dict) and isinstance(merged := result.get("TodosUpdated"), dict):
        return _plan(tool, merged, None, "")  # Grok is given only what changed, and answers with the whole list.
    if isinstance(items, str):  # A Markdown checklist
        items = [{"status": mark, "text": text} for mark, text in re.findall(r"(?m)^[ \t]*[-*] \[(.)\] (.+)", items)]
    if not isinstance(items, list):
        return None
    keyed = "merge" in fields  # Cursor then sends only the items that changed.
    return [_item(item, _first(item, "id") if keyed else "") for item in items[:_MOST_ITEMS] if isinstance(item, dict)]


def _item(fields: dict[str, Any], key: str) -> dict[str, Any]:
    text = clip(_first(fields, "content", "step", "subject", "title", "text", "description"), _LINE_LENGTH)
    item = {"text": text, "status": _STATUSES.get(_plain(_first(fields, "status")), "pending")}
    return item | {"key": clip(" ".join(key.split()), 100)} if key.strip() else item
