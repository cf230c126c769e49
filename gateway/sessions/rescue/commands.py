"""What a command was for, and what its result showed."""

import re
from typing import Literal

from handoff.gateway.sessions.observation import Observation
from handoff.gateway.sessions.rescue.wording import DECLINED_WITH, line

Purpose = Literal["test", "check", "look", "other"]
Outcome = Literal["passed", "failed", "declined", "result not seen"]

_LITERALS = re.compile(r"""<<-?\s*['"]?(\w+).*?(?:\n\1\b|\Z)|"[^"]*"|'[^']*'""", re.DOTALL)
_LAUNCHERS = re.compile(
    r"(?:(?:\w+=\S*|time|sudo|env|timeout \S+|npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm|mise) exec"
    r"(?: --)?|\S*python[\d.]* -m) )*(?:\S*/)?"
)
_RUNNER = (
    r"(?:go|cargo|npm|pnpm|yarn|bun|deno|make|just|mise|task|rake|rails|mix|dotnet|swift|flutter|dart|zig|bazel|sbt"
    r"|mvnw?|gradlew?|composer|node|playwright)(?: \S+){0,3}? (?:--|\S*:)?"
)
_TEST = re.compile(
    r"(?:pytest|unittest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|gotestsum|(?:run[-_])?tests?\.sh"
    rf"|{_RUNNER}(?:tests?|nextest|spec|verify))\b(?![./])"
)
_CHECK = re.compile(
    r"(?:ruff|mypy|pyright|flake8|pylint|tsc|eslint|biome|rubocop|shellcheck|golangci-lint|pre-commit"
    rf"|{_RUNNER}(?:lint|check|typecheck|build|vet|clippy|compile))\b"
)
_LOOK = re.compile(
    r"(?:cd|ls|cat|head|tail|wc|grep|rg|find|echo|pwd|which|sort|jq|nl|tree|sed -n|true"
    r"|git(?: -C \S+)? (?:status|diff|log|show|ls-\w+|rev-parse))(?: |$)"
)
_PLUMBING = re.compile(r" 2>&1| \| (?:tail|head)(?: -n)?(?: -?\d+)?(?=$| &&|;)")
_FAILURE = re.compile(
    r"^(?:--- )?FAIL|^not ok|BUILD FAIL|^panic:"
    # A count, unlike a line that a passing test logs, such as "Item 3 failed".
    r"|(?:^|[,:;=|(.] *|\b(?:Tests?|Files|Found|with) +)[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues?:)(?!\w)"
    r"|\bFAILED\b|^\[?ERROR\b|^# fail [1-9]|(?:Failures|Errors): [1-9]",
    re.MULTILINE,
)
_SUCCESS = re.compile(r"^(?:ok|OK|PASS|Success)\b|\b\d+ pass(?:ed|ing)|\b0 (?:issues|fail)|BUILD SUCC", re.MULTILINE)
_DECLINED = re.compile(
    r"user doesn't want to|tool use was rejected|rejected by (?:the )?user|user (?:denied|rejected|declined)"
)
_NEVER_RAN = re.compile(r"Sibling tool call errored|Request interrupted|Cancelled: parallel tool call")
_COMMIT = re.compile(r"""\bgit (?:-C \S+ )?commit\b[^\n]{0,200}? -a?m ?["'](?:\$\(cat <<-?\s*\S+\s+)?([^\n"]+)""")


def purpose(command: str) -> Purpose:
    parts = (" ".join(part.split()) for part in re.split(r"&&|[;|\n(]", _LITERALS.sub("''", command)))
    programs = [_LAUNCHERS.sub("", part, count=1) for part in parts if part]
    if any(map(_TEST.match, programs)):
        return "test"
    if any(map(_CHECK.match, programs)):
        return "check"
    return "look" if all(map(_LOOK.match, programs)) else "other"


def plain(command: str) -> str:
    """Return a command in its plain form, without what only trims its output, so that two runs of one command are seen
    as such."""
    return _PLUMBING.sub("", " ".join(command.split()))


def never_ran(call: Observation) -> bool:
    return bool(call.failed and _NEVER_RAN.search(call.text))


def was_declined(call: Observation) -> bool:
    """A test's failure may speak of a user who declines, too."""
    is_refusal = _DECLINED.search(call.text) and not _FAILURE.search(call.text)
    return bool(call.failed and (is_refusal or call.text.startswith(DECLINED_WITH)))


def outcome(run: Observation, is_check: bool) -> Outcome:
    if run.failed:
        return "declined" if was_declined(run) else "failed"
    if is_check and _FAILURE.search(run.text):
        return "failed"
    # After `pytest | tail` or `pytest; echo`, the exit code is not the check's.
    masked = is_check and re.search(r"[|;\n]|&$", _LITERALS.sub("", run.command or ""))
    if (run.failed is False and not masked) or (is_check and _SUCCESS.search(run.text)):
        return "passed"
    return "result not seen"


def telling(run: Observation, room: int) -> str:
    """Return the lines of a command's output that matter. Of a failure, the lines that are not about what passed."""
    lines = run.text.splitlines()
    return line(" / ".join([text for text in lines if not text.startswith("ok ") and text != "FAIL"] or lines), room)


def commit_subject(command: str) -> str | None:
    found = _COMMIT.search(command)
    return line(found[1].rstrip("' "), 120) if found else None


def runs_git(command: str, verb: str) -> bool:
    return bool(re.search(rf"\bgit (?:-[Cc] \S+ ){{0,8}}{verb}(?![\w-]|[^;&|]*--dry-run)", _LITERALS.sub("", command)))


def got_to_write(edit: Observation) -> bool:
    """Return whether a command is likely to have made its edits. In `sed -i … && pytest`, a failure is likelier the
    tests'."""
    goes_on = re.search(r"&&|[;\n]", _LITERALS.sub("", edit.command or ""))
    return not edit.failed or bool(goes_on and not was_declined(edit) and not never_ran(edit))
