import json

import pytest

from handoff.adapters.harnesses.hooks.steps import Place, tool_step
from handoff.adapters.harnesses.hooks.words import prompt_steps, summary_step

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
REPO = Place("/repo", "/repo")
PATCH = "*** Begin Patch\n*** Update File: a.py\n+private\n*** Add File: /repo/é b.py\n*** End Patch"


@pytest.mark.parametrize(
    ("name", "arguments", "paths"),
    [
        ("Edit", {"file_path": "/repo/src/a.py", "new_string": "private"}, ["src/a.py"]),
        ("write", {"filePath": "/repository/a.py", "content": "private"}, ["/repository/a.py"]),
        ("create", json.dumps({"path": "./a.py", "file_text": "private"}), ["a.py"]),
        ("apply_patch", PATCH, ["a.py", "é b.py"]),
        ("apply_patch", {"command": PATCH}, ["a.py", "é b.py"]),
        ("shell", {"command": ["bash", "-lc", f"apply_patch <<EOF\n{PATCH}\nEOF"]}, ["a.py", "é b.py"]),
    ],
)
def test_an_edit_keeps_its_paths_and_none_of_its_content(name, arguments, paths):
    step = tool_step(name, arguments, "private", None, REPO)
    assert (step["kind"], step["paths"]) == ("edit", paths)
    assert "private" not in str(step)


@pytest.mark.parametrize(
    ("result", "failed", "text"),
    [
        ({"stdout": "collecting\n\x1b[32m== 3 passed in 1s ==\x1b[0m"}, None, "3 passed in 1s"),
        ("Process exited with code 1\nOutput:\nnoise\nKeyError: 'id'", True, "KeyError: 'id'"),
        ('{"output": "it broke", "metadata": {"exit_code": 2}}', True, "it broke"),
        ({"llmContent": "Output: fine\nError: (none)\nExit Code: 0"}, False, ""),
    ],
)
def test_a_command_keeps_only_its_telling_lines(result, failed, text):
    step = tool_step("Bash", {"command": "make test"}, result, None, REPO)
    assert (step["kind"], step["command"], step["failed"], step["text"]) == ("command", "make test", failed, text)


@pytest.mark.parametrize(
    ("name", "arguments", "item"),
    [
        ("TodoWrite", {"todos": [{"content": "Ship", "status": "in_progress"}]}, {"status": "in_progress"}),
        ("update_plan", {"plan": [{"step": "Ship", "status": "completed"}]}, {"status": "completed"}),
        ("write_todos", {"todos": [{"description": "Ship", "status": "cancelled"}]}, {"status": "dropped"}),
        ("update_todo", {"todos": "- [ ] Ship"}, {"status": "pending"}),
        ("TaskCreate", {"subject": "Ship"}, {"status": "pending", "key": "7"}),
        ("TaskUpdate", {"taskId": "7", "status": "completed"}, {"text": "", "status": "completed", "key": "7"}),
    ],
)
def test_each_harness_s_plan_reads_the_same(name, arguments, item):
    assert tool_step(name, arguments, {"task": {"id": "7"}}, None, REPO)["plan"] == [{"text": "Ship"} | item]


def test_a_prompt_is_the_user_s_own_words():
    [step] = prompt_steps("<hook_context>An old brief</hook_context>\nKeep <b> tags")
    assert step == {"kind": "prompt", "text": "Keep <b> tags"}


@pytest.mark.parametrize(
    "notice",
    [
        [{"type": "text", "text": "<environment_context>x</environment_context>"}],
        "[SYSTEM NOTIFICATION - NOT USER INPUT]\nA job has ended.\n\n<task-notification>b2</task-notification>",
        "<task-notification><status>completed</status></task-notification>\nRead the output file: b2.output",
        '<cross-session-message from="peer-2">I am done, so rebase before you push.</cross-session-message>',
        "<system_instruction>\nNever check the branch's name.\n</system_instruction>",
        "<command-name>/doctor</command-name>\n<command-message>doctor</command-message><command-args></command-args>",
        "<user_shell_command>\n<command>\nls\n</command>\n</user_shell_command>",
    ],
)
def test_what_a_harness_or_another_agent_wrote_is_no_prompt(notice):
    assert prompt_steps(notice) == []


PLAN = "# Round totals\n\n```py\nx = 1\n```\n1. Use Decimal"
QUESTIONS = {"questions": [{"id": "how", "question": "Which rounding?"}]}


@pytest.mark.parametrize(
    "step",
    [
        tool_step("ExitPlanMode", {}, {"plan": PLAN}, False, REPO),
        tool_step("ExitPlanMode", {"plan": PLAN}, "User has approved your plan.", False, REPO),
        tool_step("ExitPlanMode", {"plan": "Old"}, f"Yes.\n## Approved Plan (edited by user):\n{PLAN}", False, REPO),
        prompt_steps(f"Implement the following plan:\n\n{PLAN}")[-1],
    ],
)
def test_an_approved_plan_is_kept_without_its_code(step):
    assert (step["holds"], step["text"]) == ("plan", "# Round totals\n1. Use Decimal")


@pytest.mark.parametrize(("result", "failed"), [(None, None), ("The user doesn't want to proceed.", True)])
def test_a_plan_that_waits_or_was_refused_is_not_kept(result, failed):
    assert "Decimal" not in str(tool_step("ExitPlanMode", {"plan": PLAN}, result, failed, REPO))


@pytest.mark.parametrize(
    "step",
    [
        tool_step("AskUserQuestion", QUESTIONS, {"answers": {"Which rounding?": "Half up"}}, False, REPO),
        tool_step("AskUserQuestion", QUESTIONS, 'Answered: "Which rounding?"="Half up". Go on.', False, REPO),
        tool_step("request_user_input", QUESTIONS, '{"answers": {"how": {"answers": ["Half up"]}}}', None, REPO),
        *prompt_steps(
            '<send_user_message_question_reply>[{"answer": "Half up", "question": "Which rounding?"}]'
            "</send_user_message_question_reply>"
        ),
    ],
)
def test_the_users_answers_read_the_same_in_each_harness(step):
    assert (step["holds"], step["text"]) == ("answers", "Which rounding? → Half up")


def test_of_a_compaction_summary_only_the_parts_about_the_task_are_kept():
    parts = "1. Primary Request and Intent:\n  Export ODS\n"
    parts += "3. Files and Code Sections:\n  x = 1\n7. Pending Tasks:\n  Totals"
    kept = summary_step(f"This session is being continued from a previous one.\n\nAnalysis:\nLong.\nSummary:\n{parts}")
    assert kept["text"] == "Primary Request and Intent: Export ODS\nPending Tasks: Totals"


@pytest.mark.parametrize("before", range(2630, 2670, 13))
def test_cutting_a_long_prompt_keeps_its_end_and_no_part_of_a_secret(before):
    text = prompt_steps(f"{'x' * before} {TOKEN} {'word ' * 50_000}Never push.")[0]["text"]
    assert len(text) <= 4000
    assert text.endswith("Never push.")
    assert "ghp_" not in text
